import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
	INTERNAL_ERROR,
	type JSONRPCMessage,
	type JSONRPCRequest,
	type TransportSendOptions,
} from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { Fault, backOffMs } from '../../../util';
import { ASKED_DURING, type NotificationStream } from '../transport';
import { readMessages } from '../readMessage';
import { isEventStream, readEvents } from './httpBody';
import type { HttpReply } from './httpClient';
import { cutOffFault, foreignAnswerFault } from './httpFaults';
import { mirroredHeaders } from './mcpHeaders';
import { RemoteTransport, isRequest } from './remoteTransport';

const ACCEPT = 'application/json, text/event-stream';
const NO_BODY_STATUSES = [202, 204, 205];
const REOPEN = { firstMs: 250, longestMs: 3_600_000 };
const MOST_FAILED_OPENINGS = 5;
/** While the stream is down, a server's question is lost. */
const LONGEST_GAP = { ...REOPEN, longestMs: 15_000 };
const MOST_FAILED_RESUMPTIONS = 2;
const HEALTHY_STREAM_MS = 500;
/** A stream that ends soon after its reply frees its socket for the next request. Others are cut. */
const LINGER_MS = 200;
const MOST_LINGERING = 8;

/** An event stream, which may span several connections. */
interface Stream {
	/** The request that it answers. The stream of notifications has none. */
	id?: string | number;
	/** The session's name for that request, which a question on the stream is marked with. */
	callId?: string | number;
	stop: AbortController;
	body?: Readable;
	lastEventId?: string;
	retryMs?: number;
}

/** The Streamable HTTP transport: a POST for each message, answered as JSON or as an event stream. */
export class StreamableTransport extends RemoteTransport {
	readonly kind = 'http';
	private readonly unanswered = new Map<unknown, Stream>();
	private readonly lingering = new LRUCache<Readable, true>({
		max: MOST_LINGERING,
		dispose: (_, body) => body.destroy(),
	});

	get hasSession(): boolean {
		return 'mcp-session-id' in this.headers;
	}

	protected async deliver(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		if (isRequest(message)) return await this.ask(message, options);
		const { method, params } = 'method' in message ? message : { method: '', params: undefined };
		try {
			const headers = { ...this.headers, accept: ACCEPT };
			const reply = await this.post(message, { url: this.url, headers });
			if ('jsonrpc' in reply) return;
			if (isEventStream(reply)) this.linger(reply.body.on('error', () => {}).resume());
			else await this.readText(reply);
			if (method === 'notifications/initialized') void this.listenForNotifications();
		} finally {
			// A server never answers a cancelled request, so its stream would stay open.
			if (method === 'notifications/cancelled') this.abandon(params?.requestId);
		}
	}

	protected override async endSession(): Promise<void> {
		if (!this.hasSession) return;
		const { body } = await this.request({ url: this.url, method: 'DELETE', headers: this.headers });
		await body.dump();
	}

	private async ask(message: JSONRPCRequest, options?: TransportSendOptions): Promise<void> {
		const { id, method } = message;
		if (method === 'tools/call' && this.notificationStream === 'lost') {
			this.notificationStream = undefined;
			void this.listenForNotifications();
		}
		const stream: Stream = { id, callId: options?.relatedRequestId, stop: new AbortController() };
		const { signal } = stream.stop;
		this.unanswered.set(id, stream);
		options?.requestSignal?.addEventListener('abort', () => this.abandon(id), { once: true });
		if (method === 'initialize') delete this.headers['mcp-session-id'];
		const mirrored = mirroredHeaders(message);
		const headers = { ...options?.headers, ...this.headers, ...mirrored, accept: ACCEPT };
		try {
			const reply = await this.post(message, { url: this.url, headers, signal });
			if ('jsonrpc' in reply) return this.receive(reply, stream);
			const [session] = method === 'initialize' ? [reply.headers['mcp-session-id']].flat() : [];
			if (session) this.headers['mcp-session-id'] = session;

			if (NO_BODY_STATUSES.includes(reply.statusCode)) return await reply.body.dump();
			if (isEventStream(reply))
				return void this.awaitReply(reply, stream, options?.onRequestStreamEnd);
			const text = await this.readText(reply);
			const messages = readMessages(text);
			if (messages.length === 0) throw foreignAnswerFault(this.url, text, this.settings);
			for (const one of messages) this.receive(one, stream);
		} catch (error) {
			this.unanswered.delete(id);
			throw error;
		}
	}

