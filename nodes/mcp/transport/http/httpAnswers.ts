import type { ServerSettings } from '../../settings/settings';
import { Fault } from '../../fault';
import { isObject, parseJson } from '../../json';
import type { HttpRequest } from './httpClient';
import { foreignAnswerFault } from './httpFaults';
import { repairReply } from '../readMessage';

const SESSION_IS_GONE =
	/session[ _-]?id|(?:valid|unknown|expired|missing|no|such|active) (?:mcp )?session|session\b.{0,60}\b(?:not found|not exist|expired|invalid|terminated)/i;

function idOf(text = ''): unknown {
	const message = parseJson(text);
	return isObject(message) ? message.id : undefined;
}

/**
 * The protocol says 404. Servers built on the SDK's first examples say 400 and name the session.
 * Some give a tool's own failure such a status too, and that call must not be sent again.
 */
export function refusesSession(request: HttpRequest, status: number, body: string): boolean {
	const hasSession =
		request.headers.has('mcp-session-id') || /[?&]session_?id=/i.test(request.url.search);
	if (!hasSession || (status !== 400 && status !== 404)) return false;
	const answersRequest = (idOf(body) ?? null) === idOf(request.body);
	return SESSION_IS_GONE.test(body) || (status === 404 && !answersRequest);
}

/** An SSE server that ignores the method opens its stream on a POST, and never answers on it. */
export function opensLegacyStream(start: string): boolean {
	return /^event: ?endpoint\r?$/m.test(start.slice(0, 4096));
}

export function legacyStreamFault({ url }: HttpRequest): Fault {
	return new Fault(
		'not-mcp',
		`${url.origin} answered as a Server-Sent Events server. Choose that connection type.`,
	);
}

/** The reply in a JSON body. An error without an id would leave its request waiting. */
export function readAnswer(request: HttpRequest, body: string, settings: ServerSettings): unknown {
	const value = parseJson(body);
	if (Array.isArray(value)) return value;
	if (!isObject(value) || !('jsonrpc' in value)) {
		throw foreignAnswerFault(request.url, body, settings);
	}
	return repairReply({ ...value, id: value.id ?? (value.error ? idOf(request.body) : undefined) });
}
