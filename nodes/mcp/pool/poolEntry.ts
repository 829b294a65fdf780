import type { ServerSettings, TokenSource } from '../settings/settings';
import { cancelled } from '../fault';
import type { Session } from '../session/session';

const ranks = new WeakMap<ServerSettings, number>();
let lastRank = 0;

/** Settings are first used just after they are read, so a higher rank means a later reading. */
export function rankOf(settings: ServerSettings): number {
	const rank = ranks.get(settings) ?? ++lastRank;
	ranks.set(settings, rank);
	return rank;
}

/** A pool's connection, from the moment that it is asked for. */
export class Entry {
	readonly settings: ServerSettings;
	readonly opening: Promise<Session>;
	readonly closed: Promise<void>;
	session?: Session;
	idleTimer?: NodeJS.Timeout;
	/** That of the latest reading of the credential that gave these settings. */
	rank: number;
	isOutdated = false;
	private readonly users: ServerSettings[] = [];
	private readonly stop = new AbortController();
	private lastToken = '';

	constructor(settings: ServerSettings, mayStart: Promise<unknown>) {
		this.settings = settings.token ? { ...settings, ...this.borrowedToken() } : settings;
		this.rank = rankOf(settings);
		this.opening = this.open(mayStart);
		this.closed = new Promise((resolve) => {
			this.stop.signal.addEventListener('abort', () => {
				resolve(this.opening.then(async (session) => await session.close()).catch(() => {}));
			});
		});
	}

	get isIdle(): boolean {
		return this.users.length === 0;
	}

	isProgramOf(slot: string): boolean {
		return this.settings.address.kind === 'command' && this.settings.slot === slot;
	}

	/** Gives the function that ends the use. */
	join(user: ServerSettings): () => void {
		this.users.push(user);
		return () => void this.users.splice(this.users.indexOf(user), 1);
	}

	close(): void {
		clearTimeout(this.idleTimer);
		this.stop.abort(cancelled());
	}

	private async open(mayStart: Promise<unknown>): Promise<Session> {
		// The SDK is loaded on first use, so that it adds nothing to n8n's start.
		const [{ connect }] = await Promise.all([import('../session/connect'), mayStart]);
		this.session = await connect(this.settings, this.stop.signal);
		return this.session;
	}

	/**
	 * A token is refreshed through an execution, and the connection may outlive the one that opened
	 * it. So it uses the token of whoever uses it now, and says goodbye with the last one.
	 */
	private borrowedToken(): Pick<ServerSettings, 'token' | 'mask'> {
		const lent = (): TokenSource | undefined => this.users.at(0)?.token;
		return {
			token: {
				current: async () => (this.lastToken = (await lent()?.current()) ?? this.lastToken),
				renew: async (rejected) => await lent()?.renew(rejected),
			},
			// With no user there is nobody to tell, and nothing to mask with.
			mask: (text) => this.users.at(0)?.mask(text) ?? '',
		};
	}
}
