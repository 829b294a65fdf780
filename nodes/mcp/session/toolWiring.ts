// What a tool's entry says about how a call to it must be sent.
import { type JsonObject, isObject, objectsIn, shorten, valueAt } from '../../util';
import { encodeHeaderValue } from '../transport/http/mcpHeaders';

const MARK = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES = ['string', 'integer', 'boolean'];
/** Their values are data, in which the mark means nothing. */
const LITERALS = ['default', 'const', 'enum', 'examples', 'example'];
const SCHEMAS_BY_NAME = ['$defs', 'definitions', 'patternProperties', 'dependentSchemas'];

interface Mark {
	path: string[];
	header: unknown;
	type: unknown;
	/** Whether nothing but `properties` leads to it. */
	isPlain: boolean;
}

export interface ToolWiring {
	runsAsTask: boolean;
	/** Each argument that is also sent as a header, by the header's name. */
	mirrored: Map<string, string[]>;
	/** Why the protocol forbids a call. */
	problem?: string;
}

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

export function wiringOf(
	tool: JsonObject,
	{ hasTasks, hasHeaders }: { hasTasks: boolean; hasHeaders: boolean },
): ToolWiring {
	const support = valueAt(tool, 'execution', 'taskSupport');
	const runsAsTask = hasTasks && (support === 'required' || support === 'optional');
	const mirrored = new Map<string, string[]>();
	const taken = new Set<string>();
	const marks = hasHeaders && isObject(tool.inputSchema) ? marksIn(tool.inputSchema, [], true) : [];
	for (const mark of marks) {
		const flaw = flawOf(mark, taken);
		if (flaw) {
			const which = shorten(`${JSON.stringify(mark.header)} at "${mark.path.join('.')}"`, 200);
			const problem = `The server describes it wrongly: its ${MARK} ${which} ${flaw}. Report this to the server's maker.`;
			return { runsAsTask, mirrored, problem };
		}
		taken.add(String(mark.header).toLowerCase());
		mirrored.set(`Mcp-Param-${String(mark.header)}`, mark.path);
	}
	return { runsAsTask, mirrored };
}

export function paramHeaders(
	mirrored: ToolWiring['mirrored'],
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
