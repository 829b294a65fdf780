import type { INodeExecutionData, ITriggerFunctions } from 'n8n-workflow';
import { type ClientSettings, Follower, type ServerSettings, endUnusedShared } from '../mcp';
import { toNodeError } from '../n8n/errors';
import { Fault } from '../util';
import type { Change } from './changes';
import { Memory } from './memory';
import { Outages, isPublishedByHand, readClient } from './watching';

const GRACE_MS = 15_000;
/** n8n tells no trigger that its credential was edited. */
const REREAD_MS = 15_000;
const CREDENTIAL = 'credential';

interface Followed {
	server: ServerSettings;
	follower: Follower<unknown>;
	/** Resolves with the error of the first read, if it had one. */
	firstRead: Promise<unknown>;
}

/** A published Resource Changed or Tools Changed: one follower for each of its servers. */
export class Listener {
	readonly outages: Outages;
	private readonly memory: Memory;
	private followed: Followed[] = [];
	private client?: ClientSettings;
	private refreshing: Promise<void> = Promise.resolve();
	private timer?: NodeJS.Timeout;
	private isClosed = false;

	constructor(
		private readonly context: ITriggerFunctions,
		private readonly change: Change<unknown>,
	) {
		this.outages = new Outages(context, GRACE_MS);
		this.memory = new Memory(context, change.watched);
	}

	/** n8n saves the memory when this returns, so it waits for each server that the memory lacks. */
	async start(): Promise<void> {
		const mustWork = this.memory.isEmpty && isPublishedByHand(this.context);
		const unreadable = await this.refresh();
		const fresh = this.followed.filter(
			({ server }) => this.memory.get(partOf(server)) === undefined,
		);
		const errors = await Promise.all(fresh.map(async ({ firstRead }) => await firstRead));
		if (!mustWork || !this.memory.isEmpty) return this.refreshLater();
		throw toNodeError(this.context.getNode(), unreadable ?? errors[0], 0, this.client?.mask);
	}

	async poll(): Promise<INodeExecutionData[]> {
		for (const { follower } of this.followed) follower.check();
		return [];
	}

	async close(): Promise<void> {
		this.isClosed = true;
		clearTimeout(this.timer);
		await this.refreshing;
		await this.keepOnly([]);
	}

	private refreshLater(): void {
		if (this.isClosed) return;
		this.timer = setTimeout(() => {
			this.refreshing = this.refresh().then(() => this.refreshLater());
		}, REREAD_MS);
	}

	/** Follows the servers that the credential names now. If it is unreadable: none, and gives the error. */
	private async refresh(): Promise<unknown> {
		try {
			const client = (this.client = await readClient(this.context));
			const servers = this.change.servers(client);
			await this.keepOnly(servers);
			for (const server of this.isClosed ? [] : servers) {
				if (!this.followed.some((one) => one.server.settingsHash === server.settingsHash))
					this.followed.push(this.follow(server, client));
			}
			return this.outages.noteSuccess(CREDENTIAL);
		} catch (error) {
			await this.keepOnly([]);
			this.outages.noteFailure(CREDENTIAL, error, this.client?.mask);
			return error;
		}
	}

	private async keepOnly(servers: ServerSettings[]): Promise<void> {
		const isWanted = ({ server }: Followed): boolean =>
			servers.some(({ settingsHash }) => settingsHash === server.settingsHash);
		const unwanted = this.followed.filter((one) => !isWanted(one));
		this.followed = this.followed.filter(isWanted);
		await Promise.all(unwanted.map(async ({ follower }) => await follower.stop()));
		endUnusedShared(unwanted.map(({ server }) => server));
	}

	private follow(server: ServerSettings, client: ClientSettings): Followed {
		const part = partOf(server);
		let settleFirstRead: (error?: unknown) => void = () => {};
		const firstRead = new Promise<unknown>((resolve) => (settleFirstRead = resolve));
		const follower = new Follower(server, this.change.subject(client), {
			onReading: async (reading) => {
				const hasEmitted = await this.compare(part, reading);
				this.outages.noteSuccess(part);
				settleFirstRead();
				return hasEmitted;
			},
			onFailure: (cause) => {
				const isNamed = client.servers.length > 1 && cause instanceof Fault;
				const error = isNamed ? cause.reworded(`"${server.name}": ${cause.message}`) : cause;
				this.outages.noteFailure(part, error, client.mask);
				settleFirstRead(error);
			},
		});
		return { server, follower, firstRead };
	}

	private async compare(part: string, reading: unknown): Promise<boolean> {
		const before = this.memory.get(part);
		const now = this.change.summarise(reading);
		if (now === before) return false;
		const item = before === undefined ? undefined : await this.change.describe(reading, before);
		if (this.isClosed) return false;
		this.memory.set(now, part);
		if (item) this.context.emit([[item]]);
		return item !== undefined;
	}
}

function partOf({ name = '' }: ServerSettings): string {
	return `server ${name}`;
}
