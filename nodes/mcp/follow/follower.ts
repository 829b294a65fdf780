import { Fault, cancelled, pause } from '../../util';
import { ConnectionScope } from '../pool/connectionScope';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import { BackOff, Pace } from './pace';
import type { Subject } from './subjects';
import { watch } from './watch';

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
