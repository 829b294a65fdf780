import { AsyncLocalStorage } from 'node:async_hooks';
import type { ServerSettings } from '../config/settings';
import { Fault } from '../fault';
import { LIMITS } from '../limits';
import { unlessAborted } from '../waiting';
import type { Connection } from './connection';
import { Entry } from './poolEntry';

/** Long enough for a node that still works with the old settings to go on to its next item. */
const OUTDATED_IDLE_MS = 1000;

/** A promise, timer, socket or process keeps alive the asynchronous context that it was made in. */
const outsideAnyExecution = AsyncLocalStorage.snapshot();

/** The connections of one owner: an execution, or all executions that share theirs. */
export class Pool {
	/** In order of last use. */
	private readonly entries = new Map<string, Entry>();
	private idleMs?: number;

	constructor(private readonly onEmpty: () => void = () => {}) {}

	get isEmpty(): boolean {
		return this.entries.size === 0;
	}

	async use<T>(
		settings: ServerSettings,
		signal: AbortSignal,
		task: (connection: Connection) => Promise<T>,
	): Promise<T> {
		signal.throwIfAborted();
		const entry = this.find(settings) ?? outsideAnyExecution(() => this.add(settings));
		this.entries.delete(settings.identity);
		this.entries.set(settings.identity, entry);
		clearTimeout(entry.idleTimer);
		const leave = entry.join(settings);
		try {
			return await task(entry.connection ?? (await unlessAborted(entry.opening, signal)));
		} catch (error) {
			if (error instanceof Fault && error.code === 'session-expired') this.retire(entry);
			throw error;
		} finally {
			leave();
			this.settle(entry);
		}
	}

	/** Keeps idle connections for this long, in place of their own time-out. */
	overrideIdleTime(ms: number | undefined): void {
		if (ms === this.idleMs) return;
		this.idleMs = ms;
		for (const entry of [...this.entries.values()]) this.settle(entry);
	}

	/** Closes each connection as soon as its last request has ended. */
	async drain(): Promise<void> {
		const entries = [...this.entries.values()];
		entries.forEach((entry) => this.retire(entry));
		await Promise.all(entries.map(async (entry) => await entry.closed));
	}

	private find({ identity }: ServerSettings): Entry | undefined {
		const entry = this.entries.get(identity);
		if (entry?.connection?.isOpen !== false) return entry;
		this.retire(entry);
		return undefined;
	}

	private add(settings: ServerSettings): Entry {
		const predecessorsClosed = this.retireOutdated(settings);
		if (this.entries.size >= LIMITS.connectionsPerOwner) {
			const idle = [...this.entries.values()].find((entry) => entry.isIdle);
			if (!idle) {
				throw new Fault(
					'limit',
					`The limit of ${LIMITS.connectionsPerOwner} open MCP connections is reached, and all are busy. Try again later.`,
				);
			}
			this.retire(idle);
		}
		return new Entry(settings, predecessorsClosed);
	}

	/** A program started before its credential was edited may hold a port or a file. */
	private retireOutdated({ reuse, address, slot }: ServerSettings): Promise<unknown> {
		if (reuse !== 'shared' || address.kind !== 'command') return Promise.resolve();
		const outdated = [...this.entries.values()].filter((entry) => entry.settings.slot === slot);
		outdated.forEach((entry) => (entry.isOutdated = true));
		const idle = outdated.filter((entry) => entry.isIdle);
		idle.forEach((entry) => this.retire(entry));
		return Promise.all(idle.map(async (entry) => await entry.closed));
	}

	private settle(entry: Entry): void {
		if (!entry.isIdle) return;
		const isListed = this.entries.get(entry.settings.identity) === entry;
		if (!isListed || !entry.connection?.isOpen) return this.retire(entry);
		clearTimeout(entry.idleTimer);
		const idleMs = entry.isOutdated ? OUTDATED_IDLE_MS : (this.idleMs ?? entry.settings.time.idle);
		entry.idleTimer = outsideAnyExecution(() =>
			setTimeout(() => this.retire(entry), idleMs).unref(),
		);
	}

	/** Takes the entry out of use without cutting a request short. */
	private retire(entry: Entry): void {
		if (this.entries.get(entry.settings.identity) === entry)
			this.entries.delete(entry.settings.identity);
		if (entry.isIdle) entry.close();
		if (this.isEmpty) this.onEmpty();
	}
}
