// A result's name: at the end of its reply, and in a later call's arguments, where it becomes the
// result's data, or its text where the parameter is text or the name is a part of a text.
import { keysOf } from '../data/fieldPath';
import { plainTextOf } from '../data/resultData';
import {
	type Cases,
	type ClientSettings,
	type ConnectionScope,
	allows,
	casesFor,
	describeType,
	itemCases,
	propertyCases,
	readSchema,
	repairArguments,
	toolNamed,
	typeOf,
} from '../mcp';
import { isBehindReview } from '../n8n/agentGraph';
import { unseenByReviewer } from '../n8n/review';
import { Fault, type JsonObject, isObject, parseJson, shorten, valueAt } from '../util';
import { exactJson, withLongNumbers } from './exactNumbers';
import { RESULT_PREFIX, type ResultStore, type StoredResult, dataIn, textIn } from './resultStore';

/** In characters, for all the names of one call together. */
const MOST_SENT = 64_000_000;
const NAME = `${RESULT_PREFIX}\\w+`;
/** With the path of a field after it, as in `.rows` or `[0].id`, it stands for that field. */
const REFERENCE = `(${NAME})((?:\\.[\\w@$-]+|\\[\\d+\\])*)`;
const WHOLE_NAME = new RegExp(`^\\s*${REFERENCE}\\s*$`);
const NAME_IN_TEXT = new RegExp(REFERENCE, 'g');
/** A string of JSON text that is a name and nothing else, or any other name. */
const NAME_IN_JSON = new RegExp(`(?<!\\\\)"${REFERENCE}"|${REFERENCE}`, 'g');
const LABEL = new RegExp(`\\n\\[This result: ${NAME}\\]`, 'g');

export function labelled(reply: string, name: string): string {
	return `${reply}\n[This result: ${name}]`;
}

function holdsName(value: unknown): boolean {
	if (typeof value === 'string') return value.includes(RESULT_PREFIX);
	return typeof value === 'object' && value !== null && Object.values(value).some(holdsName);
}

function dataToSend(stored: StoredResult): unknown {
	return withLongNumbers(dataIn(stored), stored.texts);
}

/** The arguments of one call. What a name brings in is never searched for names. */
class Substitution {
	private room = MOST_SENT;

	constructor(
		private readonly results: ResultStore,
		private readonly isReviewed: boolean,
	) {}

	inObject(object: JsonObject, cases: Cases): JsonObject {
		const objects = casesFor(object, cases);
		const filled = { ...object };
		for (const [key, value] of Object.entries(object))
			filled[key] = this.inValue(value, propertyCases(objects, key));
		return filled;
	}

	private inValue(value: unknown, cases: Cases): unknown {
		if (!holdsName(value)) return value;
		if (isObject(value)) return this.inObject(value, cases);
		if (Array.isArray(value)) {
			const expected = itemCases(casesFor(value, cases));
			return value.flatMap((entry, at) => {
				const filled = this.inValue(entry, expected(at));
				// A list of rows, named where one row belongs, stands for all its rows.
				const isRows = typeof entry === 'string' && !allows(expected(at), 'array');
				return isRows && Array.isArray(filled) ? filled : [filled];
			});
		}
		// A model may pass a reply on as it got it.
		const text = String(value).replace(LABEL, '');
		const [, name, path] = WHOLE_NAME.exec(text) ?? [];
		return name === undefined ? this.inText(text) : this.named(name, path, cases);
	}

	private named(name: string, path: string, cases: Cases): unknown {
		return path ? this.field(name, path, cases) : this.whole(name, cases);
	}

	private field(name: string, path: string, cases: Cases): unknown {
		const inside = (holder: unknown, key: string): unknown =>
			Object.hasOwn(Object(holder), key) ? valueAt(holder, key) : undefined;
		const value = keysOf(path).reduce(inside, dataToSend(this.take(name)));
		if (value !== undefined)
			return allows(cases, 'string') && !allows(cases, typeOf(value)) ? exactJson(value) : value;
		throw new Fault(
			'invalid-arguments',
			`Nothing was run, because ${name} has no field ${shorten(path, 200)}. A script can pick from it.`,
		);
	}

	private whole(name: string, cases: Cases): unknown {
		const stored = this.take(name);
		const text = textIn(stored);
		const takesText = allows(cases, 'string');
		const takesData = allows(cases, 'array') || allows(cases, 'object');
		if (takesText && !takesData) return text;
		const data = dataToSend(stored);
		const isProse =
			data === undefined || (plainTextOf(data) !== undefined && !isObject(parseJson(text)));
		if (takesText) return isProse || !allows(cases, typeOf(data)) ? text : data;
		// Such as "12" for a number, which is repaired later.
		if (!takesData) return isProse ? text : data;
		if (!isProse && (Array.isArray(data) || allows(cases, typeOf(data)))) return data;
		// A lenient server would take it for one row.
		throw new Fault(
			'invalid-arguments',
			`Nothing was run, because the parameter takes ${describeType(cases)}, which ${name} is not. Put a field after the name, as in .rows, or reshape it with a script.`,
		);
	}

	/** JSON text stays JSON. */
	private inText(text: string): string {
		const [anything, words] = [{}, { type: 'string' }].map((schema) => readSchema(schema).cases);
		const spelled = (name: string, path: string): string => String(this.named(name, path, words));
		if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined)
			return text.replace(NAME_IN_TEXT, (_, name, path) => spelled(name, path));
		return text.replace(NAME_IN_JSON, (_, quoted, quotedPath, name, path) =>
			quoted
				? exactJson(this.named(quoted, quotedPath, anything))
				: JSON.stringify(spelled(name, path)).slice(1, -1),
		);
	}

	private take(name: string): StoredResult {
		if (this.isReviewed) throw unseenByReviewer(name);
		const stored = this.results.get(name);
		if (stored.texts.length === 0 && stored.json === undefined) {
			throw new Fault(
				'invalid-arguments',
				`Nothing was run, because ${name} holds no text and no data. To send a file from it, give that file's own name.`,
			);
		}
		this.room -= Math.max(textIn(stored).length, stored.json?.length ?? 0);
		if (this.room >= 0) return stored;
		throw new Fault(
			'limit',
			`Nothing was run, because the named results come to more than the limit of ${MOST_SENT / 1e6} million characters for one call. Send less at a time.`,
		);
	}
}

/** The arguments as Fixed Arguments, the limits and the server get them. */
export async function withResults(
	{
		context,
		scope,
		client,
		results,
	}: { context: object; scope: ConnectionScope; client: ClientSettings; results?: ResultStore },
	tool: string,
	args: JsonObject,
): Promise<JsonObject> {
	if (!results || !holdsName(args)) return args;
	const { inputSchema } = await toolNamed(scope, client, tool);
	return new Substitution(results, isBehindReview(context)).inObject(
		// A list or an object may have come as JSON text, with a name inside.
		repairArguments(args, inputSchema),
		readSchema(inputSchema).cases,
	);
}
