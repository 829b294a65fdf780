// What Streamable HTTP and HTTP+SSE share: how a message is posted, and what an HTTP error means.
// A `tools/call` is sent again only where it is shown that the server never began it. HTTP 400,
// 401 and 404 leave that open, so a second, harmless request tests it.
import {
	type JSONRPCMessage,
	type JSONRPCRequest,
	METHOD_NOT_FOUND,
	type TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { RemoteAddress } from '../../../settings';
import { type Effect, Fault, parseJson, valueAt, waitAtMost } from '../../../util';
import type { ServerSettings } from '../../settings';
import { readMessages } from '../readMessage';
import { Transport } from '../transport';
import { toWire } from '../wireForm';
import { readExcerpt, readWhole } from './httpBody';
import { HttpClient, type HttpReply, type HttpRequest } from './httpClient';
import { type Refusal, networkFault, sessionFault, statusFault, webPageFault } from './httpFaults';
import { mirroredHeaders, revisionOf } from './mcpHeaders';

const CLOSE_WAIT_MS = 2000;
const PROBE_MS = 5000;
const SESSION_STATUSES = [400, 404];
const MOST_RENEWALS = 2;

/**
 * What came of a harmless request, sent with the same session and token as a refused one.
 * - `admitted`: so the refusal was about that request alone, which may have been carried out.
 * - `same`: the server turns everything away in this manner, before it does any work.
 * - `other`: the session or token has ended, but perhaps only after the work was done.
 */
type Finding = 'admitted' | 'same' | 'other' | 'nothing';

export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
	return 'method' in message && 'id' in message;
}

async function readRefusal(reply: HttpReply): Promise<Refusal> {
	const headers = new Headers();
	for (const name of ['www-authenticate', 'retry-after', 'date']) {
		const value = reply.headers[name];
		if (value !== undefined) headers.set(name, [value].flat().join(', '));
	}
	const body = await readExcerpt(reply.body);
	const json = parseJson(body);
	const [id, code] = [valueAt(json, 'id'), valueAt(json, 'error', 'code')];
	return { status: reply.statusCode, headers, body, json, id, code };
}

/** All of a refusal but what differs from request to request: the method, ids and times. */
function formOf({ status, body, id, code }: Refusal, sent: JSONRPCRequest): string {
	const wording = body
		.replaceAll(sent.method, '')
		.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '0' : word));
	return JSON.stringify([status, id === sent.id, code, wording]);
}

/** The protocol's own sign that the token was turned down before the request was read. */
function rejectsToken({ headers, id }: Refusal, message: JSONRPCRequest): boolean {
	return id !== message.id && /error="?invalid_token/.test(headers.get('www-authenticate') ?? '');
}

export abstract class RemoteTransport extends Transport {
	protected readonly url: URL;
	protected readonly client: HttpClient;
	/** Sent with every request. */
	protected readonly headers: Record<string, string> = {};
	/** Whether the server has accepted a message, so that the URL is right. */
	protected hasWorked = false;
	private sessionLoss?: Fault;
	private readonly unsentNotifications = new Set<Promise<void>>();
	/** Far from the ids that the SDK counts up, and a number like them, so that refusals compare. */
	private probeId = 2 ** 30;

	constructor(
		protected readonly address: RemoteAddress,
		protected readonly settings: ServerSettings,
	) {
		super();
		this.client = new HttpClient(address, settings);
		// The client sends these as a header, and no message may quote them.
		this.url = Object.assign(new URL(address.url), { username: '', password: '' });
	}

