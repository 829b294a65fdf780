import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import type { ServerSettings } from '../settings/settings';
import { Fault } from '../fault';
import { type JsonObject, isObject, nestsDeeperThan, objectsIn } from '../json';
import { LIMITS } from '../limits';
import { describeDuration } from '../text';
import type { Tool } from '../catalogue/tool';
import type { Link } from '../transport/link';
import { unlessAborted } from '../waiting';
import { type Channel, unseal } from './channel';
import { type ListKind, Lists } from './lists';
import { type Caller, OpenCalls } from './openCalls';
import { answerQuestion } from './questions';
import { forget } from './revisionMemory';
import { toFault } from './sdkFaults';

/** A server that asks nothing and only wants the request again is polling. */
const POLL_MS = 250;

type Send = (options: RequestOptions) => Promise<JsonObject>;

export interface ServerFacts {
	name: string;
	version: string;
	transport: Link['kind'];
	revision: string;
	/** Known only of a 2026-07-28 server; an older one names just the revision it chose. */
	revisions?: string[];
	capabilities: JsonObject;
	instructions?: string;
}

/** How a server answers a request of a revision that it does not speak. */
function isRefusal({ code, status = 0 }: Fault): boolean {
	return code === 'unsupported-revision' || [400, 404, 405].includes(status);
}

function castsDoubt(error: unknown): boolean {
	return error instanceof Fault && (error.code === 'timeout' || isRefusal(error));
}

/** An open, negotiated connection to one server. Results come back as the server sent them. */
export class Session {
	readonly lists: Lists;
	private readonly isModern: boolean;
	private readonly openCalls = new OpenCalls();
	private replies = 0;
	private isChecking = false;

	/** @param isAssumed No handshake was sent, as the server's revision was remembered. */
	constructor(
		private readonly client: Client,
		channel: Channel,
		private readonly link: Link,
		readonly settings: ServerSettings,
		private isAssumed: boolean,
	) {
		this.isModern = client.getProtocolEra() === 'modern';
		channel.sealResults(this.isModern && link.kind === 'http');
		this.lists = new Lists({
			fetchPage: async (kind, cursor, signal) => await this.fetchPage(kind, cursor, signal),
			declared: client.getServerCapabilities() ?? {},
			// Over Streamable HTTP the stream that carries notices is optional, and may be down.
			hearsOfChanges: !this.isModern && link.kind !== 'http',
		});
		client.fallbackNotificationHandler = async ({ method }) => this.lists.notice(method);
		client.setRequestHandler('elicitation/create', ({ params }) => this.openCalls.answer(params));
	}

	get isOpen(): boolean {
		return this.link.failure === undefined;
	}

	get facts(): ServerFacts {
		const { name = '', version = '' } = this.client.getServerVersion() ?? {};
		return {
			name,
			version,
			transport: this.link.kind,
			revision: this.client.getNegotiatedProtocolVersion() ?? '',
			revisions: this.client.getDiscoverResult()?.supportedVersions,
			capabilities: this.client.getServerCapabilities() ?? {},
			instructions: this.client.getInstructions(),
		};
	}

	async callTool(tool: Tool, args: JsonObject, caller: Caller): Promise<JsonObject> {
		// Given the schema, the SDK mirrors `x-mcp-header` arguments and never sends a call twice.
		const inputSchema = { ...tool.inputSchema, type: 'object' as const };
		const toolDefinition = { name: tool.name, inputSchema };
		return await this.converse(
			caller,
			(answers) => async (options) =>
				await this.client.callTool(
					{ name: tool.name, arguments: args, ...answers },
					{ ...options, toolDefinition },
				),
		);
	}

	async read(
		method: 'resources/read' | 'prompts/get',
		params: JsonObject,
		caller: Caller,
	): Promise<JsonObject> {
		return await this.converse(
			caller,
			(answers) => async (options) =>
				await this.client.request({ method, params: { ...params, ...answers } }, options),
		);
	}

	/** Whether the failure came from a server that has hung, or that has changed its revision. */
	async provesDead(failure: unknown): Promise<boolean> {
		if (this.isChecking || !castsDoubt(failure)) return false;
		this.isChecking = true;
		const { replies } = this;
		try {
			// 2026-07-28 has no ping.
			await this.lists.get('tools', 'fresh', new AbortController().signal);
			return false;
		} catch (error) {
			// A server that works through a queue is slow, but has not hung.
			return castsDoubt(error) && this.replies === replies;
		} finally {
			this.isChecking = false;
		}
	}

