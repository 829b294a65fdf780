// The connections of one owner: a scope, or the process for those that are shared or have a Session
// Key. A connection ends at Idle Timeout, after an edit or to make room, and never in mid-request.
import { Fault, LIMITS, unlessAborted } from '../../util';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import {
	Connection,
	type EndReason,
	type Holder,
	type Owner,
	later,
	outsideAnyExecution,
} from './connection';
import { LostState } from './lostState';
import { ProcessCap } from './processCap';
import { Spares } from './spares';

/** Long enough for a node that still works with the old settings to go on to its next item. */
const OUTDATED_IDLE_MS = 1000;

/** What all pools of one n8n process have in common. */
export class Commons {
	readonly cap = new ProcessCap();
	readonly spares = new Spares(this.cap);
	readonly lostState = new LostState();
	readonly shared: Pool = new Pool(this);
}

export function outlivesScope({ reuse, sessionKey }: ServerSettings): boolean {
	return reuse === 'shared' || sessionKey !== undefined;
}

/** A scope or a key keeps its session through a token's refresh. Across scopes, a new token may be another person's. */
function poolKeyOf({ settingsHash, sessionKey, reuse, signIn = '' }: ServerSettings): string {
	if (sessionKey !== undefined) return `${settingsHash} key ${sessionKey}`;
	return reuse === 'shared' ? `${settingsHash} ${signIn}` : settingsHash;
}

export class Pool implements Owner {
	/** By poolKey. */
	readonly connections = new Map<string, Connection>();
	private readonly closing = new Set<Connection>();
	private idleMs?: number;

	/** @param shared Where a program may be left from before the credential stopped sharing it. */
	constructor(
		private readonly commons: Commons,
		private readonly onEmpty?: () => void,
		private readonly shared?: Pool,
	) {}

	get all(): Connection[] {
		return [...this.connections.values()];
	}

	async use<T>(
		settings: ServerSettings,
		holder: Holder,
		task: (session: Session, connection: Connection) => Promise<T>,
	): Promise<T> {
		holder.signal.throwIfAborted();
		const poolKey = poolKeyOf(settings);
		const known = this.connections.get(poolKey);
		if (known?.hasDied) this.retire(known, 'stopped');
		const connection =
			this.connections.get(poolKey) ?? outsideAnyExecution(() => this.add(settings, holder));
		clearTimeout(connection.idleTimer);
		const ordersSpare =
			settings.reuse === 'ready' && holder.usesSpares && !holder.held.has(connection);
		holder.hold(connection);
		connection.users.push(settings);
		if (outlivesScope(settings)) this.confirm(connection, settings);
		try {
			if (ordersSpare) this.commons.spares.renewOrder(settings, holder);
			const session =
				connection.session ?? (await unlessAborted(connection.opening, holder.signal));
			if (ordersSpare) this.commons.spares.startSoon(settings, holder);
			return await task(session, connection);
		} catch (error) {
			if (error instanceof Fault && error.code === 'session-expired')
				this.retire(connection, 'stopped');
			else if (outlivesScope(settings)) void this.retireIfDead(connection, error);
			throw error;
		} finally {
			connection.users.splice(connection.users.indexOf(settings), 1);
			connection.lastUsed = performance.now();
			this.scheduleEnd(connection);
		}
	}

	/** Keeps idle connections for this long, in place of their Idle Timeout. */
	overrideIdleTime(ms: number | undefined): void {
		if (ms === this.idleMs) return;
		this.idleMs = ms;
		for (const connection of this.all) this.scheduleEnd(connection);
	}

	/** Closes each connection as soon as its last request has ended. */
	async drain(): Promise<void> {
		const { all } = this;
		for (const connection of all) this.retire(connection, 'stopped');
		await Promise.all(all.map(({ closed }) => closed));
	}

	/** Decides anew how long an idle connection may stay. */
	scheduleEnd(connection: Connection): void {
		const { isIdle, isOutdated, poolKey, session, sessionKey, holders, settings } = connection;
		if (!isIdle) return;
		if (this.connections.get(poolKey) !== connection || !session?.isOpen)
			return this.retire(connection, 'stopped');
		clearTimeout(connection.idleTimer);
		this.commons.cap.reviewSoon();
		// A key's idle time begins when its last execution has ended.
		if (!isOutdated && sessionKey && [...holders].some(({ isRunning }) => isRunning)) return;
		if (!isOutdated && connection.keptFor.size > 0) return;
		const ms = isOutdated ? OUTDATED_IDLE_MS : (this.idleMs ?? settings.time.idle);
		connection.idleTimer = later(ms, () => this.retire(connection, isOutdated ? 'edited' : 'idle'));
	}

