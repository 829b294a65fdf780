import type { Dispatcher } from 'undici';
import type { ServerSettings } from '../../settings/settings';
import { Fault } from '../../fault';
import { isObject, parseJson } from '../../json';
import { legacyStreamFault, opensLegacyStream, readAnswer, refusesSession } from './httpAnswers';
import { limitEvents, peek, readExcerpt, readWhole } from './httpBody';
import type { HttpRequest } from './httpClient';
import { networkFault, statusFault, webPageFault } from './httpFaults';
import { repairReply } from '../readMessage';

const LONE_EVENT = /^(?:event: message\r?\n)?data: ([^\r\n]*)\r?\n\r?\n$/;
const utf8 = new TextDecoder();

function headersOf(reply: Dispatcher.ResponseData): Headers {
	const headers = new Headers();
	for (const name of ['content-type', 'mcp-session-id', 'www-authenticate', 'retry-after', 'date']) {
		const value = reply.headers[name];
		if (value !== undefined) headers.set(name, [value].flat().join(', '));
	}
	return headers;
}

/** The SDK reads such a reply whole. A real body would cost a web stream and two more copies. */
function responseOfText(body: string, init: ResponseInit, read: () => unknown): Response {
	return Object.assign(new Response(null, init), {
		text: async (): Promise<string> => body,
		json: async (): Promise<unknown> => read(),
	});
}

/** Most streams hold just the reply, and the SDK's stream parser costs more to set up than the call. */
async function loneReply(
	request: HttpRequest,
	{ body }: Dispatcher.ResponseData,
	headers: Headers,
): Promise<Response | undefined> {
	const start = (await peek(body))?.toString() ?? '';
	if (opensLegacyStream(start)) {
		body.on('error', () => {}).destroy();
		throw legacyStreamFault(request);
	}
	const [, text] = LONE_EVENT.exec(start) ?? [];
	const message = text === undefined ? undefined : parseJson(text);
	if (!isObject(message) || !isObject(message.result)) return undefined;
	body.on('error', () => {}).resume();
	headers.set('content-type', 'application/json');
	return responseOfText(text, { headers }, () => repairReply(message));
}

async function refusal(
	request: HttpRequest,
	reply: Dispatcher.ResponseData,
	settings: ServerSettings,
): Promise<Response> {
	const status = reply.statusCode;
	const body = await readExcerpt(reply.body);
	const response = new Response(status === 304 ? null : body, {
		status,
		headers: headersOf(reply),
	});
	// A 2026-07-28 server sends JSON-RPC errors with status 400, and the SDK reads those.
	if (status === 400 && request.headers.has('mcp-method')) return response;
	const fault = statusFault(response, body, settings);
	if (request.method !== 'POST' || !refusesSession(request, status, body)) throw fault;
	throw new Fault('session-expired', fault.message, status);
}

/** What the SDK expects of fetch, with sizes limited and each refusal turned into a Fault. */
export async function toResponse(
	request: HttpRequest,
	reply: Dispatcher.ResponseData,
	settings: ServerSettings,
	onOverflow: () => void,
): Promise<Response> {
	const status = reply.statusCode;
	if (status >= 300) return await refusal(request, reply, settings);
	const headers = headersOf(reply);
	const type = headers.get('content-type')?.toLowerCase() ?? '';
	if (status === 202 || status === 204 || status === 205 || request.method === 'DELETE') {
		await reply.body.dump();
		return new Response(null, { status: 202, headers });
	}
	if (type.startsWith('text/event-stream')) {
		const lone = request.method === 'POST' ? await loneReply(request, reply, headers) : undefined;
		return lone ?? new Response(limitEvents(reply.body, onOverflow), { status, headers });
	}
	try {
		const body = utf8.decode(await readWhole(reply.body));
		const start = body.slice(0, 64 * 1024);
		if (/^\s*</.test(start)) throw webPageFault(request.url, start, settings);
		return responseOfText(body, { status, headers }, () => readAnswer(request, body, settings));
	} catch (error) {
		throw networkFault(error, request.url);
	}
}
