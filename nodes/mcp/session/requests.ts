import type { Client, StandardSchemaV1 } from '@modelcontextprotocol/client';
import { Fault, type JsonObject, describeDuration, isObject } from '../../util';
import type { ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';
import type { Progress } from './elicitation';
import { clearNegotiationCache } from './revisionMemory';
import { toFault } from './sdkFaults';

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
	/** In place of the credential's Timeout. */
	timeoutMs?: number;
}

/** How a server answers a request of a revision that it does not speak. */
export function isRefusal({ code, status = 0 }: Fault): boolean {
	return code === 'unsupported-revision' || [400, 404, 405].includes(status);
}

/** Single requests to one server. Each result comes back as it was sent, and each failure as a Fault. */
export class Requests {
	replies = 0;
	private readonly accepted = new Set<string>();

	/** @param isAssumed No handshake was sent, as the server's revision was remembered. */
	constructor(
		private readonly client: Client,
		private readonly transport: Transport,
		readonly settings: ServerSettings,
		private readonly isAssumed: boolean,
	) {}

	get isOpen(): boolean {
		return this.transport.failure === undefined;
	}

	async send(method: string, params: JsonObject, how: RequestSettings): Promise<JsonObject> {
		const { signal, headers, timeoutMs = this.settings.time.request } = how;
		signal.throwIfAborted();
		// Nothing has been sent, so the caller may use a new session.
		if (this.transport.failure) throw new Fault('session-expired', this.transport.failure.message);
		this.acceptResultsOf(method);
		try {
			const result = await this.client.request({ method, params }, AS_SENT, {
				signal,
				headers,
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

	/** Runs the task with a signal that also ends at Timeout With Progress. */
	async withinCeiling<T>(
		outer: AbortSignal,
		task: (signal: AbortSignal) => Promise<T>,
	): Promise<T> {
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
			return await task(stop.signal);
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

	private acceptResultsOf(method: string): void {
		if (this.accepted.has(method) || this.client.getProtocolEra() !== 'modern') return;
		this.accepted.add(method);
		for (const type of RESULT_TYPES) this.client.acceptResultType(method, type);
	}
}

/** Once a server has begun a call, no later failure may pass for "it did not run". */
export function inMidCall(error: unknown): unknown {
	if (!(error instanceof Fault) || error.code === 'cancelled') return error;
	if (error.code === 'server-error')
		return error.reworded(error.message, { effect: error.facts.effect ?? 'failed' });
	const code = error.code === 'session-expired' ? 'connection-lost' : error.code;
	return new Fault(code, error.message, undefined, { effect: 'unknown' });
}
