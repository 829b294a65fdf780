import { SSEClientTransport, SseError } from '@modelcontextprotocol/client';
import type { RemoteAddress } from '../../settings/address';
import type { ServerSettings } from '../../settings/settings';
import { Fault, messageOf } from '../../fault';
import type { HttpRequest } from './httpClient';
import { RemoteLink } from './remoteLink';

/** A Streamable HTTP server also opens a stream on GET, and then says nothing. */
const ENDPOINT_WAIT_MS = 3000;

/** The HTTP+SSE transport of 2024-11-05: one stream down, a POST for each message up. */
export class SseLink extends RemoteLink {
	readonly kind = 'sse';
	protected readonly transport = new SSEClientTransport(this.url, {
		fetch: this.fetch,
		redirectPolicy: 'follow',
	});

	private readonly messagesUrl?: string;
	private endpointTimer?: NodeJS.Timeout;
	private abandonStart?: (fault: Fault) => void;

	constructor(address: RemoteAddress, settings: ServerSettings) {
		super(address, settings);
		this.messagesUrl = address.messagesUrl;
	}

	async start(): Promise<void> {
		this.transport.onmessage = (message) => this.onmessage?.(message);
		try {
			await new Promise<void>((resolve, reject) => {
				this.abandonStart = reject;
				this.transport.start().then(resolve, reject);
			});
		} catch (error) {
			if (error instanceof Fault) throw error;
			throw new Fault(
				'not-mcp',
				`${this.url.origin} did not open a usable MCP event stream (${messageOf(error)}). Check the URL.`,
			);
		} finally {
			clearTimeout(this.endpointTimer);
		}
		// The SDK would reopen a dropped stream as a new session that was never initialised.
		this.transport.onerror = (error) => {
			if (!(error instanceof SseError)) return;
			void this.transport.close();
			const reason = `The connection to ${this.url.host} was lost: its event stream closed. Check the server's log.`;
			this.end(new Fault('connection-lost', reason));
		};
	}

	protected override async request(request: HttpRequest): Promise<Response> {
		if (request.method !== 'GET') return await super.request(this.toMessagesUrl(request));
		try {
			const response = await super.request(request);
			const silence = `${this.url.origin} opened an event stream but did not say where to send messages. Check the URL.`;
			this.endpointTimer = setTimeout(
				() => this.abandonStart?.(new Fault('not-mcp', silence)),
				ENDPOINT_WAIT_MS,
			).unref();
			return response;
		} catch (error) {
			// The SDK's event source keeps only the message of an error.
			if (error instanceof Fault) this.abandonStart?.(error);
			throw error;
		}
	}

	protected override end(fault: Fault): void {
		this.abandonStart?.(fault);
		super.end(fault);
	}

	/** Keeps the announced query, which names the session. */
	private toMessagesUrl(request: HttpRequest): HttpRequest {
		if (this.messagesUrl === undefined) return request;
		const url = new URL(this.messagesUrl);
		request.url.searchParams.forEach((value, name) => url.searchParams.set(name, value));
		return { ...request, url };
	}
}
