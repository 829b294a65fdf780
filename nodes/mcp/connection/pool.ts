import type { ServerSettings } from '../config/settings';
import { Fault, cancelled } from '../fault';
import { LIMITS } from '../limits';
import { unlessAborted } from '../waiting';
import type { Connection } from './connection';

/** A pool's connection, from the moment that it is asked for. */
class Entry {
	readonly opening: Promise<Connection>;
	connection?: Connection;
	users = 0;
	idleTimer?: NodeJS.Timeout;
	readonly closed: Promise<void>;
	private readonly stop = new AbortController();

	constructor(readonly settings: ServerSettings) {
		this.opening = this.open();
		this.closed = new Promise((resolve) => {
			this.stop.signal.addEventListener('abort', () => {
				resolve(this.opening.then(async (connection) => await connection.close()).catch(() => {}));
			});
		});
	}

	close(): void {
		clearTimeout(this.idleTimer);
		this.stop.abort(cancelled());
	}

	private async open(): Promise<Connection> {
		// The SDK is loaded on first use, so that it adds nothing to n8n's start.
		const { connect } = await import('./connect');
		this.connection = await connect(this.settings, this.stop.signal);
		return this.connection;
	}
}

/** The connections of one owner: an execution, or all executions that share theirs. */
export class Pool {
	/** In order of last use. */
	private readonly entries = new Map<string, Entry>();
	private leastIdleMs = 0;

	constructor(private readonly onEmpty: () => void = () => {}) {}

	get isEmpty(): boolean {
		return this.entries.size === 0;
	}

	async use<T>(
		settings: ServerSettings,
		signal: AbortSignal,
		task: (connection: Connection) => Promise<T>,
	): Promise<T> {
		signal.throwIfAborted();
		const entry = this.find(settings) ?? this.add(settings);
		this.entries.delete(settings.identity);
		this.entries.set(settings.identity, entry);
		clearTimeout(entry.idleTimer);
		entry.users++;
		try {
			return await task(entry.connection ?? (await unlessAborted(entry.opening, signal)));
		} catch (error) {
			if (error instanceof Fault && error.code === 'session-expired') this.retire(entry);
			throw error;
		} finally {
			entry.users--;
			this.settle(entry);
		}
	}

	/** Keeps idle connections for at least this long, whatever their own time-out. */
	holdFor(ms: number): void {
		if (ms === this.leastIdleMs) return;
		this.leastIdleMs = ms;
		for (const entry of [...this.entries.values()]) this.settle(entry);
	}

	/** Closes each connection as soon as its last request has ended. */
	async drain(): Promise<void> {
		const entries = [...this.entries.values()];
		entries.forEach((entry) => this.retire(entry));
		await Promise.all(entries.map(async (entry) => await entry.closed));
	}

	private find({ identity }: ServerSettings): Entry | undefined {
		const entry = this.entries.get(identity);
		if (entry?.connection?.isOpen !== false) return entry;
		this.retire(entry);
		return undefined;
	}

	private add(settings: ServerSettings): Entry {
		// A program started before the credential was edited may hold a port or a file.
		if (settings.reuse === 'shared' && settings.address.kind === 'command') {
			for (const entry of [...this.entries.values()]) {
				if (entry.settings.slot === settings.slot) this.retire(entry);
			}
		}
		if (this.entries.size >= LIMITS.connectionsPerOwner) {
			const idle = [...this.entries.values()].find((entry) => entry.users === 0);
			if (!idle) {
				throw new Fault(
					'limit',
					`The limit of ${LIMITS.connectionsPerOwner} open MCP connections is reached, and all are busy. Try again later.`,
				);
			}
			this.retire(idle);
		}
		return new Entry(settings);
	}

	private settle(entry: Entry): void {
		if (entry.users > 0) return;
		const isListed = this.entries.get(entry.settings.identity) === entry;
		if (!isListed || !entry.connection?.isOpen) return this.retire(entry);
		clearTimeout(entry.idleTimer);
		const idleMs = Math.max(entry.settings.time.idle, this.leastIdleMs);
		entry.idleTimer = setTimeout(() => this.retire(entry), idleMs).unref();
	}

	/** Takes the entry out of use without cutting a request short. */
	private retire(entry: Entry): void {
		if (this.entries.get(entry.settings.identity) === entry)
			this.entries.delete(entry.settings.identity);
		if (entry.users === 0) entry.close();
		if (this.isEmpty) this.onEmpty();
	}
}
