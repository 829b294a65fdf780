// JSON-RPC requests to one server, and its notifications. A result comes back as the server sent it.
// Every failure, whether the server's, the transport's or the SDK's, becomes a Fault.
import {
	type Client,
	ProtocolError,
	ProtocolErrorCode,
	SdkError,
	SdkErrorCode,
	type StandardSchemaV1,
} from '@modelcontextprotocol/client';
import {
	Fault,
	type JsonObject,
	LIMITS,
	describeDuration,
	isObject,
	messageOf,
	nestsDeeperThan,
	shorten,
	valueAt,
} from '../../util';
import type { ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';
import type { Progress } from './elicitation';
import { clearNegotiationCache } from './negotiation';

/** The SDK's own schemas would refuse a whole reply for one odd entry. */
const AS_SENT: StandardSchemaV1<unknown, JsonObject> = {
	'~standard': {
		version: 1,
		vendor: 'n8n-nodes-mcp-toolkit',
		validate: (value) => ({ value: isObject(value) ? value : {} }),
	},
};
const RESULT_TYPES = ['complete', 'input_required', 'task'];

export interface RequestSettings {
	signal: AbortSignal;
	progress?: (report: Progress) => void;
	headers?: Record<string, string>;
	/** A transport that can tell marks the server's questions about this request with it. */
	callId?: string;
	/** In place of the credential's Timeout. */
	timeoutMs?: number;
}

/** How a server answers a request of a revision that it does not speak. */
export function isRefusal({ code, status = 0 }: Fault): boolean {
	return code === 'unsupported-revision' || [400, 404, 405].includes(status);
}

export class Requests {
	replies = 0;
	readonly isModern: boolean;
	/** Each is called with every notification from the server. */
	readonly listeners = new Set<(method: string, params: JsonObject) => void>();
	/** Resolves, with the reason, once nothing more can be sent. */
	readonly ended: Promise<Fault>;

	/** @param isAssumed No handshake was sent, as the server's revision was remembered. */
	constructor(
		readonly client: Client,
		readonly transport: Transport,
		readonly settings: ServerSettings,
		readonly capabilities: JsonObject,
		private readonly isAssumed: boolean,
	) {
		this.isModern = client.getProtocolEra() === 'modern';
		this.ended = new Promise((resolve) => {
			client.onclose = () =>
				resolve(transport.failure ?? new Fault('connection-lost', 'The connection was closed.'));
		});
		client.fallbackNotificationHandler = async ({ method, params = {} }) => {
			for (const listener of this.listeners) listener(method, params);
		};
	}

	async send(method: string, params: JsonObject, how: RequestSettings): Promise<JsonObject> {
		const { signal, headers, timeoutMs = this.settings.time.request } = how;
		signal.throwIfAborted();
		// Nothing has been sent, so the caller may use a new session.
		if (this.transport.failure) throw new Fault('session-expired', this.transport.failure.message);
		if (this.isModern) for (const type of RESULT_TYPES) this.client.acceptResultType(method, type);
		try {
			const result = await this.client.request({ method, params }, AS_SENT, {
				signal,
				headers,
				relatedRequestId: how.callId,
				timeout: timeoutMs,
				// The SDK asks for progress only where there is a listener.
				onprogress: (report) => how.progress?.(report),
				resetTimeoutOnProgress: true,
			});
			this.replies++;
			return result;
		} catch (error) {
			throw this.explain(signal.aborted ? signal.reason : error, method);
		}
	}

	/** Gives the final result of an exchange, which gets a signal that also ends at Timeout With Progress. */
	async complete(
		method: string,
		outer: AbortSignal,
		exchange: (signal: AbortSignal) => Promise<JsonObject>,
	): Promise<JsonObject> {
		outer.throwIfAborted();
		const { ceiling } = this.settings.time;
		const stop = new AbortController();
		const onAbort = (): void => stop.abort(outer.reason);
		outer.addEventListener('abort', onAbort, { once: true });
		const timer = setTimeout(() => {
			const reason = `The server reported progress but did not finish within ${describeDuration(ceiling)}. If it needs longer, raise Timeout With Progress in the credential.`;
			stop.abort(new Fault('timeout', reason));
		}, ceiling);
		try {
			const { resultType = 'complete', ...result } = await exchange(stop.signal);
			if (resultType === 'complete') return result;
			throw unknownResultFault(method, resultType, this.settings);
		} finally {
			clearTimeout(timer);
			outer.removeEventListener('abort', onAbort);
		}
	}

	explain(error: unknown, method: string): Fault {
		const fault = toFault(error, this.transport, this.settings, method);
		const mayHaveChanged = this.isAssumed && this.replies === 0 && method !== 'tools/call';
		if (!mayHaveChanged || !isRefusal(fault)) return fault;
		clearNegotiationCache(this.settings.settingsHash);
		return new Fault('session-expired', fault.message);
	}
}

export function rpcFault(
	error: { code: number; message: string; data?: unknown },
	{ mask }: ServerSettings,
	method?: string,
): Fault {
	if (error.data instanceof Fault) return error.data;
	const isQuotable = error.data && !nestsDeeperThan(error.data, LIMITS.nesting);
	const data = isQuotable ? ` ${JSON.stringify(error.data)}` : '';
	const words = shorten(mask(error.message + data), LIMITS.quotedCharacters);
	const isRevision = error.code === ProtocolErrorCode.UnsupportedProtocolVersion;
	const code = isRevision ? 'unsupported-revision' : 'server-error';
	// From a tool call, the code is about that tool.
	const lacks =
		method && method !== 'tools/call' && error.code === ProtocolErrorCode.MethodNotFound;
	const lead = lacks ? `The server does not offer ${method}. It` : 'The server';
	return new Fault(code, `${lead} answered with error ${error.code}: ${words}`, error.code, {
		rpc: { code: error.code, data: error.data },
	});
}

function unknownResultFault(method: string, type: unknown, { mask }: ServerSettings): Fault {
	return new Fault(
		'not-mcp',
		`The server answered ${method} with a result of the type ${shorten(mask(JSON.stringify(type)), 100)}, which this package cannot read. Look for an update of the package.`,
	);
}

/** The cause behind whatever the SDK threw. */
export function toFault(
	error: unknown,
	transport: Transport,
	settings: ServerSettings,
	method?: string,
): Fault {
	if (error instanceof Fault) return error;
	if (isObject(error) && error.cause instanceof Fault) return error.cause;
	if (error instanceof ProtocolError) return rpcFault(error, settings, method);
	if (method && error instanceof SdkError && error.code === SdkErrorCode.UnsupportedResultType)
		return unknownResultFault(method, valueAt(error.data, 'resultType'), settings);
	if (transport.failure) return transport.failure;
	if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
		return new Fault(
			'timeout',
			`The server did not answer within ${describeDuration(settings.time.request)}. If it needs longer, raise Timeout in the credential.${transport.lastOutput?.() ?? ''}`,
		);
	}
	const detail = shorten(settings.mask(messageOf(error)), LIMITS.quotedCharacters);
	return new Fault('not-mcp', `The server's answer does not follow the MCP protocol: ${detail}`);
}
