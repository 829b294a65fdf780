// From 2026-07-28 on, a request repeats parts of its body in headers, for the proxies on its way: its
// revision, method and name, and each argument that the tool's schema marks with `x-mcp-header`.
import type { JSONRPCRequest } from '@modelcontextprotocol/client';
import {
	type JsonObject,
	isObject,
	objectsIn,
	shorten,
	textOrNothing,
	valueAt,
} from '../../../util';

const REVISION_FIELD = 'io.modelcontextprotocol/protocolVersion';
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
	return textOrNothing(valueAt(params, '_meta', REVISION_FIELD));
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

interface Mark {
	path: string[];
	header: unknown;
	type: unknown;
	/** Whether nothing but `properties` leads to it. */
	isPlain: boolean;
}

/** By a header's name, the path of the argument that it repeats. Text says why the tool may not be called. */
export type ParamHeaders = Map<string, string[]> | string;

function marksIn(schema: JsonObject, path: string[], isPlain: boolean): Mark[] {
	return Object.entries(schema).flatMap(([keyword, value]): Mark[] => {
		if (keyword === MARK) return [{ path, header: value, type: schema.type, isPlain }];
		if (keyword === 'properties' && isObject(value)) {
			return Object.entries(value).flatMap(([name, member]) =>
				isObject(member) ? marksIn(member, [...path, name], isPlain) : [],
			);
		}
		if (typeof value !== 'object' || LITERALS.includes(keyword)) return [];
		const inner = SCHEMAS_BY_NAME.includes(keyword) ? Object.values(value ?? {}) : [value].flat();
		return objectsIn(inner).flatMap((part) => marksIn(part, path, false));
	});
}

function flawOf({ path, header, type, isPlain }: Mark, taken: Set<string>): string | undefined {
	if (!isPlain || path.length === 0) return 'is not on a plain parameter';
	if (typeof header !== 'string' || !HEADER_NAME.test(header)) return 'is not a valid header name';
	if (!HEADER_TYPES.includes(String(type)))
		return 'is on a parameter that is not text, a whole number or true/false';
	return taken.has(header.toLowerCase()) ? 'names a header twice' : undefined;
}

export function paramHeadersOf({ inputSchema }: JsonObject): ParamHeaders {
	const mirrored = new Map<string, string[]>();
	const taken = new Set<string>();
	for (const mark of isObject(inputSchema) ? marksIn(inputSchema, [], true) : []) {
		const flaw = flawOf(mark, taken);
		if (flaw) {
			const which = shorten(`${JSON.stringify(mark.header)} at "${mark.path.join('.')}"`, 200);
			return `The server describes it wrongly: its ${MARK} ${which} ${flaw}. Report this to the server's maker.`;
		}
		taken.add(String(mark.header).toLowerCase());
		mirrored.set(`Mcp-Param-${String(mark.header)}`, mark.path);
	}
	return mirrored;
}

export function headersFor(
	mirrored: Map<string, string[]>,
	args: JsonObject,
): Record<string, string> {
	const headers = [...mirrored].flatMap(([header, path]) => {
		const value = valueAt(args, ...path) ?? null;
		const isPlain =
			value !== null && !isObject(value) && !Array.isArray(value) && typeof value !== 'function';
		return isPlain ? [[header, encodeHeaderValue(String(value))]] : [];
	});
	return Object.fromEntries(headers);
}
