import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Fault, type FaultCode, cancelled, waitAtMost } from '../../util';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import { Holder } from './holder';
import { Pool, outlivesScope } from './pool';
import type { Entry } from './poolEntry';
import { registry } from './registry';
import { TimedOut } from './timedOut';

/** A running execution keeps its servers through long pauses; this only guards a missed end. */
const HOLD_WHILE_RUNNING_MS = 3_600_000;
/** A server that is slow to go is ended in the background. */
const END_WAIT_MS = 150;
/** Long enough for the call that follows a listing. */
const BRIEF_IDLE_MS = 1000;

interface UseOptions {
	repeatable?: boolean;
	/** For a task that may build on the server's state. Called if that state has been lost. */
	onLoss?: (notice: string) => void;
}

/** The owner of connections and requests: an execution, a credential test or an editor lookup. */
export class ConnectionScope {
	readonly timedOut = new TimedOut();
	private readonly stop = new AbortController();
	private readonly pool: Pool;
	private readonly holder: Holder;
	private heldUntil?: NodeJS.Timeout;
	private isBrief = false;

	/**
	 * Without an id, the run is reachable only through the caller, which must end it.
	 * @param usesSpares Only where someone waits for the answer: a timer must not keep a spare alive.
	 */
	constructor(
		private readonly id?: string,
		usesSpares = id !== undefined,
	) {
		setMaxListeners(0, this.stop.signal);
		this.holder = new Holder(id ?? randomUUID(), this.signal, usesSpares);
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
		if (parent) scope.holder.family = parent.holder.family;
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

	get signal(): AbortSignal {
		return this.stop.signal;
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
		const pool = outlivesScope(server) ? shared : this.pool;
		const retried: FaultCode[] = repeatable
			? ['session-expired', 'connection-lost']
			: ['session-expired'];
		const attempt = async (session: Session, entry: Entry): Promise<T> => {
			const notice = onLoss && lostState.noteCall(entry, this.holder);
			if (notice) onLoss(notice);
			return await task(session);
		};
		try {
			return await pool.use(server, this.holder, attempt);
		} catch (error) {
			if (!(error instanceof Fault) || !retried.includes(error.code)) throw error;
			return await pool.use(server, this.holder, attempt);
		} finally {
			if (this.isBrief) this.holder.letGo();
			this.heldUntil?.refresh();
			if (this.id !== undefined && !this.signal.aborted) byId.set(this.id, this);
			this.forgetIfIdle();
		}
	}

	/** For a run whose end will be announced. Until then its connections do not idle out. */
	hold(): void {
		if (this.heldUntil) return;
		this.heldUntil = setTimeout(() => this.release(), HOLD_WHILE_RUNNING_MS).unref();
		this.holder.isRunning = true;
		for (const entry of this.pool.all) this.holder.hold(entry);
		this.pool.overrideIdleTime(HOLD_WHILE_RUNNING_MS);
	}

	/** For a run that waits and may never resume: its connections last until their idle time-out. */
	release(): void {
		this.stopHolding();
		this.pool.overrideIdleTime(undefined);
		this.forgetIfIdle();
	}

	/** Takes effect at once. A caller that awaits it gives the servers a moment to go. */
	async end(): Promise<void> {
		this.stop.abort(cancelled());
		const drained = this.pool.drain();
		this.stopHolding();
		this.forgetIfIdle();
		await waitAtMost(END_WAIT_MS, drained);
	}

	private stopHolding(): void {
		clearTimeout(this.heldUntil);
		this.heldUntil = undefined;
		this.holder.isRunning = false;
		this.holder.letGo();
	}

	private forgetIfIdle(): void {
		if (this.id === undefined || this.heldUntil || !this.pool.isEmpty) return;
		if (registry().byId.get(this.id) === this) registry().byId.delete(this.id);
	}
}