	/** Takes the connection out of use, and closes it unless a request is under way. */
	retire(connection: Connection, reason: EndReason): void {
		const { spares } = this.commons;
		if (this.connections.get(connection.poolKey) === connection) {
			this.connections.delete(connection.poolKey);
			connection.record.endReason = reason;
			if (connection.hasDied) spares.noteDeath(connection.settings);
		}
		if (connection.isIdle && !connection.isClosing) {
			connection.close();
			this.closing.add(connection);
			void connection.closed.then(() => {
				this.closing.delete(connection);
				spares.startIfWanted(connection.settings.serverId);
			});
		}
		if (this.connections.size === 0) this.onEmpty?.();
	}

	private add(settings: ServerSettings, holder: Holder): Connection {
		const { cap, spares } = this.commons;
		const shared = outlivesScope(settings) ? this : this.shared;
		const predecessorsClosed = shared?.endPredecessors(settings);
		if (settings.address.kind !== 'command') this.makeRoomForRemote();
		spares.dropIfOutdated(settings);
		const spare = holder.usesSpares ? spares.take(settings) : undefined;
		const connection = spare ?? new Connection(settings, cap, predecessorsClosed);
		connection.owner = this;
		connection.poolKey = poolKeyOf(settings);
		connection.sessionKey = settings.sessionKey;
		// An agent keeps the settings that it started with, and may bring them back after an edit.
		const others = shared === this ? this.otherVersionsOf(settings) : [];
		connection.isOutdated = others.some(
			(other) => other.settingsVersion > settings.settingsVersion,
		);
		this.connections.set(connection.poolKey, connection);
		return connection;
	}

	/** Programs count towards the ProcessCap instead. */
	private makeRoomForRemote(): void {
		const remote = this.all.filter(({ isProgram }) => !isProgram);
		if (remote.length < LIMITS.connectionsPerOwner) return;
		const idle = remote.filter(({ isIdle }) => isIdle).sort((a, b) => a.lastUsed - b.lastUsed);
		const unheld = idle.filter(({ holders }) => holders.size === 0);
		const chosen = unheld.find(({ keptFor }) => keptFor.size === 0) ?? unheld.at(0) ?? idle.at(0);
		if (chosen) return this.retire(chosen, 'connectionLimit');
		throw new Fault(
			'limit',
			`The limit of ${LIMITS.connectionsPerOwner} open MCP connections is reached, and all are busy. Try again later.`,
		);
	}

	/** The programs of this server that run under other values. Without expressions, that means an edit. */
	private otherVersionsOf({ serverId, settingsHash, hasExpression }: ServerSettings): Connection[] {
		const isOther = (other: ServerSettings): boolean =>
			other.serverId === serverId && !other.hasExpression && other.settingsHash !== settingsHash;
		return hasExpression ? [] : this.all.filter((one) => one.isProgram && isOther(one.settings));
	}

	/** An earlier program may hold a port or a file. Resolves when those that are not in use have ended. */
	private async endPredecessors(settings: ServerSettings): Promise<void> {
		for (const other of this.otherVersionsOf(settings)) {
			if (other.settingsVersion > settings.settingsVersion) continue;
			other.isOutdated = true;
			if (other.isIdle) this.retire(other, 'edited');
		}
		const earlier = [...this.closing]
			.filter((one) => one.isProgram && one.settings.serverId === settings.serverId)
			.filter((one) => one.isOutdated || one.poolKey === poolKeyOf(settings));
		await Promise.all(earlier.map(({ closed }) => closed));
	}

	/** A later reading that gives the connection's values makes it current, as when an edit is undone. */
	private confirm(connection: Connection, settings: ServerSettings): void {
		if (settings.settingsVersion <= connection.settingsVersion) return;
		connection.settingsVersion = settings.settingsVersion;
		if (connection.isOutdated) void this.endPredecessors(settings);
		connection.isOutdated = false;
	}

	/** Every use puts off Idle Timeout, so that would never end a connection that only fails. */
	private async retireIfDead(connection: Connection, failure: unknown): Promise<void> {
		if (await connection.session?.provesDead(failure)) this.retire(connection, 'stopped');
	}
}
