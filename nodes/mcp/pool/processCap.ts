import { chooseToEnd, familiesOf, isDeadlock } from './eviction';
import { later } from './outside';
import type { Entry } from './poolEntry';
import { noRoomFault, processLimit } from './processLimit';

/** Nothing announces that an idle program has died, or that a wait has grown long. */
const REVIEW_EVERY_MS = 250;

interface Waiter {
	entry: Entry;
	limit: number;
	since: number;
	/** The program that was ended for it, and whose room is therefore its own. */
	succeeds?: Entry;
	admit(): void;
}

/** Counts each command-line server from before its start until its last process has gone. */
export class ProcessCap {
	private readonly programs = new Set<Entry>();
	/** In order of arrival. */
	private readonly waiters = new Set<Waiter>();
	private timer?: NodeJS.Timeout;
	private isReviewDue = false;

	get hasRoom(): boolean {
		return this.waiters.size === 0 && this.programs.size < processLimit();
	}

	programsOf(serverId: string): Entry[] {
		return [...this.programs].filter((entry) => entry.isProgramOf(serverId));
	}

	/** Resolves when the entry's program may start. */
	async admit(entry: Entry): Promise<void> {
		const { signal, settings } = entry;
		signal.throwIfAborted();
		if (this.hasRoom) return void this.programs.add(entry);
		const limit = processLimit();
		await new Promise<void>((resolve, reject) => {
			const leave = (): void => {
				this.waiters.delete(waiter);
				clearTimeout(deadline);
				signal.removeEventListener('abort', onAbort);
			};
			const refuse = (reason: unknown): void => {
				leave();
				reject(reason);
			};
			const admit = (): void => {
				leave();
				this.programs.add(entry);
				resolve();
			};
			const onAbort = (): void => refuse(signal.reason);
			const { start } = settings.time;
			const deadline = setTimeout(() => refuse(noRoomFault(limit, start)), start);
			const waiter: Waiter = { entry, limit, since: performance.now(), admit };
			signal.addEventListener('abort', onAbort);
			this.waiters.add(waiter);
			this.reviewSoon();
		});
	}

	release(entry: Entry): void {
		if (!this.programs.delete(entry)) return;
		[...this.waiters].find(({ succeeds }) => succeeds === entry)?.admit();
		this.reviewSoon();
	}

	/** Not at once, so that a caller who goes straight on to its next request keeps its server. */
	reviewSoon(): void {
		if (this.waiters.size === 0 || this.isReviewDue) return;
		this.isReviewDue = true;
		clearTimeout(this.timer);
		this.timer = later(0, () => this.review());
	}

	private review(): void {
		this.isReviewDue = false;
		const queue = this.inOrderOfService();
		const promised = new Set(queue.map(({ succeeds }) => succeeds));
		const programs = [...this.programs];
		const waitingFamilies = new Set(queue.flatMap(({ entry }) => familiesOf(entry)));
		let leaving = programs.filter((entry) => entry.isClosing && !promised.has(entry)).length;
		let idle = programs.filter((entry) => entry.isIdle && !entry.isClosing);
		let isStuck = isDeadlock(programs, waitingFamilies);

		for (const waiter of queue) {
			if (this.programs.size < waiter.limit) {
				waiter.admit();
				isStuck = false;
				continue;
			}
			if (waiter.succeeds || leaving-- > 0) continue;
			const isOverdue = performance.now() - waiter.since > waiter.entry.settings.time.start / 2;
			waiter.succeeds = chooseToEnd(idle, waiter.entry, isStuck || isOverdue);
			if (!waiter.succeeds) continue;
			waiter.succeeds.evict();
			idle = idle.filter((entry) => !entry.isClosing);
			isStuck = false;
		}
		if (this.waiters.size > 0 && !this.isReviewDue)
			this.timer = later(REVIEW_EVERY_MS, () => this.review());
	}

	/** An execution that has one server and needs another comes first: it frees both when it ends. */
	private inOrderOfService(): Waiter[] {
		const slotsByFamily = new Map<object, Set<string>>();
		for (const entry of this.programs) {
			for (const family of familiesOf(entry)) {
				const slots = slotsByFamily.get(family) ?? new Set();
				slotsByFamily.set(family, slots.add(entry.settings.serverId));
			}
		}
		const isHalfServed = ({ entry }: Waiter): boolean =>
			familiesOf(entry).some(
				(family) => slotsByFamily.get(family)?.has(entry.settings.serverId) === false,
			);
		const waiters = [...this.waiters];
		return [...waiters.filter(isHalfServed), ...waiters.filter((one) => !isHalfServed(one))];
	}
}
