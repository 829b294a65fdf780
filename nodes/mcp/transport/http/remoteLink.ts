import {
	type FetchLike,
	type JSONRPCMessage,
	type Transport,
	type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { RemoteAddress } from '../../settings/address';
import type { ServerSettings } from '../../settings/settings';
import { Fault, cancelled } from '../../fault';
import { messageTooLarge } from '../../limits';
import { waitAtMost } from '../../waiting';
import { HttpClient, type HttpRequest } from './httpClient';
import { toResponse } from './httpResponse';
import type { Link } from '../link';

const FAREWELL_MS = 2000;

/** What the two HTTP transports share: the client under them, and how they end. */
export abstract class RemoteLink implements Link {
	abstract readonly kind: 'http' | 'sse';
	failure?: Fault;
	onmessage?: (message: JSONRPCMessage) => void;
	onend?: () => void;

	protected abstract readonly transport: Transport;
	protected readonly url: URL;
	private readonly client: HttpClient;
	private readonly notices = new Set<Promise<void>>();
	private closing?: Promise<void>;

	constructor(
		address: RemoteAddress,
		protected readonly settings: ServerSettings,
	) {
		this.client = new HttpClient(address, settings);
		// The client sends these as a header, and the SDK must not quote them.
		this.url = Object.assign(new URL(address.url), { username: '', password: '' });
	}

	abstract start(): Promise<void>;

	async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		if (this.failure) throw this.failure;
		const sending = this.transport.send(message, options);
		if ('id' in message) return await sending;
		this.notices.add(sending);
		await sending.finally(() => this.notices.delete(sending));
	}

	setProtocolVersion(version: string): void {
		this.transport.setProtocolVersion?.(version);
	}

	async close(): Promise<void> {
		this.end(cancelled());
		await this.closing;
	}

	protected readonly fetch: FetchLike = async (url, init = {}) =>
		await this.request({
			url: new URL(url),
			method: init.method ?? 'GET',
			headers: init.headers instanceof Headers ? init.headers : new Headers(init.headers),
			body: typeof init.body === 'string' ? init.body : undefined,
			signal: init.signal ?? undefined,
		});

	protected async request(request: HttpRequest): Promise<Response> {
		const reply = await this.client.send(request);
		return await toResponse(request, reply, this.settings, () => this.end(messageTooLarge()));
	}

	protected async endSession(): Promise<void> {}

	protected end(fault: Fault): void {
		if (this.failure) return;
		this.failure = fault;
		this.closing = this.release();
		this.onend?.();
	}

	private async release(): Promise<void> {
		// Cancellations that are on their way must arrive before the session ends.
		await waitAtMost(FAREWELL_MS, Promise.allSettled(this.notices));
		await waitAtMost(FAREWELL_MS, this.endSession());
		await this.transport.close();
		await this.client.close();
	}
}
