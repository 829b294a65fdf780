// Follows a resource or a tool list for the trigger: when to read it, and when to connect again.
import { Fault, LIMITS, backOffMs, cancelled, pause, waitAtMost } from '../../util';
import { ConnectionScope } from '../pool/connectionScope';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import type { Subject } from './subjects';
import { watch } from './watch';

/** Notifications come in bursts, and a file may be half written at the first. */
const QUIET_MS = 250;
const LEAST_GAP_MS = 1000;
const PATIENCE_MS = { firstMs: 500, longestMs: 30_000 };
const DELAY_MS = { least: 250, most: 30_000 };
const STEADY_MS = 30_000;
/** Small, since a server that is restarted a few times in a row has not failed. */
const GROWTH_BY_SHORT_LIFE = 1.1;

/** When to read again: soon after the notifications stop, and ever more rarely while changes never do. */
export class Pace {
	private firstNotificationAt?: number;
	private lastNotificationAt = -Infinity;
	private readAt = -Infinity;
	private readInFlood = false;
	/** Readings in a row that found a change while notifications kept coming. Each doubles the patience. */
	private floods = 0;
	private wake = (): void => {};

	notify(): void {
		this.lastNotificationAt = performance.now();
		this.firstNotificationAt ??= this.lastNotificationAt;
		this.wake();
	}

	/** A notification that comes during the reading asks for another. */
	beginReading(): void {
		this.readAt = performance.now();
		this.readInFlood = this.readAt - this.lastNotificationAt < QUIET_MS;
		this.firstNotificationAt = undefined;
	}

	endReading(foundChange: boolean): void {
		this.floods = foundChange && this.readInFlood ? this.floods + 1 : 0;
	}

	/** Resolves when a reading is due: after a notification, or after `retryMs` without one. */
	async due(signal: AbortSignal, retryMs?: number): Promise<void> {
		if (this.firstNotificationAt === undefined)
			await waitAtMost(retryMs, new Promise<void>((resolve) => (this.wake = resolve)), signal);
		for (;;) {
			signal.throwIfAborted();
			const outOfPatience = (this.firstNotificationAt ?? 0) + backOffMs(this.floods, PATIENCE_MS);
			const settled = Math.min(this.lastNotificationAt + QUIET_MS, outOfPatience);
			const waitMs = Math.max(settled, this.readAt + LEAST_GAP_MS) - performance.now();
			if (waitMs <= 0) return;
			await pause(waitMs, signal);
		}
	}
}

/** How long to leave a server alone after a failure. */
export class BackOff {
	private failures = 0;
	/** Connections in a row that worked, and were soon lost. */
	private shortLives = 0;
	private workingSince?: number;

	noteSuccess(): void {
		this.failures = 0;
		this.workingSince ??= performance.now();
	}

	/** Gives the delay, in milliseconds. */
	noteFailure(error: unknown): number {
		if (this.workingSince !== undefined) {
			const wasSteady = performance.now() - this.workingSince > STEADY_MS;
			this.shortLives = wasSteady ? 0 : this.shortLives + 1;
			this.workingSince = undefined;
		}
		const firstMs = DELAY_MS.least * GROWTH_BY_SHORT_LIFE ** this.shortLives;
		const grown = backOffMs(this.failures++, { firstMs, longestMs: DELAY_MS.most });
		const asked = error instanceof Fault ? (error.facts.retryAfterMs ?? 0) : 0;
		return Math.max(grown, Math.min(asked, LIMITS.rateLimitWaitMs));
	}
}

interface FollowerHost<T> {
	/** Gives whether the reading held a change. No two readings overlap. */
	onReading(reading: T): Promise<boolean>;
	/** The follower goes on trying. */
	onFailure(error: unknown): void;
}

/**
 * Reads a subject whenever it may have changed, until it is stopped. A notification says only when to
 * read, and each new connection begins with a reading, so a lost notification loses no change.
 */
export class Follower<T> {
	private readonly stopping = new AbortController();
	private readonly pace = new Pace();
	private readonly backOff = new BackOff();
	private readonly server: ServerSettings;
	private readonly stopped: Promise<void>;
	private scope?: ConnectionScope;
	/** Set while the server is there, and answers a reading with an error. */
	private retryMs?: number;

	constructor(
		server: ServerSettings,
		private readonly subject: Subject<T>,
		private readonly host: FollowerHost<T>,
	) {
		// A program may be shared, as only that process knows what executions change in it. A remote
		// session is not: it has one stream of notifications, and is replaced when that is lost.
		this.server = server.address.kind === 'command' ? server : { ...server, reuse: 'execution' };
		this.stopped = this.keepConnecting();
	}

	/** For a server that sends no notifications, or has dropped one. */
	check(): void {
		this.pace.notify();
	}

	async stop(): Promise<void> {
		this.stopping.abort(cancelled());
		await this.scope?.end();
		await this.stopped;
	}

	private async keepConnecting(): Promise<void> {
		const { signal } = this.stopping;
		while (!signal.aborted) {
			const scope = (this.scope = new ConnectionScope());
			const failure = await this.follow(scope).catch((error: unknown) => error);
			await scope.end();
			if (signal.aborted) return;
			this.host.onFailure(failure);
			await pause(this.backOff.noteFailure(failure), signal).catch(() => {});
		}
	}

	/** A server that sends no notifications is idle between readings, and the pool may end it. */
	private async follow(scope: ConnectionScope): Promise<never> {
		for (;;) {
			await scope.use(this.server, async (session) => await this.listen(session, scope.signal));
			await this.pace.due(scope.signal, this.retryMs);
		}
	}

	private async listen(session: Session, outer: AbortSignal): Promise<void> {
		const watching = new AbortController();
		const { signal } = watching;
		const end = (): void => watching.abort(cancelled());
		outer.throwIfAborted();
		outer.addEventListener('abort', end);
		try {
			const watched = await watch(session.requests, this.subject.topic, () => this.check(), signal);
			if (!watched) return await this.read(session, signal);
			void watched.lost.then((fault) => watching.abort(fault));
			for (;;) {
				await this.read(session, signal);
				await this.pace.due(signal, this.retryMs);
			}
		} finally {
			outer.removeEventListener('abort', end);
			end();
		}
	}

	private async read(session: Session, signal: AbortSignal): Promise<void> {
		this.pace.beginReading();
		try {
			const reading = await this.subject.read(session, signal);
			this.pace.endReading(await this.host.onReading(reading));
			this.backOff.noteSuccess();
			this.retryMs = undefined;
		} catch (error) {
			// A resource may be gone for a while, and a new connection would not bring it back.
			if (!(error instanceof Fault) || error.code !== 'server-error') throw error;
			this.host.onFailure(error);
			this.retryMs = this.backOff.noteFailure(error);
		}
	}
}
