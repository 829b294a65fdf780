// One connection to a server, and the scopes that have used it. Its pool decides when it ends.
import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { Fault, cancelled } from '../../util';
import type { Session } from '../session/session';
import type { ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';

/** A promise, timer, socket or process keeps alive the asynchronous context that it was made in. */
export const outsideAnyExecution = AsyncLocalStorage.snapshot();

/** A timer that keeps neither an execution in memory nor n8n running. */
export function later(ms: number, act: () => void): NodeJS.Timeout {
	return outsideAnyExecution(() => setTimeout(act, ms).unref());
}

export type EndReason = 'idle' | 'processLimit' | 'connectionLimit' | 'stopped' | 'edited';

/** A ConnectionScope as connections know it, with those that it has used and may use again. */
export class Holder {
	readonly createdAt = performance.now();
	readonly held = new Set<Connection>();
	/** Those that stay while its execution waits. */
	readonly kept = new Set<Connection>();
	/** By serverId. A batch whose items have their own variables or keys holds several of one server. */
	readonly latest = new Map<string, Connection>();
	/** The same for an execution and its sub-workflows, which wait for each other. */
	rootExecution: string;
	/** Whether it is an execution under way, which will end and so free its servers. */
	isRunning = false;

	constructor(
		id: string,
		readonly signal: AbortSignal,
		readonly usesSpares: boolean,
	) {
		this.rootExecution = id;
	}

	hold(connection: Connection): void {
		this.held.add(connection);
		this.latest.set(connection.settings.serverId, connection);
		connection.holders.add(this);
		connection.hasServedExecution ||= this.usesSpares;
	}

	keep(): void {
		for (const connection of this.held) {
			if (!connection.wasCalled || !connection.session?.mayKeepState) continue;
			this.kept.add(connection);
			connection.keptFor.add(this);
		}
	}

	stopKeeping(): void {
		for (const connection of this.kept) {
			this.kept.delete(connection);
			connection.keptFor.delete(this);
			connection.owner?.scheduleEnd(connection);
		}
	}

	letGo(): void {
		this.latest.clear();
		for (const connection of this.held) {
			this.held.delete(connection);
			connection.holders.delete(this);
			connection.owner?.scheduleEnd(connection);
		}
	}
}

export interface Owner {
	scheduleEnd(connection: Connection): void;
	retire(connection: Connection, reason: EndReason): void;
}

interface Cap {
	admit(connection: Connection): Promise<void>;
	release(connection: Connection): void;
	programsOf(serverId: string): Connection[];
}

/** It exists from the moment that it is asked for until its last process has ended. */
export class Connection {
	readonly settings: ServerSettings;
	readonly isProgram: boolean;
	readonly opening: Promise<Session>;
	readonly closed: Promise<void>;
	readonly holders = new Set<Holder>();
	/** What is remembered of the connection after it has closed. */
	readonly record: { endReason?: EndReason } = {};
	/** The waiting executions that will want it again. Idle Timeout does not apply to it. */
	readonly keptFor = new Set<Holder>();
	/** The settings of each use under way. */
	readonly users: ServerSettings[] = [];
	/** A spare has no owner and no keys until it is taken. */
	owner?: Owner;
	poolKey = '';
	sessionKey?: string;
	session?: Session;
	idleTimer?: NodeJS.Timeout;
	lastUsed = performance.now();
	/** Whether it was asked for more than a list. Until then it has no state to lose. */
	wasCalled = false;
	/** That of the latest reading of the credential that gave these same values. */
	settingsVersion: number;
	isOutdated = false;
	/** Whether more than triggers and the editor's lookups have used it. */
	hasServedExecution = false;
	/** The settings whose OAuth token a spare starts with. */
	orderedWith?: ServerSettings;
	private readonly transports: Transport[] = [];
	private readonly stop = new AbortController();
	readonly signal = this.stop.signal;
	private diedBeforeClose = false;

	constructor(
		settings: ServerSettings,
		private readonly cap: Cap,
		mayStart?: Promise<unknown>,
	) {
		this.settings = settings.token ? { ...settings, ...this.tokenOfCurrentUser() } : settings;
		this.isProgram = settings.address.kind === 'command';
		this.settingsVersion = settings.settingsVersion;
		this.opening = this.open(mayStart);
		this.closed = once(this.signal, 'abort').then(async () => {
			await this.opening.catch(() => {});
			await this.closeTransports();
			cap.release(this);
		});
	}

	get isIdle(): boolean {
		return this.users.length === 0;
	}

	get isClosing(): boolean {
		return this.signal.aborted;
	}

	get isSpare(): boolean {
		return !this.owner && !this.isClosing;
	}

	/** Whether Idle Timeout would have ended it, but for an execution that waits. */
	get isOnlyKept(): boolean {
		const isOverdue = performance.now() - this.lastUsed > this.settings.time.idle;
		return this.keptFor.size > 0 && this.holders.size === 0 && this.isIdle && isOverdue;
	}

	/** Whether it ended without being asked to. */
	get hasDied(): boolean {
		return this.isClosing ? this.diedBeforeClose : this.session?.isOpen === false;
	}

	makeRoom(reason: EndReason): void {
		if (this.owner) this.owner.retire(this, this.hasDied ? 'stopped' : reason);
		else this.close();
	}

	close(): void {
		this.diedBeforeClose = this.hasDied;
		clearTimeout(this.idleTimer);
		for (const holder of this.holders) holder.held.delete(this);
		for (const holder of this.keptFor) holder.kept.delete(this);
		this.holders.clear();
		this.stop.abort(cancelled());
	}

	/**
	 * A program that needs a port or a lock cannot start beside a spare, one that is only kept, or one
	 * that is still ending. So after a failed start those are ended, and it is started once more.
	 */
	private async open(mayStart?: Promise<unknown>): Promise<Session> {
		await mayStart;
		if (!this.isProgram) return await this.connect();
		await this.cap.admit(this);
		const atStart = this.cap.programsOf(this.settings.serverId);
		try {
			return await this.connect();
		} catch (error) {
			const timedOut = error instanceof Fault && error.code === 'timeout';
			const blockers = [...atStart, ...this.cap.programsOf(this.settings.serverId)].filter(
				(other) =>
					other !== this &&
					(other.isSpare ||
						(other.isOnlyKept && !timedOut) ||
						(other.isClosing && !timedOut && (other.session || !other.owner))),
			);
			if (this.isClosing || blockers.length === 0) throw error;
			for (const other of blockers) other.makeRoom('idle');
			await Promise.all([this.closeTransports(), ...blockers.map(({ closed }) => closed)]);
			return await this.connect();
		}
	}

	private async connect(): Promise<Session> {
		// The SDK is loaded on first use, so that it adds nothing to n8n's start.
		const { connect } = await import('../session/connect');
		return (this.session = await connect(this.settings, this.signal, this.transports));
	}

	/** Those of failed attempts too, each of which may have left a process. */
	private async closeTransports(): Promise<void> {
		await Promise.all(this.transports.splice(0).map((transport) => transport.close()));
	}

	/**
	 * A token is refreshed through an execution, and the connection may outlive the one that opened
	 * it. So it sends the token of whoever uses it now, and ends its session with the last one.
	 */
	private tokenOfCurrentUser(): Pick<ServerSettings, 'token' | 'mask'> {
		const user = (): ServerSettings | undefined => this.users.at(0) ?? this.orderedWith;
		let lastToken = '';
		return {
			token: {
				current: async () => (lastToken = (await user()?.token?.current()) ?? lastToken),
				renew: async (rejected) => (await user()?.token?.renew(rejected)) ?? 'refreshed',
			},
			// Without a user nobody reads the text, and its secrets are not known.
			mask: (text) => user()?.mask(text) ?? '',
		};
	}
}
