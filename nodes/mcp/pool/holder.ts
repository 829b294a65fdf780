import type { Entry } from './poolEntry';

/** A run as the pools see it: the connections that it has used, and may come back to. */
export class Holder {
	/** The same for an execution and its sub-workflows, which wait for each other. */
	family: object = this;
	/** Whether it is an execution under way, which will end and give its servers up. */
	isRunning = false;
	readonly since = performance.now();
	private readonly entries = new Set<Entry>();
	private readonly latestBySlot = new Map<string, Entry>();

	constructor(
		readonly id: string,
		readonly signal: AbortSignal,
		readonly usesSpares: boolean,
	) {}

	hold(entry: Entry): void {
		this.entries.add(entry);
		this.latestBySlot.set(entry.settings.serverId, entry);
		entry.holders.add(this);
		entry.hasServedExecution ||= this.usesSpares;
	}

	/** As a batch does whose items each have their own variables or key. */
	hasMovedOnFrom(entry: Entry): boolean {
		return this.latestBySlot.get(entry.settings.serverId) !== entry;
	}

	forget(entry: Entry): void {
		this.entries.delete(entry);
		entry.holders.delete(this);
	}

	letGo(): void {
		this.latestBySlot.clear();
		for (const entry of this.entries) {
			this.forget(entry);
			entry.owner?.settle(entry);
		}
	}
}
