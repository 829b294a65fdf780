// From 2026-07-28 on, a request repeats parts of its body in headers, for the proxies on its way: its
// revision, method and name, and each argument that the tool's schema marks with `x-mcp-header`.
import { type JSONRPCRequest, PROTOCOL_VERSION_META_KEY } from '@modelcontextprotocol/client';
import {
	type JsonObject,
	isObject,
	objectsIn,
	shorten,
	textOrNothing,
	valueAt,
} from '../../../util';

const PLAIN_VALUE = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/;
const MARK = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES = ['string', 'integer', 'boolean'];
/** Their values are data, in which the mark means nothing. */
const LITERALS = ['default', 'const', 'enum', 'examples', 'example'];
const SCHEMAS_BY_NAME = ['$defs', 'definitions', 'patternProperties', 'dependentSchemas'];

/** What a header cannot hold as it is goes in base64. */
function encodeHeaderValue(value: string): string {
	return PLAIN_VALUE.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

/** From 2026-07-28 on, each request names its revision. */
export function revisionOf({ params }: JSONRPCRequest): string | undefined {
	return textOrNothing(valueAt(params, '_meta', PROTOCOL_VERSION_META_KEY));
}

export function mirroredHeaders(request: JSONRPCRequest): Record<string, string> {
	const revision = revisionOf(request);
	if (revision === undefined) return {};
	const { method, params } = request;
	const name = textOrNothing(params?.name ?? params?.uri ?? params?.taskId);
	return {
		'mcp-protocol-version': revision,
		'mcp-method': method,
		...(name !== undefined && { 'mcp-name': encodeHeaderValue(name) }),
	};
}

/** By a header's name, the path of the argument that it repeats. */
export type ParamHeaders = Map<string, string[]>;

/** Each schema that bears the mark. It is plain where nothing but `properties` leads to it. */
function* marksIn(
	schema: JsonObject,
	path: string[] = [],
	isPlain = true,
): Generator<{ schema: JsonObject; path: string[]; isPlain: boolean }> {
	for (const [keyword, value] of Object.entries(schema)) {
		if (keyword === MARK) yield { schema, path, isPlain };
		else if (keyword === 'properties' && isObject(value)) {
			for (const [name, member] of Object.entries(value))
				if (isObject(member)) yield* marksIn(member, [...path, name], isPlain);
		} else if (typeof value === 'object' && !LITERALS.includes(keyword)) {
			const inner = SCHEMAS_BY_NAME.includes(keyword) ? Object.values(value ?? {}) : [value].flat();
			for (const part of objectsIn(inner)) yield* marksIn(part, path, false);
		}
	}
}

/** Text says why the tool may not be called. */
export function paramHeadersOf({ inputSchema }: JsonObject): ParamHeaders | string {
	const mirrored: ParamHeaders = new Map();
	const taken = new Set<string>();
	for (const { schema, path, isPlain } of isObject(inputSchema) ? marksIn(inputSchema) : []) {
		const header = schema[MARK];
		const refuse = (flaw: string): string =>
			`The server describes it wrongly: its ${MARK} ${shorten(`${JSON.stringify(header)} at "${path.join('.')}"`, 200)} ${flaw}. Report this to the server's maker.`;
		if (!isPlain || path.length === 0) return refuse('is not on a plain parameter');
		if (typeof header !== 'string' || !HEADER_NAME.test(header))
			return refuse('is not a valid header name');
		if (!HEADER_TYPES.includes(String(schema.type)))
			return refuse('is on a parameter that is not text, a whole number or true/false');
		if (taken.has(header.toLowerCase())) return refuse('names a header twice');
		taken.add(header.toLowerCase());
		mirrored.set(`Mcp-Param-${header}`, path);
	}
	return mirrored;
}

export function headersFor(mirrored: ParamHeaders, args: JsonObject): Record<string, string> {
	const headers: Record<string, string> = {};
	for (const [header, path] of mirrored) {
		const value = valueAt(args, ...path) ?? null;
		if (value !== null && !isObject(value) && !Array.isArray(value) && typeof value !== 'function')
			headers[header] = encodeHeaderValue(String(value));
	}
	return headers;
}
