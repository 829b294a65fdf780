// Did a request that got an HTTP error run? 400, 401 and 404 leave that open, so a second request tests it.
import { type JSONRPCRequest, METHOD_NOT_FOUND } from '@modelcontextprotocol/client';
import { parseJson, valueAt } from '../../../util';
import { readExcerpt } from './httpBody';
import type { HttpClient, HttpReply, HttpRequest } from './httpClient';
import { mirroredHeaders } from './mcpHeaders';

const PROBE_MS = 5000;
export const SESSION_STATUSES = [400, 404];

/** An answer with a status of 300 or more. */
export interface Refusal {
	status: number;
	headers: Headers;
	body: string;
	/** The id and the error code in the body, where it is JSON-RPC. */
	id: unknown;
	code: unknown;
}

/**
 * What came of a harmless request, sent with the same session and token as a refused one.
 * - `admitted`: so the refusal was about that request alone, which may have been carried out.
 * - `same`: the server turns everything away in this manner, before it does any work.
 * - `other`: the session or token has ended, but perhaps only after the work was done.
 */
export type Finding = 'admitted' | 'same' | 'other' | 'nothing';

export async function readRefusal(reply: HttpReply): Promise<Refusal> {
	const headers = new Headers();
	for (const name of ['www-authenticate', 'retry-after', 'date']) {
		const value = reply.headers[name];
		if (value !== undefined) headers.set(name, [value].flat().join(', '));
	}
	const body = await readExcerpt(reply.body);
	const json = parseJson(body);
	const [id, code] = [valueAt(json, 'id'), valueAt(json, 'error', 'code')];
	return { status: reply.statusCode, headers, body, id, code };
}

/** All of a refusal but what differs from request to request: the method, ids and times. */
function formOf({ status, body, id, code }: Refusal, sent: JSONRPCRequest): string {
	const wording = body
		.replaceAll(sent.method, '')
		.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '0' : word));
	return JSON.stringify([status, id === sent.id, code, wording]);
}

/** Sends `method` with the session and token of a refused request, and compares the answers. */
export async function probe(
	client: HttpClient,
	id: number,
	method: 'ping' | 'tools/list',
	refused: { request: HttpRequest; message: JSONRPCRequest; refusal: Refusal },
): Promise<Finding> {
	const { request, message, refusal } = refused;
	const params = { _meta: { ...message.params?._meta, progressToken: undefined } };
	const harmless: JSONRPCRequest = { jsonrpc: '2.0', id, method, params };
	const kept = Object.entries(request.headers).filter(
		([name]) => !/^mcp-(name|param-)/i.test(name),
	);
	let answer: Refusal;
	try {
		const reply = await client.send({
			...request,
			headers: { ...Object.fromEntries(kept), ...mirroredHeaders(harmless) },
			body: JSON.stringify(harmless),
			signal: AbortSignal.timeout(PROBE_MS),
			isCall: false,
		});
		if (reply.statusCode < 300) {
			void reply.body.dump().catch(() => {});
			return 'admitted';
		}
		answer = await readRefusal(reply);
	} catch {
		return 'nothing';
	}
	if (answer.code === METHOD_NOT_FOUND) return 'admitted';
	const statuses = refusal.status === 401 ? [401] : SESSION_STATUSES;
	if (!statuses.includes(answer.status)) return 'nothing';
	return formOf(answer, harmless) === formOf(refusal, message) ? 'same' : 'other';
}
