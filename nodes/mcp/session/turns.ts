interface Group {
	key: string;
	members: number;
	admitted: Promise<void>;
	admit: () => void;
}

/** Lets tasks overlap only with those of the same key, in order of arrival. */
export class Turns {
	private readonly groups: Group[] = [];

	/** `admitted` resolves on the task's turn, unless that is now. `leave` must follow, even if it gave up waiting. */
	join(key: string): { admitted?: Promise<void>; leave: () => void } {
		const last = this.groups.at(-1);
		const group = last?.key === key ? last : this.addGroup(key);
		group.members++;
		const leave = (): void => {
			if (--group.members > 0) return;
			this.groups.splice(this.groups.indexOf(group), 1);
			this.groups.at(0)?.admit();
		};
		return { admitted: group === this.groups[0] ? undefined : group.admitted, leave };
	}

	private addGroup(key: string): Group {
		let admit = (): void => {};
		const admitted = new Promise<void>((resolve) => {
			admit = resolve;
		});
		const group = { key, members: 0, admitted, admit };
		this.groups.push(group);
		return group;
	}
}