	async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
		if (this.failure) throw this.failure;
		if (this.sessionLoss && isRequest(message)) throw this.sessionLoss;
		const sending = this.deliver(message, options);
		if ('id' in message) return await sending;
		this.unsentNotifications.add(sending);
		await sending.finally(() => this.unsentNotifications.delete(sending));
	}

	override setProtocolVersion(version: string): void {
		this.headers['mcp-protocol-version'] = version;
	}

	protected abstract deliver(...args: Parameters<Transport['send']>): Promise<void>;

	protected async endSession(): Promise<void> {}

	/** For GET, DELETE and messages that await no JSON-RPC reply. It rejects with a Fault unless the server accepts it. */
	protected async request(request: HttpRequest, renewals = MOST_RENEWALS): Promise<HttpReply> {
		const token = await this.settings.token?.current();
		const reply = await this.client.send({ ...request, token });
		if (reply.statusCode < 300) return reply;
		const refusal = await readRefusal(reply);
		if (refusal.status === 401 && token !== undefined && renewals > 0)
			return await this.request(request, await this.renew(token, renewals));
		const fault = statusFault(refusal, this.settings, this.hasWorked);
		throw refusal.status === 404 && this.hasSession ? sessionFault(fault) : fault;
	}

	/** Gives the server's acceptance, or the JSON-RPC error that it sent with an HTTP status. */
	protected async post(
		message: JSONRPCMessage,
		target: Pick<HttpRequest, 'url' | 'headers' | 'signal'>,
		renewals = MOST_RENEWALS,
	): Promise<HttpReply | JSONRPCMessage> {
		const { url, signal } = target;
		const headers = Object.assign({}, target.headers, { 'content-type': 'application/json' });
		const body = toWire(message);
		if (!isRequest(message))
			return await this.request({ url, method: 'POST', headers, body, signal });

		const isCall = message.method === 'tools/call';
		const token = await this.settings.token?.current();
		const request = { url, method: 'POST', headers, body, signal, isCall, token };
		const reply = await this.client.send(request);
		if (reply.statusCode < 300) {
			this.hasWorked = true;
			return reply;
		}
		const refusal = await readRefusal(reply);
		const fault = statusFault(refusal, this.settings, this.hasWorked);
		const after = (effect: Effect): Fault =>
			isCall ? fault.reworded(fault.message, { effect }) : fault;
		const ask = this.probe.bind(this, request, message, refusal);
		if (reply.mayHaveRun) throw after('unknown');

		if (refusal.status === 401) {
			const finding = isCall && !rejectsToken(refusal, message) ? await ask('tools/list') : 'same';
			const mayRenew = token !== undefined && renewals > 0;
			if (finding === 'same') {
				if (!mayRenew) throw fault;
				return await this.post(message, target, await this.renew(token, renewals));
			}
			// A token that lists tools may still be too old to call one, so the next call gets a new one.
			if (mayRenew) await this.renew(token, renewals).catch(() => {});
			throw after('unknown');
		}
		if (!SESSION_STATUSES.includes(refusal.status)) throw fault;
		const error = this.rpcErrorIn(refusal, message);
		if (error) return error;
		if (!this.hasSession) throw fault;

		let finding = await ask('ping');
		// Some servers refuse any ping. All that have tools list them.
		if (isCall && finding !== 'admitted') finding = await ask('tools/list');
		if (finding === 'admitted') throw fault;
		if (finding === 'nothing') throw after('unknown');
		this.sessionLoss = sessionFault(fault);
		throw isCall && finding === 'other' ? after('unknown') : this.sessionLoss;
	}

	/** A body that is no event stream, whatever type it claims. */
	protected async readText({ body }: HttpReply): Promise<string> {
		const text = await readWhole(body).catch((error: unknown) => {
			throw networkFault(error, this.url);
		});
		if (/^\s*</.test(text)) throw webPageFault(this.url, text.slice(0, 64 * 1024), this.settings);
		return text;
	}

	/** Gives the renewals that the request has left: none, unless it only took over another execution's token. */
	private async renew(rejected: string, renewals: number): Promise<number> {
		const outcome = await this.settings.token?.renew(rejected);
		return outcome === 'taken' ? renewals - 1 : 0;
	}

	/** Sends `method` with the session and token of a refused request, and compares the answers. */
	private async probe(
		request: HttpRequest,
		message: JSONRPCRequest,
		refusal: Refusal,
		method: 'ping' | 'tools/list',
	): Promise<Finding> {
		const params = { _meta: { ...message.params?._meta, progressToken: undefined } };
		const harmless: JSONRPCRequest = { jsonrpc: '2.0', id: this.probeId++, method, params };
		const kept = Object.entries(request.headers).filter(
			([name]) => !/^mcp-(name|param-)/i.test(name),
		);
		const headers = { ...Object.fromEntries(kept), ...mirroredHeaders(harmless) };
		const [body, signal] = [JSON.stringify(harmless), AbortSignal.timeout(PROBE_MS)];
		const sending = this.client.send({ ...request, headers, body, signal, isCall: false });
		const reply = await sending.catch(() => undefined);
		if (!reply) return 'nothing';
		if (reply.statusCode < 300) {
			void reply.body.dump().catch(() => {});
			return 'admitted';
		}
		const answer = await readRefusal(reply);
		if (answer.code === METHOD_NOT_FOUND) return 'admitted';
		const statuses = refusal.status === 401 ? [401] : SESSION_STATUSES;
		if (!statuses.includes(answer.status)) return 'nothing';
		return formOf(answer, harmless) === formOf(refusal, message) ? 'same' : 'other';
	}

	/** 2026-07-28 gives some JSON-RPC errors a status. An older server's count only for an unknown method. */
	private rpcErrorIn(refusal: Refusal, message: JSONRPCRequest): JSONRPCMessage | undefined {
		const { status, body, id, code } = refusal;
		const isModern = revisionOf(message) !== undefined;
		const isOwn = id === message.id;
		const isRpc =
			code === METHOD_NOT_FOUND
				? this.hasWorked || (isModern && isOwn)
				: isModern && status === 400 && (isOwn || message.method === 'server/discover');
		const [error] = isRpc && (isOwn || !this.hasSession) ? readMessages(body) : [];
		return error && 'error' in error ? { ...error, id: message.id } : undefined;
	}

	protected async release(): Promise<void> {
		// Cancellations that are on their way must arrive before the session ends.
		await waitAtMost(CLOSE_WAIT_MS, Promise.allSettled(this.unsentNotifications));
		await waitAtMost(CLOSE_WAIT_MS, this.endSession());
		await this.client.close();
	}
}
