import { Fault, cancelled } from '../../util';
import type { Session } from '../session/session';
import type { ServerSettings, TokenSource } from '../settings';
import type { Transport } from '../transport/transport';
import type { Holder } from './holder';
import type { Ending, Life } from './lostState';
import type { ProcessCap } from './processCap';
import { rankOf } from './rank';

export interface Owner {
	/** Looks again at how long the entry may stay. */
	settle(entry: Entry): void;
	retire(entry: Entry, ending: Ending): void;
}

/** A connection, from the moment that it is asked for until nothing of it is left. */
export class Entry {
	readonly settings: ServerSettings;
	readonly opening: Promise<Session>;
	readonly closed: Promise<void>;
	readonly holders = new Set<Holder>();
	readonly life: Life = {};
	/** A spare has none. */
	owner?: Owner;
	/** Its name in its pool. */
	place = '';
	sessionKey?: string;
	session?: Session;
	idleTimer?: NodeJS.Timeout;
	lastUsed = performance.now();
	/** The run that last asked it for more than a list. Until one has, it has no state to lose. */
	lastCaller?: string;
	/** That of the latest reading of the credential that gave these settings. */
	rank: number;
	isOutdated = false;
	/** Whether more than triggers and the editor's lookups have used it. */
	hasServedExecution = false;
	/** Whose token a spare starts with. */
	sponsor?: ServerSettings;
	private readonly users: ServerSettings[] = [];
	private readonly transports: Transport[] = [];
	private readonly stop = new AbortController();
	private lastToken = '';
	private diedFirst = false;

	constructor(
		settings: ServerSettings,
		private readonly cap: ProcessCap,
		mayStart?: Promise<unknown>,
	) {
		this.settings = settings.token ? { ...settings, ...this.borrowedToken() } : settings;
		this.rank = rankOf(settings);
		this.opening = this.open(mayStart);
		this.closed = new Promise((resolve) => {
			this.signal.addEventListener('abort', () => resolve(this.shutDown()));
		});
	}

	get signal(): AbortSignal {
		return this.stop.signal;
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

	/** Whether it ended without being asked to. */
	get hasDied(): boolean {
		return this.isClosing ? this.diedFirst : this.session?.isOpen === false;
	}

	get isProgram(): boolean {
		return this.settings.address.kind === 'command';
	}

	isProgramOf(serverId: string): boolean {
		return this.isProgram && this.settings.serverId === serverId;
	}

	/** Gives the function that ends the use. */
	join(user: ServerSettings): () => void {
		this.users.push(user);
		return () => {
			this.users.splice(this.users.indexOf(user), 1);
			this.lastUsed = performance.now();
		};
	}

	evict(): void {
		if (this.owner) this.owner.retire(this, this.hasDied ? 'stopped' : 'crowded');
		else this.close();
	}

	close(): void {
		this.diedFirst = this.hasDied;
		clearTimeout(this.idleTimer);
		for (const holder of this.holders) holder.forget(this);
		this.stop.abort(cancelled());
	}

	private async open(mayStart?: Promise<unknown>): Promise<Session> {
		await mayStart;
		if (!this.isProgram) return await this.connect();
		await this.cap.admit(this);
		const atStart = this.cap.programsOf(this.settings.serverId);
		try {
			return await this.connect();
		} catch (error) {
			const inTheWay = this.mayHaveBlocked(atStart, error);
			if (inTheWay.length === 0) throw error;
			for (const other of inTheWay) other.close();
			await Promise.all([
				this.closeTransports(),
				...inTheWay.map(async ({ closed }) => await closed),
			]);
			return await this.connect();
		}
	}

	/** A program that holds a port or a lock cannot start beside a spare, or one that is still ending. */
	private mayHaveBlocked(atStart: Entry[], failure: unknown): Entry[] {
		if (this.isClosing) return [];
		const wasOutwaited = failure instanceof Fault && failure.code === 'timeout';
		return [...atStart, ...this.cap.programsOf(this.settings.serverId)].filter(
			(other) =>
				other !== this &&
				(other.isSpare || (other.isClosing && !wasOutwaited && (other.session || !other.owner))),
		);
	}

	private async connect(): Promise<Session> {
		// The SDK is loaded on first use, so that it adds nothing to n8n's start.
		const { connect } = await import('../session/connect');
		this.session = await connect(this.settings, this.signal, (transport) =>
			this.transports.push(transport),
		);
		return this.session;
	}

	/** A start that failed has left a process too. */
	private async closeTransports(): Promise<void> {
		await Promise.all(this.transports.splice(0).map(async (transport) => await transport.close()));
	}

	private async shutDown(): Promise<void> {
		await this.opening.then(async (session) => await session.close()).catch(() => {});
		await this.closeTransports();
		this.cap.release(this);
	}

	/**
	 * A token is refreshed through an execution, and the connection may outlive the one that opened
	 * it. So it uses the token of whoever uses it now, and says goodbye with the last one.
	 */
	private borrowedToken(): Pick<ServerSettings, 'token' | 'mask'> {
		const lender = (): ServerSettings | undefined => this.users.at(0) ?? this.sponsor;
		const lent = (): TokenSource | undefined => lender()?.token;
		return {
			token: {
				current: async () => (this.lastToken = (await lent()?.current()) ?? this.lastToken),
				renew: async (rejected) => await lent()?.renew(rejected),
			},
			// With no user there is nobody to tell, and nothing to mask with.
			mask: (text) => lender()?.mask(text) ?? '',
		};
	}
}
