// Text from a server to JSON-RPC messages. The SDK drops a reply that bends the schema, which would
// leave its caller waiting, so each reply is rewritten as a valid result or error.
import {
	INTERNAL_ERROR,
	type JSONRPCMessage,
	isJSONRPCResultResponse,
	parseJSONRPCMessage,
} from '@modelcontextprotocol/client';
import { Fault, type JsonObject, isObject, parseJson, screenJson } from '../../util';
import { fromWire } from './wireForm';

const MESSAGE_START = /\{\s?"(?:jsonrpc|result|error|id)"/;
const BARE_ERROR = /^\s*\{\s?"id":\s?null,\s?"error":\s?\{/;
/** Results with one of these hold schemas, in which a long number is a bound and no ID. */
const DESCRIPTIONS = ['tools', 'inputRequests', 'capabilities'];

function readError(error: unknown): JsonObject {
	const { code, message, data }: JsonObject = isObject(error) ? error : { message: error };
	return {
		code: Number.isInteger(code) ? code : INTERNAL_ERROR,
		message: typeof message === 'string' ? message : 'It gave no reason.',
		data: data ?? undefined,
	};
}

function readOutcome({ result, error }: JsonObject): JsonObject {
	if (error) return { error: readError(error) };
	if (result === null) return { result: {} };
	if (isObject(result)) {
		if (!('_meta' in result)) return { result };
		const { _meta, ...rest } = result;
		return { result: isObject(_meta) ? result : rest };
	}
	const reason =
		"The server's answer does not follow the MCP protocol: its result is not an object.";
	return { error: { code: INTERNAL_ERROR, message: reason, data: new Fault('not-mcp', reason) } };
}

function isReply(value: unknown): value is JsonObject {
	if (!isObject(value)) return false;
	if ('jsonrpc' in value) return 'result' in value || 'error' in value;
	// A server that could not read a request may leave the version out too.
	return value.id === null && isObject(value.error) && Number(value.error.code) < 0;
}

function holdsData(value: unknown): boolean {
	if (!isReply(value)) return false;
	const { result } = value;
	if (!isObject(result) || 'content' in result || 'structuredContent' in result) return true;
	return !DESCRIPTIONS.some((key) => key in result);
}

function asList(value: unknown): unknown[] {
	return Array.isArray(value) ? value : [value];
}

/** The values that the text spells. In a reply's data, a long whole number is its digits as text. */
function parseValues(text: string): unknown[] {
	const screened = screenJson(text);
	const values = asList(fromWire(screened));
	if (screened.length === text.length || values.every(holdsData)) return values;
	return asList(parseJson(text)).map((plain, at) => (holdsData(plain) ? values[at] : plain));
}

/** The message in the one form that the SDK accepts. */
function toMessage(value: unknown): JSONRPCMessage | undefined {
	if (!isObject(value)) return undefined;
	const { jsonrpc, id, method, params, result } = value;
	const isUsual = jsonrpc === '2.0' && !value.error && isObject(result) && !('_meta' in result);
	if (isUsual && typeof id === 'number' && Number.isSafeInteger(id)) return { jsonrpc, id, result };
	const members = isReply(value)
		? { jsonrpc: jsonrpc ?? '2.0', id, ...readOutcome(value) }
		: { jsonrpc, id, method, params };
	// The SDK's parser would first try a result as a request and as a notification, which is slow.
	if ('result' in members && isJSONRPCResultResponse(members)) return members;
	try {
		const given = Object.entries(members).filter(([, member]) => (member ?? null) !== null);
		return parseJSONRPCMessage(Object.fromEntries(given));
	} catch {
		return undefined;
	}
}

/** The messages in a body or an event. Throws a Fault where they hold too many values. */
export function readMessages(text: string): JSONRPCMessage[] {
	return text === '' ? [] : parseValues(text).flatMap((value) => toMessage(value) ?? []);
}

/** The same for a line of a program's output, where banners and logs also end up. */
export function readMessage(line: string): JSONRPCMessage | undefined {
	if (!line.includes('"jsonrpc"') && !BARE_ERROR.test(line)) return undefined;
	const [whole] = parseValues(line.trimStart());
	if (whole !== undefined) return toMessage(whole);
	// After other text, a request is the server's log of what it was sent.
	const [value] = parseValues(line.slice(line.search(MESSAGE_START)));
	return isReply(value) ? toMessage(value) : undefined;
}
