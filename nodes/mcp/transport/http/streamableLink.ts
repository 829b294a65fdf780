import {
	INTERNAL_ERROR,
	type JSONRPCMessage,
	SdkHttpError,
	StreamableHTTPClientTransport,
	type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { Fault } from '../../fault';
import type { HttpRequest } from './httpClient';
import { RemoteLink } from './remoteLink';

const FIRST_REOPEN_MS = 250;
const MOST_REOPENINGS = 5;
const HEALTHY_STREAM_MS = 30_000;

interface OpenRequest {
	stream: AbortController;
	isResumable: boolean;
}

/** The Streamable HTTP transport, made to fail a request as soon as its reply is cut off. */
export class StreamableLink extends RemoteLink {
	readonly kind = 'http';
	protected readonly transport = new StreamableHTTPClientTransport(this.url, {
		fetch: this.fetch,
		redirectPolicy: 'follow',
		reconnectionOptions: {
			initialReconnectionDelay: FIRST_REOPEN_MS,
			maxReconnectionDelay: 30_000,
			reconnectionDelayGrowFactor: 2,
			maxRetries: 2,
		},
		reconnectionScheduler: (reopen, delay) => this.scheduleReopening(reopen, delay),
	});

	private readonly open = new Map<unknown, OpenRequest>();
	private readonly timers = new Set<NodeJS.Timeout>();
	private reopenings = 0;
	private lastOpened = 0;

	async start(): Promise<void> {
		this.transport.onmessage = (message) => this.receive(message);
		await this.transport.start();
	}

	override async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		if (!('method' in message)) return await super.send(message, options);
		if ('id' in message) return await this.sendRequest(message, message.id, options);
		try {
			await super.send(message, options);
		} finally {
			// A server never answers a cancelled request, so its stream would stay open.
			if (message.method === 'notifications/cancelled') this.abandon(message.params?.requestId);
		}
	}

	protected override async request(request: HttpRequest): Promise<Response> {
		if (request.method === 'GET') this.lastOpened = Date.now();
		return await super.request(request);
	}

	protected override async endSession(): Promise<void> {
		this.timers.forEach(clearTimeout);
		await this.transport.terminateSession();
	}

	private async sendRequest(
		message: JSONRPCMessage,
		id: string | number,
		options?: TransportSendOptions,
	): Promise<void> {
		const request: OpenRequest = { stream: new AbortController(), isResumable: false };
		this.open.set(id, request);
		options?.requestSignal?.addEventListener('abort', () => this.abandon(id), { once: true });
		try {
			await super.send(message, {
				...options,
				requestSignal: request.stream.signal,
				onresumptiontoken: () => (request.isResumable = true),
				onRequestStreamEnd: () => this.failIfUnanswered(id),
			});
		} catch (error) {
			this.open.delete(id);
			if (error instanceof Fault || error instanceof SdkHttpError) throw error;
			throw new Fault(
				'not-mcp',
				`${this.url.origin} answered with something that is not an MCP message. Check the URL, which often ends in /mcp or /sse.`,
			);
		}
	}

	private receive(message: JSONRPCMessage): void {
		if (!('method' in message)) this.open.delete(message.id);
		this.onmessage?.(message);
	}

	private abandon(id: unknown): void {
		this.open.get(id)?.stream.abort();
		this.open.delete(id);
	}

	/** The SDK hands an error's data to the caller untouched, so the Fault travels there. */
	private failIfUnanswered(id: string | number): void {
		if (!this.open.has(id)) return;
		const reason = `The connection to ${this.url.host} was lost before the reply was complete. Check the log of the server and of any proxy in front of it.`;
		const error = {
			code: INTERNAL_ERROR,
			message: reason,
			data: new Fault('connection-lost', reason),
		};
		this.receive({ jsonrpc: '2.0', id, error });
	}

	/** A reply that can be resumed is worth every try; the stream of notices backs off, then stops. */
	private scheduleReopening(reopen: () => void, delay: number): void {
		if (this.failure) return;
		let wait = delay;
		if (![...this.open.values()].some((request) => request.isResumable)) {
			if (Date.now() - this.lastOpened > HEALTHY_STREAM_MS) this.reopenings = 0;
			if (this.reopenings >= MOST_REOPENINGS) return;
			wait = Math.max(delay, FIRST_REOPEN_MS * 2 ** this.reopenings++);
		}
		const timer = setTimeout(() => {
			this.timers.delete(timer);
			reopen();
		}, wait);
		this.timers.add(timer);
	}
}