	/** Reads a streamed reply, resumes it as often as it is cut, and fails it when that cannot be. */
	private async awaitReply(reply: HttpReply, stream: Stream, onCut?: () => void): Promise<void> {
		const isWanted = (): boolean => this.unanswered.has(stream.id) && !this.failure;
		let fault = await this.read(reply, stream);
		let failures = 0;
		while (isWanted() && !fault && stream.lastEventId && failures < MOST_FAILED_RESUMPTIONS) {
			await this.pause(stream.retryMs ?? backOffMs(failures, REOPEN));
			if (!isWanted()) return;
			const resumed = await this.open(stream);
			if (resumed instanceof Fault) failures++;
			else [fault, failures] = [await this.read(resumed, stream), 0];
		}
		if (!isWanted()) return;
		this.abandon(stream.id);
		if (onCut) return onCut();
		// The SDK hands an error's data to the caller untouched, so the Fault travels there.
		const data = fault ?? cutOffFault(this.url);
		const error = { code: INTERNAL_ERROR, message: data.message, data };
		this.onmessage?.({ jsonrpc: '2.0', id: stream.id, error });
	}

	/** Opens the optional GET stream for notifications, and reopens it until that fails several times in a row. */
	private async listenForNotifications(): Promise<void> {
		const stream: Stream = { stop: new AbortController() };
		for (let reopenings = 0, failures = 0; !this.failure; reopenings++) {
			const reply = await this.open(stream);
			if (reply instanceof Fault) {
				const { code, status = 0 } = reply;
				const isFinal = code === 'not-mcp' || (status >= 400 && status < 500 && status !== 429);
				if (status === 405 || (isFinal && !this.notificationStream)) return this.report('refused');
				if (status === 404 || ++failures > MOST_FAILED_OPENINGS) break;
			} else {
				failures = 0;
				this.report('open');
				const openedAt = Date.now();
				if (await this.read(reply, stream)) break;
				if (Date.now() - openedAt > HEALTHY_STREAM_MS) reopenings = 0;
			}
			await this.pause(Math.max(stream.retryMs ?? 0, backOffMs(reopenings, LONGEST_GAP)));
		}
		this.report('lost');
	}

	private report(state: NotificationStream): void {
		if (this.failure) return;
		this.notificationStream = state;
		this.onnotificationstream?.(state);
	}

	private async pause(ms: number): Promise<void> {
		await sleep(Math.min(ms, REOPEN.longestMs), undefined, { ref: false });
	}

	private async open({ lastEventId, stop: { signal } }: Stream): Promise<HttpReply | Fault> {
		const resumption = lastEventId && { 'last-event-id': lastEventId };
		const headers = { ...this.headers, ...resumption, accept: 'text/event-stream' };
		try {
			const reply = await this.request({ url: this.url, method: 'GET', headers, signal });
			if (isEventStream(reply)) return reply;
			await reply.body.dump();
			return new Fault('not-mcp', 'The server opened no event stream.');
		} catch (error) {
			return error instanceof Fault ? error : cutOffFault(this.url);
		}
	}

	private async read({ body }: HttpReply, stream: Stream): Promise<Fault | undefined> {
		stream.body = body;
		return await readEvents(
			body,
			({ event = 'message', id, data }) => {
				if (id) stream.lastEventId = id;
				// An SSE server that ignores the method opens its stream on a POST, and never answers on it.
				if (event === 'endpoint' && stream.id !== undefined) {
					const reason = `${this.url.origin} answered as a Server-Sent Events server. Choose that connection type.`;
					throw new Fault('not-mcp', reason);
				}
				if (event === 'message') readMessages(data).forEach((one) => this.receive(one, stream));
			},
			(ms) => (stream.retryMs = ms),
		);
	}

	private receive(message: JSONRPCMessage, on: Stream): void {
		if (isRequest(message)) {
			const params = { ...message.params, [ASKED_DURING]: on.callId };
			return this.onmessage?.({ ...message, params });
		}
		if ('method' in message) return this.onmessage?.(message);
		// An error without an id is about the request that it came in answer to.
		const id = message.id ?? on.id;
		if (id === undefined) return;
		const body = this.unanswered.get(id)?.body;
		this.unanswered.delete(id);
		if (body) this.linger(body);
		this.onmessage?.({ ...message, id });
	}

	private linger(body: Readable): void {
		if (body.destroyed) return;
		const timer = setTimeout(() => body.destroy(), LINGER_MS).unref();
		this.lingering.set(body, true);
		body.once('close', () => {
			clearTimeout(timer);
			this.lingering.delete(body);
		});
	}

	private abandon(id: unknown): void {
		this.unanswered.get(id)?.stop.abort();
		this.unanswered.delete(id);
	}
}
