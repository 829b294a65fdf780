import { Fault, LIMITS, unlessAborted } from '../../util';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import type { Holder } from './holder';
import type { Ending, LostState } from './lostState';
import { later, outsideAnyExecution } from './outside';
import { Entry, type Owner } from './poolEntry';
import type { ProcessCap } from './processCap';
import { rankOf } from './rank';
import type { Spares } from './spares';

/** Long enough for a node that still works with the old settings to go on to its next item. */
const OUTDATED_IDLE_MS = 1000;

/** What all pools of one n8n process have in common. */
export interface Commons {
	cap: ProcessCap;
	spares: Spares;
	lostState: LostState;
}

export function outlivesScope({ reuse, sessionKey }: ServerSettings): boolean {
	return reuse === 'shared' || sessionKey !== undefined;
}

/** A refresh must not cost a run or a key its session, but across runs a token may be another person's. */
function placeOf({ settingsHash, sessionKey, reuse, signIn = '' }: ServerSettings): string {
	if (sessionKey !== undefined) return `${settingsHash} key ${sessionKey}`;
	return reuse === 'shared' ? `${settingsHash} ${signIn}` : settingsHash;
}

/** The connections of one owner: an execution, or all executions that share theirs or have a key. */
export class Pool implements Owner {
	/** By place, in order of last use. */
	private readonly entries = new Map<string, Entry>();
	private readonly closing = new Set<Entry>();
	private idleMs?: number;

	/** @param shared Where a program may be left from before the credential stopped sharing it. */
	constructor(
		private readonly commons: Commons,
		private readonly onEmpty: () => void = () => {},
		private readonly shared?: Pool,
	) {}

	get isEmpty(): boolean {
		return this.entries.size === 0;
	}

	get all(): Entry[] {
		return [...this.entries.values()];
	}

	async use<T>(
		settings: ServerSettings,
		holder: Holder,
		task: (session: Session, entry: Entry) => Promise<T>,
	): Promise<T> {
		holder.signal.throwIfAborted();
		const place = placeOf(settings);
		const entry = this.find(place) ?? outsideAnyExecution(() => this.add(settings, holder));
		this.entries.delete(place);
		this.entries.set(place, entry);
		clearTimeout(entry.idleTimer);
		const ordersSpare =
			settings.reuse === 'ready' && holder.usesSpares && !entry.holders.has(holder);
		holder.hold(entry);
		const leave = entry.join(settings);
		if (outlivesScope(settings) && rankOf(settings) > entry.rank) this.renew(entry, settings);
		try {
			if (ordersSpare) this.commons.spares.expect(settings, holder);
			const session = entry.session ?? (await unlessAborted(entry.opening, holder.signal));
			if (ordersSpare) this.commons.spares.order(settings, holder);
			return await task(session, entry);
		} catch (error) {
			if (error instanceof Fault && error.code === 'session-expired') this.retire(entry, 'stopped');
			else if (outlivesScope(settings)) void this.retireIfDead(entry, error);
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
		for (const entry of this.all) this.settle(entry);
	}

	/** Closes each connection as soon as its last request has ended. */
	async drain(): Promise<void> {
		const entries = this.all;
		entries.forEach((entry) => this.retire(entry, 'stopped'));
		await Promise.all(entries.map(async (entry) => await entry.closed));
	}

	settle(entry: Entry): void {
		if (!entry.isIdle) return;
		const isListed = this.entries.get(entry.place) === entry;
		if (!isListed || !entry.session?.isOpen) return this.retire(entry, 'stopped');
		clearTimeout(entry.idleTimer);
		this.commons.cap.reviewSoon();
		if (entry.isOutdated) {
			entry.idleTimer = later(OUTDATED_IDLE_MS, () => this.retire(entry, 'edited'));
			return;
		}
		// A key's idle time begins when its last execution has ended.
		if (entry.sessionKey && [...entry.holders].some(({ isRunning }) => isRunning)) return;
		const idleMs = this.idleMs ?? entry.settings.time.idle;
		entry.idleTimer = later(idleMs, () => this.retire(entry, 'idle'));
	}

	/** Takes the entry out of use without cutting a request short. */
	retire(entry: Entry, ending: Ending): void {
		if (this.entries.get(entry.place) === entry) {
			this.entries.delete(entry.place);
			this.commons.lostState.noteEnd(entry, ending);
		}
		if (entry.isIdle && !entry.isClosing) {
			entry.close();
			this.closing.add(entry);
			void entry.closed.then(() => {
				this.closing.delete(entry);
				this.commons.spares.startIfWanted(entry.settings.serverId);
			});
		}
		if (this.isEmpty) this.onEmpty();
	}

	private find(place: string): Entry | undefined {
		const entry = this.entries.get(place);
		if (!entry?.hasDied) return entry;
		this.retire(entry, 'stopped');
		return undefined;
	}

	private add(settings: ServerSettings, holder: Holder): Entry {
		const { cap, spares } = this.commons;
		const shared = outlivesScope(settings) ? this : this.shared;
		const predecessorsClosed = shared?.makeWayFor(settings);
		if (settings.address.kind !== 'command') this.makeRoomForRemote();
		spares.dropIfOutdated(settings);
		const spare = holder.usesSpares ? spares.take(settings) : undefined;
		const entry = spare ?? new Entry(settings, cap, predecessorsClosed);
		entry.owner = this;
		entry.place = placeOf(settings);
		entry.sessionKey = settings.sessionKey;
		// An agent keeps the settings that it started with, and may bring them back after an edit.
		entry.isOutdated =
			shared === this && this.rivalsOf(settings).some(({ rank }) => rank > rankOf(settings));
		return entry;
	}

	/** Programs have a cap of their own. */
	private makeRoomForRemote(): void {
		const remote = this.all.filter((entry) => !entry.isProgram);
		if (remote.length < LIMITS.connectionsPerOwner) return;
		const idle = remote.filter((entry) => entry.isIdle);
		if (idle.length === 0) {
			throw new Fault(
				'limit',
				`The limit of ${LIMITS.connectionsPerOwner} open MCP connections is reached, and all are busy. Try again later.`,
			);
		}
		this.retire(idle.find(({ holders }) => holders.size === 0) ?? idle[0], 'surplus');
	}

	/** The programs that run under other values of the same credential, where that means an edit. */
	private rivalsOf({ serverId, settingsHash, hasExpression }: ServerSettings): Entry[] {
		if (hasExpression) return [];
		return this.all.filter(
			(entry) =>
				entry.isProgramOf(serverId) &&
				!entry.settings.hasExpression &&
				entry.settings.settingsHash !== settingsHash,
		);
	}

	/** An earlier program may hold a port or a file. Resolves when those that are not in use have gone. */
	private async makeWayFor(settings: ServerSettings): Promise<void> {
		for (const rival of this.rivalsOf(settings)) {
			if (rival.rank > rankOf(settings)) continue;
			rival.isOutdated = true;
			if (rival.isIdle) this.retire(rival, 'edited');
		}
		const place = placeOf(settings);
		const earlier = [...this.closing].filter(
			(entry) =>
				entry.isProgramOf(settings.serverId) && (entry.isOutdated || entry.place === place),
		);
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
		if (await entry.session?.provesDead(failure)) this.retire(entry, 'stopped');
	}
}