	async close(): Promise<void> {
		await this.link.close();
	}

	private async fetchPage(
		kind: ListKind,
		cursor: string | undefined,
		signal: AbortSignal,
	): Promise<JsonObject> {
		const params = cursor === undefined ? {} : { cursor };
		const checksHeaders =
			this.isModern && this.link.kind === 'http' && this.client.getServerCapabilities()?.tools;
		if (kind.method !== 'tools/list' || !checksHeaders) {
			const send: Send = async (options) =>
				await this.client.request({ method: kind.method, params }, options);
			return unseal(await this.exchange(send, signal));
		}
		const send: Send = async (options) =>
			await this.client.listTools(params, { ...options, cacheMode: 'bypass' });
		const outlines = await this.exchange(send, signal);
		const kept = new Set(objectsIn(outlines.tools).map(({ name }) => Number(name)));
		const page = unseal(outlines);
		return { ...page, tools: objectsIn(page.tools).filter((_tool, index) => kept.has(index)) };
	}

	/** A request during which the server may ask questions. */
	private async converse(
		caller: Caller,
		prepare: (answers: JsonObject) => Send,
	): Promise<JsonObject> {
		const result = this.isModern
			? await this.inRounds(caller, prepare)
			: await this.openCalls.inTurn(caller, async () =>
					unseal(await this.exchange(prepare({}), caller.signal)),
				);
		if (nestsDeeperThan(result, LIMITS.nesting)) {
			throw new Fault(
				'limit',
				`The server's reply nests deeper than the limit of ${LIMITS.nesting} levels.`,
			);
		}
		const { resultType: _wireOnly, ...content } = result;
		return content;
	}

	private async inRounds(
		{ signal, interview }: Caller,
		prepare: (answers: JsonObject) => Send,
	): Promise<JsonObject> {
		let answers: JsonObject = {};
		for (let round = 0; round <= LIMITS.inputRounds; round++) {
			const result = unseal(await this.exchange(prepare(answers), signal));
			if (result.resultType !== 'input_required') return result;
			const requests = Object.entries(isObject(result.inputRequests) ? result.inputRequests : {});
			const responses = requests.map(([key, request]) => {
				if (
					isObject(request) &&
					request.method === 'elicitation/create' &&
					isObject(request.params)
				) {
					return [key, answerQuestion(request.params, [interview])];
				}
				throw new Fault(
					'server-error',
					'The server asks for sampling or roots, which this client does not offer.',
				);
			});
			if (responses.length === 0) await unlessAborted(sleep(POLL_MS), signal);
			answers = {
				...(responses.length > 0 && { inputResponses: Object.fromEntries(responses) }),
				...(typeof result.requestState === 'string' && { requestState: result.requestState }),
			};
		}
		throw new Fault(
			'limit',
			`The server still asked for input after the limit of ${LIMITS.inputRounds} rounds.`,
		);
	}

	/** One request and its reply, within the time limits. */
	private async exchange(send: Send, signal: AbortSignal): Promise<JsonObject> {
		signal.throwIfAborted();
		// Nothing has been sent, so the caller may use a new connection.
		if (this.link.failure) throw new Fault('session-expired', this.link.failure.message);
		const { request, ceiling } = this.settings.time;
		const stop = new AbortController();
		const onAbort = (): void => stop.abort(signal.reason);
		signal.addEventListener('abort', onAbort, { once: true });
		const timer = setTimeout(() => {
			const reason = `The server reported progress but did not finish within ${describeDuration(ceiling)}. If it needs longer, raise Timeout With Progress in the credential.`;
			stop.abort(new Fault('timeout', reason));
		}, ceiling);
		try {
			// The SDK asks for progress only where there is a listener.
			const progress = { onprogress: (): void => {}, resetTimeoutOnProgress: true };
			const result = await send({ ...progress, timeout: request, signal: stop.signal });
			this.isAssumed = false;
			this.replies++;
			return result;
		} catch (error) {
			throw this.explain(stop.signal.aborted ? stop.signal.reason : error);
		} finally {
			clearTimeout(timer);
			signal.removeEventListener('abort', onAbort);
		}
	}

	private explain(error: unknown): Fault {
		const fault = toFault(error, this.link, this.settings);
		if (!this.isAssumed || !isRefusal(fault)) return fault;
		forget(this.settings.identity);
		return new Fault('session-expired', fault.message);
	}
}
