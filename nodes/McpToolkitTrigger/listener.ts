import type { INodeExecutionData, ITriggerFunctions } from 'n8n-workflow';
import { type ClientSettings, Follower, type ServerSettings, endUnusedShared } from '../mcp';
import { toNodeError } from '../n8n/errors';
import { Fault } from '../util';
import type { Change } from './changes';
import { isPublishedByHand, readClient } from './context';
import { Memory } from './memory';
import { Outages } from './outages';

const GRACE_MS = 15_000;
/** n8n tells no trigger that its credential was edited. */
const REREAD_MS = 15_000;
const CREDENTIAL = 'credential';

interface Followed {
	server: ServerSettings;
	follower: Follower<unknown>;
	/** Resolves with the error of the first look, if it had one. */
	firstLook: Promise<unknown>;
}

/** A published Resource Changed or Tools Changed: one follower for each of its servers. */
export class Listener {
	readonly outages: Outages;
	private readonly memory: Memory;
	private followed: Followed[] = [];
	private client?: ClientSettings;
	private updating: Promise<void> = Promise.resolve();
	private timer?: NodeJS.Timeout;
	private isClosed = false;

	constructor(
		private readonly context: ITriggerFunctions,
		private readonly change: Change<unknown>,
	) {
		this.outages = new Outages(context, GRACE_MS);
		this.memory = new Memory(context, change.watched);
	}

	/** n8n saves the memory when this returns, so a first look is waited for. Any later one is not. */
	async start(): Promise<void> {
		const mustWork = this.memory.isEmpty && isPublishedByHand(this.context);
		const unreadable = await this.update();
		const fresh = this.followed.filter(
			({ server }) => this.memory.get(partOf(server)) === undefined,
		);
		const errors = await Promise.all(fresh.map(async ({ firstLook }) => await firstLook));
		if (!mustWork || !this.memory.isEmpty) return this.updateLater();
		throw toNodeError(this.context.getNode(), unreadable ?? errors[0], 0, this.client?.mask);
	}

	async poll(): Promise<INodeExecutionData[]> {
		for (const { follower } of this.followed) follower.check();
		return [];
	}

	async close(): Promise<void> {
		this.isClosed = true;
		clearTimeout(this.timer);
		await this.updating;
		await this.keepOnly([]);
	}

	private updateLater(): void {
		if (this.isClosed) return;
		this.timer = setTimeout(() => {
			this.updating = this.update().then(() => this.updateLater());
		}, REREAD_MS);
	}

	/** Follows the servers that the credential names now. If it cannot be read, none, and gives why. */
	private async update(): Promise<unknown> {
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
		let looked: (error?: unknown) => void = () => {};
		const firstLook = new Promise<unknown>((resolve) => (looked = resolve));
		const follower = new Follower(server, this.change.subject(client), {
			onReading: async (reading) => {
				const hasEmitted = await this.compare(part, reading);
				this.outages.noteSuccess(part);
				looked();
				return hasEmitted;
			},
			onFailure: (cause) => {
				const isNamed = client.servers.length > 1 && cause instanceof Fault;
				const error = isNamed ? cause.reworded(`"${server.name}": ${cause.message}`) : cause;
				this.outages.noteFailure(part, error, client.mask);
				looked(error);
			},
		});
		return { server, follower, firstLook };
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
