import { type Client, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import {
	Fault,
	type JsonObject,
	LIMITS,
	isObject,
	nestsDeeperThan,
	textOrNothing,
	valueAt,
} from '../../util';
import type { ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';
import type { Channel } from './channel';
import { Lists } from './lists';
import { Notifications } from './notifications';
import type { Caller } from './elicitation';
import { OpenCalls } from './openCalls';
import { Requests, isRefusal } from './requests';
import { inRounds } from './rounds';
import { unknownResultFault } from './sdkFaults';
import { Task } from './tasks';
import { type ToolWiring, paramHeaders, wiringOf } from './toolWiring';
import { type Topic, type Watch, watch } from './watch';

const HEADER_MISMATCH = -32020;

export interface ServerFacts {
	name: string;
	version: string;
	transport: Transport['kind'];
	revision: string;
	/** Known only of a 2026-07-28 server; an older one names just the revision it chose. */
	revisions?: string[];
	capabilities: JsonObject;
	instructions?: string;
}

function castsDoubt(error: unknown): boolean {
	return error instanceof Fault && (error.code === 'timeout' || isRefusal(error));
}

/** One server, after the handshake: requests go out, and questions, progress and notifications come in. */
export class Session {
	readonly facts: ServerFacts;
	readonly lists: Lists;
	readonly notifications = new Notifications();
	/** Resolves, with the reason, once nothing more can be sent. */
	readonly ended: Promise<Fault>;
	private readonly isModern: boolean;
	private readonly requests: Requests;
	private readonly openCalls: OpenCalls;
	private wiring = new Map<unknown, ToolWiring>();
	private isChecking = false;

	/** @param isAssumed No handshake was sent, as the server's revision was remembered. */
	constructor(
		private readonly client: Client,
		channel: Channel,
		private readonly transport: Transport,
		readonly settings: ServerSettings,
		isAssumed: boolean,
	) {
		this.isModern = client.getProtocolEra() === 'modern';
		channel.endHandshake(this.isModern);
		const { name = '', version = '' } = client.getServerVersion() ?? {};
		this.facts = {
			name,
			version,
			transport: transport.kind,
			revision: client.getNegotiatedProtocolVersion() ?? '',
			revisions: client.getDiscoverResult()?.supportedVersions,
			capabilities: channel.capabilities ?? client.getServerCapabilities() ?? {},
			instructions: client.getInstructions(),
		};
		this.requests = new Requests(client, transport, settings, isAssumed);
		this.openCalls = new OpenCalls(settings.time.request);
		this.lists = new Lists({
			fetchPage: async (method, params, outer) =>
				await this.requests.withinCeiling(outer, async (signal) =>
					this.complete(method, await this.requests.send(method, params, { signal })),
				),
			usableTools: (tools) => this.wire(tools),
			declared: this.facts.capabilities,
			isModern: this.isModern,
			// Over Streamable HTTP the stream that carries notifications is optional, and may be down.
			hearsOfChanges: !this.isModern && transport.kind !== 'http',
		});
		this.notifications.listen(({ method }) => this.lists.notification(method));
		this.ended = new Promise((resolve) => {
			client.onclose = () =>
				resolve(transport.failure ?? new Fault('connection-lost', 'The connection was closed.'));
		});
		client.fallbackNotificationHandler = async ({ method, params = {} }) =>
			this.notifications.emit({ method, params });
		// A handler of its own would have the SDK refuse the questions that Python servers write.
		client.fallbackRequestHandler = async ({ method, params = {} }) => {
			if (method === 'elicitation/create') return this.openCalls.answer(params);
			throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
		};
	}

	get isOpen(): boolean {
		return this.requests.isOpen;
	}

	/** The tools of the latest list that the protocol forbids to call, each with the reason. */
	get unusableTools(): Map<unknown, string> {
		return new Map(
			[...this.wiring].flatMap(([name, { problem }]) => (problem ? [[name, problem]] : [])),
		);
	}

	async callTool(
		{ name }: { name: string },
		args: JsonObject,
		caller: Caller,
	): Promise<JsonObject> {
		const wiring = this.wiring.get(name);
		const task = wiring?.runsAsTask && { task: { ttl: this.settings.time.ceiling } };
		const headers = wiring?.mirrored.size ? paramHeaders(wiring.mirrored, args) : undefined;
		return await this.converse('tools/call', { name, arguments: args, ...task }, caller, headers);
	}

	async read(
		method: 'resources/read' | 'prompts/get',
		params: JsonObject,
		caller: Caller,
	): Promise<JsonObject> {
		return await this.converse(method, params, caller);
	}

	/** Asks the server to tell of changes, and calls `onChange` whenever there may have been one. */
	async watch(topic: Topic, onChange: () => void, signal: AbortSignal): Promise<Watch> {
		const { client, transport, requests } = this;
		return await watch({ session: this, client, transport, requests }, topic, onChange, signal);
	}

	/** Whether the failure came from a server that has hung, or that has changed its revision. */
	async provesDead(failure: unknown): Promise<boolean> {
		if (this.isChecking || !castsDoubt(failure)) return false;
		this.isChecking = true;
		const { replies } = this.requests;
		try {
			// 2026-07-28 has no ping.
			await this.lists.get('tools', 'fresh', new AbortController().signal);
			return false;
		} catch (error) {
			// A server that works through a queue is slow, but has not hung.
			return castsDoubt(error) && this.requests.replies === replies;
		} finally {
			this.isChecking = false;
		}
	}

	private wire(tools: JsonObject[]): JsonObject[] {
		const server = {
			hasTasks:
				!this.isModern &&
				isObject(valueAt(this.facts.capabilities, 'tasks', 'requests', 'tools', 'call')),
			hasHeaders: this.isModern && this.transport.kind === 'http',
		};
		this.wiring = new Map(tools.map((tool) => [tool.name, wiringOf(tool, server)]));
		return tools.filter(({ name }) => !this.wiring.get(name)?.problem);
	}

	/** A request during which the server may ask questions, and which it may turn into a task. */
	private async converse(
		method: string,
		params: JsonObject,
		caller: Caller,
		headers?: Record<string, string>,
	): Promise<JsonObject> {
		const result = await this.requests.withinCeiling(caller.signal, async (signal) => {
			const how = { signal, headers, progress: caller.progress };
			const first = this.isModern
				? await inRounds(this.requests, method, params, how, caller.elicitation).catch((error) =>
						this.relistOnMismatch(error),
					)
				: await this.openCalls.inTurn(
						caller,
						async () => await this.requests.send(method, params, how),
					);
			const handle = first.resultType === 'task' ? first : params.task && first.task;
			const id = isObject(handle) ? textOrNothing(handle.taskId) : undefined;
			if (!isObject(handle) || id === undefined) return first;
			const task = new Task(id, this.isModern, this.requests, this.notifications, caller, signal);
			return await this.openCalls.duringTask(id, caller, async () => await task.result(handle));
		});
		if (nestsDeeperThan(result, LIMITS.nesting)) {
			throw new Fault(
				'limit',
				`The server's reply nests deeper than the limit of ${LIMITS.nesting} levels.`,
			);
		}
		return this.complete(method, result);
	}

	/** The server ran nothing, and its tool has changed. A new session lists and checks it anew. */
	private relistOnMismatch(error: unknown): never {
		const isMismatch =
			error instanceof Fault && error.facts.rpc?.code === HEADER_MISMATCH && !error.facts.effect;
		throw isMismatch && this.transport.kind === 'http'
			? new Fault('session-expired', error.message)
			: error;
	}

	private complete(method: string, { resultType = 'complete', ...result }: JsonObject): JsonObject {
		if (resultType === 'complete') return result;
		throw unknownResultFault(method, resultType, this.settings);
	}
}
