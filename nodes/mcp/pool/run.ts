import { setMaxListeners } from 'node:events';
import type { ServerSettings } from '../settings/settings';
import { Fault, type FaultCode, cancelled } from '../fault';
import { waitAtMost } from '../waiting';
import type { Session } from '../session/session';
import { Pool } from './pool';

/** A running execution keeps its servers through long pauses; this only guards a missed end. */
const HOLD_WHILE_RUNNING_MS = 3_600_000;
/** A server that is slow to go is ended in the background, and does not hold up the reply. */
const END_WAIT_MS = 150;
/** Long enough for the call that follows a listing. */
const BRIEF_IDLE_MS = 1000;

declare global {
	var mcpToolkitRuns: { byId: Map<string, Run>; shared: Pool } | undefined;
}

/** On globalThis, as installing or updating a package makes n8n load this file again. */
function registry(): { byId: Map<string, Run>; shared: Pool } {
	return (globalThis.mcpToolkitRuns ??= { byId: new Map(), shared: new Pool() });
}

/** The owner of connections and requests: an execution, a credential test or an editor lookup. */
export class Run {
	/** Servers that timed out while others answered. They are not waited for again. */
	readonly timedOut = new Map<string, Fault>();
	private readonly stop = new AbortController();
	private readonly pool: Pool;
	private heldUntil?: NodeJS.Timeout;

	/** Without an id, the run is reachable only through the caller, which must end it. */
	constructor(private readonly id?: string) {
		setMaxListeners(0, this.stop.signal);
		// A credential test may try values that are never saved, and must not end a shared program.
		const shared = id === undefined ? undefined : registry().shared;
		this.pool = new Pool(() => this.forgetIfIdle(), shared);
	}

	static withId(id: string): Run {
		const run = registry().byId.get(id) ?? new Run(id);
		registry().byId.set(id, run);
		return run;
	}

	/** For a caller that cannot say when it is done: its connections close soon after their use. */
	static brief(): Run {
		const run = new Run();
		run.pool.overrideIdleTime(BRIEF_IDLE_MS);
		return run;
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
		{ repeatable = false } = {},
	): Promise<T> {
		const pool = server.reuse === 'shared' ? registry().shared : this.pool;
		const retried: FaultCode[] = repeatable
			? ['session-expired', 'connection-lost']
			: ['session-expired'];
		try {
			return await pool.use(server, this.signal, task);
		} catch (error) {
			if (!(error instanceof Fault) || !retried.includes(error.code)) throw error;
			return await pool.use(server, this.signal, task);
		} finally {
			this.heldUntil?.refresh();
			if (this.id !== undefined && !this.signal.aborted) registry().byId.set(this.id, this);
			this.forgetIfIdle();
		}
	}

	/** For a run whose end will be announced. Until then its connections do not idle out. */
	hold(): void {
		this.heldUntil ??= setTimeout(() => this.release(), HOLD_WHILE_RUNNING_MS).unref();
		this.pool.overrideIdleTime(HOLD_WHILE_RUNNING_MS);
	}

	/** For a run that waits and may never resume: its connections last until their idle time-out. */
	release(): void {
		this.stopHolding();
		this.pool.overrideIdleTime(undefined);
		this.forgetIfIdle();
	}

	async end(): Promise<void> {
		this.stop.abort(cancelled());
		this.stopHolding();
		const drained = this.pool.drain();
		this.forgetIfIdle();
		await waitAtMost(END_WAIT_MS, drained);
	}

	private stopHolding(): void {
		clearTimeout(this.heldUntil);
		this.heldUntil = undefined;
	}

	private forgetIfIdle(): void {
		if (this.id === undefined || this.heldUntil || !this.pool.isEmpty) return;
		if (registry().byId.get(this.id) === this) registry().byId.delete(this.id);
	}
}
