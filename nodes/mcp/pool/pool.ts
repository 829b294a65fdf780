import { AsyncLocalStorage } from 'node:async_hooks';
import type { ServerSettings } from '../settings/settings';
import { Fault } from '../fault';
import { LIMITS } from '../limits';
import { unlessAborted } from '../waiting';
import type { Session } from '../session/session';
import { Entry, rankOf } from './poolEntry';

/** Long enough for a node that still works with the old settings to go on to its next item. */
const OUTDATED_IDLE_MS = 1000;

/** A promise, timer, socket or process keeps alive the asynchronous context that it was made in. */
const outsideAnyExecution = AsyncLocalStorage.snapshot();

/** The connections of one owner: an execution, or all executions that share theirs. */
export class Pool {
	/** In order of last use. */
	private readonly entries = new Map<string, Entry>();
	private readonly closing = new Set<Entry>();
	private idleMs?: number;

	/** @param shared Where a program may be left from before the credential stopped sharing it. */
	constructor(
		private readonly onEmpty: () => void = () => {},
		private readonly shared?: Pool,
	) {}

	get isEmpty(): boolean {
		return this.entries.size === 0;
	}

	async use<T>(
		settings: ServerSettings,
		signal: AbortSignal,
		task: (session: Session) => Promise<T>,
	): Promise<T> {
		signal.throwIfAborted();
		const entry = this.find(settings) ?? outsideAnyExecution(() => this.add(settings));
		this.entries.delete(settings.identity);
		this.entries.set(settings.identity, entry);
		clearTimeout(entry.idleTimer);
		const leave = entry.join(settings);
		if (settings.reuse === 'shared' && rankOf(settings) > entry.rank) this.renew(entry, settings);
		try {
			return await task(entry.session ?? (await unlessAborted(entry.opening, signal)));
		} catch (error) {
			if (error instanceof Fault && error.code === 'session-expired') this.retire(entry);
			else if (settings.reuse === 'shared') void this.retireIfDead(entry, error);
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
		if (entry?.session?.isOpen !== false) return entry;
		this.retire(entry);
		return undefined;
	}

	private add(settings: ServerSettings): Entry {
		const shared = settings.reuse === 'shared' ? this : this.shared;
		const predecessorsClosed = shared?.makeWayFor(settings) ?? Promise.resolve();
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
		const entry = new Entry(settings, predecessorsClosed);
		// An agent keeps the settings that it started with, and may bring them back after an edit.
		entry.isOutdated =
			shared === this && this.rivalsOf(settings).some(({ rank }) => rank > entry.rank);
		return entry;
	}

	/** The programs that run under other values of the same credential. */
	private rivalsOf({ slot, identity }: ServerSettings): Entry[] {
		return [...this.entries.values()].filter(
			(entry) => entry.isProgramOf(slot) && entry.settings.identity !== identity,
		);
	}

	/** An earlier program may hold a port or a file. Resolves when those that are not in use have gone. */
	private async makeWayFor(settings: ServerSettings): Promise<void> {
		for (const rival of this.rivalsOf(settings)) {
			if (rival.rank > rankOf(settings)) continue;
			rival.isOutdated = true;
			if (rival.isIdle) this.retire(rival);
		}
		const earlier = [...this.closing].filter((entry) => entry.isProgramOf(settings.slot));
		await Promise.all(earlier.map(async (entry) => await entry.closed));
	}

	/** The credential gives the entry's values still, or again after an edit that was undone. */
	private renew(entry: Entry, settings: ServerSettings): void {
		entry.rank = rankOf(settings);
		if (!entry.isOutdated) return;
		entry.isOutdated = false;
		void this.makeWayFor(settings);
	}

	/** Every use puts off the idle time-out, so that would never end a connection that only fails. */
	private async retireIfDead(entry: Entry, failure: unknown): Promise<void> {
		if (await entry.session?.provesDead(failure)) this.retire(entry);
	}

	private settle(entry: Entry): void {
		if (!entry.isIdle) return;
		const isListed = this.entries.get(entry.settings.identity) === entry;
		if (!isListed || !entry.session?.isOpen) return this.retire(entry);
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
		if (entry.isIdle) {
			entry.close();
			this.closing.add(entry);
			void entry.closed.then(() => this.closing.delete(entry));
		}
		if (this.isEmpty) this.onEmpty();
	}
}
