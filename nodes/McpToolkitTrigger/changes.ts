// The two events that a server may announce, and how a published node listens for them.
import type { INodeExecutionData, ITriggerFunctions } from 'n8n-workflow';
import { asBinaryData, storeFiles } from '../data/binary';
import {
	type ClientSettings,
	Follower,
	type ServerSettings,
	type Subject,
	type ToolPrints,
	chooseServer,
	endUnusedShared,
	resourceSubject,
	toolsSubject,
} from '../mcp';
import { textParameter } from '../n8n/editor/pickers';
import { toNodeError } from '../n8n/errors';
import { Fault, type JsonObject, withResolvers } from '../util';
import { Memory, credentialIdOf, digest, textPairsIn } from './memory';
import { type Context, Outages, isPublishedByHand, readClient, valuesOf } from './watching';

const GRACE_MS = 15_000;
/** n8n tells no trigger that its credential was edited. */
const REREAD_MS = 15_000;
const CREDENTIAL = 'credential';

interface Change<T> {
	/** The settings that say what is watched. When one changes, the memory starts afresh. */
	watched: unknown[];
	servers(client: ClientSettings): ServerSettings[];
	subject(client: ClientSettings): Subject<T>;
	/** What is remembered of a reading. */
	summarise(reading: T): string;
	/** For a reading whose summary is not `before`. Nothing, if the user is not to hear of it. */
	describe(reading: T, before?: string): Promise<INodeExecutionData | undefined>;
}

function resourceChanged(context: Context): Change<JsonObject[]> {
	const values = valuesOf(context);
	const uri = textParameter(values, 'resourceUri');
	const server = textParameter(values, 'server');
	if (uri === '') throw new Fault('invalid-arguments', 'Resource URI is empty. Choose a resource.');
	return {
		watched: [server, uri],
		servers: (client) => [chooseServer(client, server)],
		subject: (client) => resourceSubject(client, uri),
		// Only these fields count, as others may change at each read, such as a time.
		summarise: (contents) =>
			digest(contents.map((part) => digest([part.uri, part.text, part.blob])).sort()),
		async describe(contents) {
			const blobs = contents.filter(({ blob }) => blob !== undefined);
			const { files } = await storeFiles(context.helpers, blobs);
			const binary = asBinaryData(files);
			return { json: { uri, contents }, ...(binary && { binary }) };
		},
	};
}

function digestsOf({ prints }: ToolPrints): Map<string, string> {
	return new Map([...prints.keys()].sort().map((name) => [name, digest(prints.get(name))]));
}

/** All tools are remembered, so that an edit of Allowed Tools does not look like a change. */
const toolsChanged: Change<ToolPrints> = {
	watched: [],
	servers: (client) => client.servers,
	subject: toolsSubject,
	summarise: (reading) => JSON.stringify([...digestsOf(reading)]),
	async describe(reading, before) {
		const [then, now] = [textPairsIn(before), digestsOf(reading)];
		const among = (tools: Map<string, string>, test: (name: string) => boolean): string[] =>
			[...tools.keys()].filter(test).flatMap((name) => reading.offeredName(name) ?? []);
		const json = {
			added: among(now, (name) => !then.has(name)),
			removed: among(then, (name) => !now.has(name)),
			changed: among(now, (name) => then.has(name) && then.get(name) !== now.get(name)),
		};
		return Object.values(json).some((names) => names.length > 0) ? { json } : undefined;
	},
};

/** Undefined for New Items. */
export function chosenChange(context: Context): Change<unknown> | undefined {
	const { event = 'newItems' } = context.getNode().parameters;
	if (event === 'newItems') return undefined;
	if (event === 'resourceChanged') return resourceChanged(context);
	if (event === 'toolsChanged') return toolsChanged;
	throw new Fault('invalid-settings', 'Choose an Event Type from the list in the node.');
}

const memoryPart = ({ name = '' }: ServerSettings): string => `server ${name}`;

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
		const { event } = context.getNode().parameters;
		this.memory = new Memory(context, digest([credentialIdOf(context), event, change.watched]));
	}

	/** n8n saves the memory when this returns, so it waits for each server that the memory lacks. */
	async start(): Promise<void> {
		const mustWork = this.memory.isEmpty && isPublishedByHand(this.context);
		const unreadable = await this.refresh();
		const fresh = this.followed.filter(
			({ server }) => !this.memory.get(memoryPart(server), server),
		);
		const errors = await Promise.all(fresh.map(({ firstRead }) => firstRead));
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
		const part = memoryPart(server);
		const { promise: firstRead, resolve: settleFirstRead } = withResolvers<unknown>();
		const follower = new Follower(server, this.change.subject(client), {
			onReading: async (reading) => {
				const hasEmitted = await this.compare(server, reading);
				this.outages.noteSuccess(part);
				settleFirstRead(undefined);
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

	private async compare(server: ServerSettings, reading: unknown): Promise<boolean> {
		const before = this.memory.get(memoryPart(server), server);
		const now = this.change.summarise(reading);
		const isChanged = before !== undefined && before !== now;
		const item = isChanged ? await this.change.describe(reading, before) : undefined;
		if (this.isClosed) return false;
		this.memory.set({ [memoryPart(server)]: now }, server);
		if (item) this.context.emit([[item]]);
		return item !== undefined;
	}
}
