// The way to a server's session. A scope stands for an execution, a credential test or an editor
// lookup. Ending it cancels its requests, and closes the connections that are its alone.
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import { Fault, type JsonObject, backOffMs, cancelled, processState, waitAtMost } from '../../util';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import { type Connection, Holder, outsideAnyExecution } from './connection';
import { ScopeCalls } from './lostState';
import { Commons, Pool, outlivesScope } from './pool';

/** A running execution keeps its servers through long pauses; this only guards a missed end. */
const HOLD_WHILE_RUNNING_MS = 3_600_000;
/** A waiting execution may never resume, and nothing says so. */
const WAITING = { ttl: 24 * 3_600_000, max: 500 };
/** A server that takes longer to end does so in the background. */
const END_WAIT_MS = 150;
/** Long enough for the call that follows a listing. */
const BRIEF_IDLE_MS = 1000;
const PAUSE_MS = { shortest: 5000, longest: 5 * 60_000 };

class Registry extends Commons {
	readonly byId = new Map<string, ConnectionScope>();
	/** The scopes that keep servers while their execution waits. */
	readonly waiting = new LRUCache<string, ConnectionScope>({
		...WAITING,
		ttlAutopurge: true,
		disposeAfter: (scope) => scope.stopKeeping(),
	});
}

declare global {
	interface McpToolkitState {
		registry?: Registry;
	}
}

export function registry(): Registry {
	return (processState().registry ??= new Registry());
}

interface UseOptions {
	repeatable?: boolean;
	/** For a task that may build on the server's state. Called if that state has been lost. */
	onLoss?: (message: string) => void;
}

export class ConnectionScope {
	private readonly stop = new AbortController();
	readonly signal = this.stop.signal;
	private readonly pool: Pool;
	private readonly holder: Holder;
	/** By settingsHash. */
	private readonly timedOut = new Map<string, { fault: Fault; count: number; until: number }>();
	private readonly calls: ScopeCalls;
	private heldUntil?: NodeJS.Timeout;
	private isBrief = false;

	/**
	 * Without an id, the scope is reachable only through the caller, which must end it.
	 * @param usesSpares Only where someone waits for the answer: a timer must not keep a spare alive.
	 */
	constructor(
		private readonly id?: string,
		usesSpares = id !== undefined,
	) {
		setMaxListeners(0, this.signal);
		this.holder = new Holder(id ?? randomUUID(), this.signal, usesSpares);
		this.calls = new ScopeCalls(usesSpares);
		// A credential test may try values that are never saved, and must not end a shared program.
		const shared = id === undefined ? undefined : registry().shared;
		this.pool = new Pool(registry(), () => this.forgetIfIdle(), shared);
	}

	/** @param parentId That of the execution whose sub-workflow this is. */
	static withId(id: string, parentId?: string): ConnectionScope {
		const { byId } = registry();
		const scope = byId.get(id) ?? new ConnectionScope(id);
		byId.set(id, scope);
		const parent = parentId === undefined ? undefined : byId.get(parentId);
		if (parent) scope.holder.rootExecution = parent.holder.rootExecution;
		return scope;
	}

	/** For a request that is served outside any execution. The caller must end it. */
	static forRequest(): ConnectionScope {
		return new ConnectionScope(undefined, true);
	}

	/** For a caller that cannot say when it is done: its connections close soon after their use. */
	static brief(): ConnectionScope {
		const scope = ConnectionScope.forRequest();
		scope.isBrief = true;
		scope.pool.overrideIdleTime(BRIEF_IDLE_MS);
		return scope;
	}

	/**
	 * Runs a task on the server's connection. It runs again, once, where the server has said that
	 * it did not act on it, or after a lost connection if it is `repeatable`.
	 */
	async use<T>(
		server: ServerSettings,
		task: (session: Session) => Promise<T>,
		{ repeatable = false, onLoss }: UseOptions = {},
	): Promise<T> {
		const { shared, byId, lostState } = registry();
		if (onLoss && server.refusal) throw server.refusal;
		const pool = outlivesScope(server) ? shared : this.pool;
		const attempt = async (session: Session, connection: Connection): Promise<T> => {
			if (!onLoss) return await task(session);
			const loss = lostState.noteCall(connection, server, this.calls);
			if (loss) onLoss(loss);
			try {
				return await task(session);
			} catch (error) {
				if (error instanceof Fault && error.code === 'session-expired')
					lostState.takeBack(connection, server, this.calls);
				throw error;
			}
		};
		try {
			return await pool.use(server, this.holder, attempt);
		} catch (error) {
			const code = error instanceof Fault && error.code;
			if (code !== 'session-expired' && !(repeatable && code === 'connection-lost')) throw error;
			return await pool.use(server, this.holder, attempt);
		} finally {
			if (this.isBrief) this.holder.letGo();
			this.heldUntil?.refresh();
			if (this.id !== undefined && !this.signal.aborted) byId.set(this.id, this);
			this.forgetIfIdle();
		}
	}

