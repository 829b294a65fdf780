import {
	INTERNAL_ERROR,
	type JSONRPCMessage,
	parseJSONRPCMessage,
} from '@modelcontextprotocol/client';
import { Fault } from '../fault';
import { type JsonObject, isObject, parseJson } from '../json';

const MESSAGE_START = /\{\s?"(?:jsonrpc|result|error|id)"/;

function withoutNulls(members: JsonObject): JsonObject {
	return Object.fromEntries(
		Object.entries(members).filter(([, value]) => (value ?? null) !== null),
	);
}

function readError(error: unknown): JsonObject {
	const { code, message, data }: JsonObject = isObject(error) ? error : { message: error };
	return {
		code: Number.isInteger(code) ? code : INTERNAL_ERROR,
		message: typeof message === 'string' ? message : 'It gave no reason.',
		data: data ?? undefined,
	};
}

/** A reply that the SDK would drop leaves its caller waiting, so each becomes a result or an error. */
function readOutcome({ result, error }: JsonObject): JsonObject {
	if (error) return { error: readError(error) };
	if (result === null) return { result: {} };
	if (isObject(result)) {
		const { _meta, ...rest } = result;
		return { result: isObject(_meta) ? result : rest };
	}
	const reason =
		"The server's answer does not follow the MCP protocol: its result is not an object.";
	return { error: { code: INTERNAL_ERROR, message: reason, data: new Fault('not-mcp', reason) } };
}

function isReply(value: unknown): value is JsonObject {
	return isObject(value) && 'jsonrpc' in value && ('result' in value || 'error' in value);
}

/** A reply in the one form that the SDK accepts. Any other value stays as it is. */
export function repairReply(value: unknown): unknown {
	if (!isReply(value)) return value;
	return withoutNulls({ jsonrpc: value.jsonrpc, id: value.id, ...readOutcome(value) });
}

/** The message on a line of a program's output, where banners and logs also end up. */
export function readMessage(line: string): JSONRPCMessage | undefined {
	if (!line.includes('"jsonrpc"')) return undefined;
	const whole = parseJson(line.trimStart());
	const value = whole ?? parseJson(line.slice(line.search(MESSAGE_START)));
	try {
		if (isReply(value)) return parseJSONRPCMessage(repairReply(value));
		// After other text, a request is the server's log of what it was sent.
		if (!isObject(whole)) return undefined;
		const { jsonrpc, id, method, params } = whole;
		return parseJSONRPCMessage(withoutNulls({ jsonrpc, id, method, params }));
	} catch {
		return undefined;
	}
}
