// One server after the handshake: its lists, tool calls, resources and prompts.
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { Fault, type JsonObject, LIMITS, isObject, nestsDeeperThan, valueAt } from '../../util';
import type { ServerSettings } from '../settings';
import { type ParamHeaders, headersFor, paramHeadersOf } from '../transport/http/mcpHeaders';
import type { TransportKind } from '../transport/transport';
import { type Caller, OpenCalls } from './elicitation';
import { Lists } from './lists';
import { Task, inRounds } from './longCalls';
import { type Requests, isRefusal } from './requests';

const HEADER_MISMATCH = -32020;

export interface ServerFacts {
	name: string;
	version: string;
	transport: TransportKind;
	/** What a local server may reach, in a sentence. */
	access?: string;
	revision: string;
	/** Known only of a 2026-07-28 server; an older one names just the revision it chose. */
	revisions?: string[];
	capabilities: JsonObject;
	instructions?: string;
}

function suggestsDeadServer(error: unknown): boolean {
	return error instanceof Fault && (error.code === 'timeout' || isRefusal(error));
}

export class Session {
	readonly settings: ServerSettings;
	readonly facts: ServerFacts;
	readonly lists: Lists;
	private readonly openCalls: OpenCalls;
	/** The tools of the latest list that the protocol forbids to call, each with the reason. */
	readonly unusableTools = new Map<unknown, string>();
	/** How the latest list says that each of the others must be called. */
	private readonly tools = new Map<unknown, { runsAsTask: boolean; mirrored?: ParamHeaders }>();
	private isChecking = false;

	constructor(readonly requests: Requests) {
		const { client, transport, settings, capabilities } = requests;
		const { name = '', version = '' } = client.getServerVersion() ?? {};
		this.settings = settings;
		this.facts = {
			name,
			version,
			transport: transport.kind,
			access: transport.describeAccess?.(),
			revision: client.getNegotiatedProtocolVersion() ?? '',
			revisions: client.getDiscoverResult()?.supportedVersions,
			capabilities,
			instructions: client.getInstructions(),
		};
		this.openCalls = new OpenCalls(settings.time.request);
		this.lists = new Lists(requests, (tools) => this.noteTools(tools));
		// With a registered handler, the SDK would validate the request, and refuse Python servers' schemas.
		client.fallbackRequestHandler = async ({ method, params = {} }) => {
			if (method === 'elicitation/create') return this.openCalls.answer(params);
			throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
		};
	}

	get isOpen(): boolean {
		return this.requests.transport.failure === undefined;
	}

	/** Over HTTP without a session, one connection is as good as another. */
	get mayKeepState(): boolean {
		return this.requests.transport.hasSession;
	}

	async callTool(name: string, args: JsonObject, caller: Caller): Promise<JsonObject> {
		const { runsAsTask, mirrored } = this.tools.get(name) ?? {};
		const task = runsAsTask && { task: { ttl: this.settings.time.ceiling } };
		const headers = mirrored && headersFor(mirrored, args);
		return await this.request('tools/call', { name, arguments: args, ...task }, caller, headers);
	}

	/** Whether the failure came from a server that has hung, or that has changed its revision. */
	async provesDead(failure: unknown): Promise<boolean> {
		if (this.isChecking || !suggestsDeadServer(failure)) return false;
		this.isChecking = true;
		const { replies } = this.requests;
		try {
			// 2026-07-28 has no ping.
			await this.lists.get('tools', 'fresh', new AbortController().signal);
			return false;
		} catch (error) {
			// A server that works through a queue is slow, but has not hung.
			return suggestsDeadServer(error) && this.requests.replies === replies;
		} finally {
			this.isChecking = false;
		}
	}

	private noteTools(listed: JsonObject[]): JsonObject[] {
		const { isModern, transport } = this.requests;
		const hasTasks =
			!isModern && isObject(valueAt(this.facts.capabilities, 'tasks', 'requests', 'tools', 'call'));
		this.tools.clear();
		this.unusableTools.clear();
		for (const tool of listed) {
			const support = valueAt(tool, 'execution', 'taskSupport');
			const runsAsTask = hasTasks && (support === 'required' || support === 'optional');
			const mirrored = isModern && transport.kind === 'http' ? paramHeadersOf(tool) : undefined;
			if (typeof mirrored === 'string') this.unusableTools.set(tool.name, mirrored);
			else this.tools.set(tool.name, { runsAsTask, mirrored });
		}
		return listed.filter(({ name }) => !this.unusableTools.has(name));
	}

	/** A request during which the server may ask questions, and which it may turn into a task. */
	async request(
		method: 'tools/call' | 'resources/read' | 'prompts/get',
		params: JsonObject,
		caller: Caller,
		headers?: Record<string, string>,
	): Promise<JsonObject> {
		const { requests, openCalls } = this;
		const result = await requests.complete(method, caller.signal, async (signal) => {
			const how = { signal, headers, progress: caller.progress };
			const first = requests.isModern
				? await inRounds(requests, method, params, how, caller).catch((error) =>
						this.relistOnMismatch(error),
					)
				: await openCalls.inTurn(caller, (callId) =>
						requests.send(method, params, { ...how, callId }),
					);
			const handle = first.resultType === 'task' ? first : params.task && first.task;
			if (!isObject(handle) || typeof handle.taskId !== 'string') return first;
			const task = new Task(handle.taskId, requests, caller, signal);
			return await openCalls.duringTask(handle.taskId, caller, () => task.result(handle));
		});
		if (!nestsDeeperThan(result, LIMITS.nesting)) return result;
		throw new Fault(
			'limit',
			`The server's reply nests deeper than the limit of ${LIMITS.nesting} levels.`,
		);
	}

	/** The server ran nothing, and its tool has changed. A new session lists and checks it anew. */
	private relistOnMismatch(error: unknown): never {
		const isMismatch =
			error instanceof Fault && error.facts.rpc?.code === HEADER_MISMATCH && !error.facts.effect;
		throw isMismatch && this.facts.transport === 'http'
			? new Fault('session-expired', error.message)
			: error;
	}
}