	/** For one of several servers. After a time-out it fails at once for a while, so as not to delay the rest. */
	async unlessPaused<T>({ settingsHash, time }: ServerSettings, ask: () => Promise<T>): Promise<T> {
		const earlier = this.timedOut.get(settingsHash);
		if (earlier && Date.now() < earlier.until) throw earlier.fault;
		try {
			const answer = await ask();
			this.timedOut.delete(settingsHash);
			return answer;
		} catch (fault) {
			if (!(fault instanceof Fault) || fault.code !== 'timeout') throw fault;
			const count = earlier ? earlier.count + 1 : 0;
			const firstMs = Math.max(time.request, PAUSE_MS.shortest);
			const until = Date.now() + backOffMs(count, { firstMs, longestMs: PAUSE_MS.longest });
			this.timedOut.set(settingsHash, { fault, count, until });
			throw fault;
		}
	}

	/** For an execution whose end will be announced. Until then Idle Timeout does not apply. */
	hold(): void {
		if (this.heldUntil) return;
		this.heldUntil = setTimeout(() => this.release(), HOLD_WHILE_RUNNING_MS).unref();
		this.holder.isRunning = true;
		for (const connection of [...this.pool.all, ...this.holder.kept]) this.holder.hold(connection);
		this.pool.overrideIdleTime(HOLD_WHILE_RUNNING_MS);
		if (this.id !== undefined) registry().waiting.delete(this.id);
	}

	/** @param marks Saved with the execution, so that it learns of lost state wherever it resumes. */
	saveMarksIn(marks: JsonObject): void {
		this.calls.marks = marks;
	}

	/** For an execution that waits: the servers that may have its state stay, and the others idle out. */
	keepWhileWaiting(): void {
		const { id } = this;
		if (id !== undefined && this.calls.histories.size > 0) {
			this.holder.keep();
			outsideAnyExecution(() => registry().waiting.set(id, this));
		}
		this.release();
	}

	stopKeeping(): void {
		this.holder.stopKeeping();
		this.forgetIfIdle();
	}

	/** Ends the key's connections, whatever their values, once their calls finish. Gives whether it had any. */
	endSession({ servers }: ClientSettings): boolean {
		const { shared, lostState } = registry();
		for (const server of servers) lostState.forget(server, this.calls);
		const ended = shared.all.filter(({ sessionKey: key, settings }) =>
			servers.some((one) => key && one.sessionKey === key && one.serverId === settings.serverId),
		);
		for (const connection of ended) shared.retire(connection, 'stopped');
		return ended.length > 0;
	}

	private release(): void {
		clearTimeout(this.heldUntil);
		this.heldUntil = undefined;
		this.holder.isRunning = false;
		this.holder.letGo();
		this.pool.overrideIdleTime(undefined);
		this.forgetIfIdle();
	}

	/** Takes effect at once. A caller that awaits it gives the servers a moment to end. */
	async end(): Promise<void> {
		this.stop.abort(cancelled());
		const drained = this.pool.drain();
		if (this.id !== undefined) registry().waiting.delete(this.id);
		this.release();
		await waitAtMost(END_WAIT_MS, drained);
	}

	private forgetIfIdle(): void {
		if (this.id === undefined || this.heldUntil || this.pool.connections.size > 0) return;
		const { byId, waiting } = registry();
		if (byId.get(this.id) === this && !waiting.has(this.id)) byId.delete(this.id);
	}
}

/** For a trigger that stops: a shared connection that no execution has used holds nobody's state. */
export function endUnusedShared(servers: ServerSettings[]): void {
	const { shared } = registry();
	const hashes = servers.map(({ settingsHash }) => settingsHash);
	for (const one of shared.all.filter(({ settings }) => hashes.includes(settings.settingsHash)))
		if (one.isIdle && !one.hasServedExecution) shared.retire(one, 'stopped');
}
