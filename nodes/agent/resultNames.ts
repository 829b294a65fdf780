// A result's name: at the end of its reply, and in a later call's arguments, where it becomes the
// result's data, or its text where the parameter is text or the name is a part of a text.
import { plainTextOf } from '../data/resultData';
import {
	type Cases,
	allows,
	casesFor,
	itemCases,
	propertyCases,
	readSchema,
	repairArguments,
	toolNamed,
	typeOf,
} from '../mcp';
import { isBehindReview } from '../n8n/agentGraph';
import { Fault, type JsonObject, isObject, parseJson } from '../util';
import { RESULT_PREFIX, type ResultStore, dataIn, textIn } from './resultStore';
import type { AgentSettings } from './runtime';

/** In characters, for all the names of one call together. */
const MOST_SENT = 64_000_000;
const NAME = `${RESULT_PREFIX}\\w+`;
const WHOLE_NAME = new RegExp(`^\\s*${NAME}\\s*$`);
const NAME_IN_TEXT = new RegExp(NAME, 'g');
/** A string of JSON text that is a name and nothing else, or any other name. */
const NAME_IN_JSON = new RegExp(`(?<!\\\\)"(${NAME})"|${NAME}`, 'g');
const LABEL = new RegExp(`\\n\\[This result: ${NAME}\\]`, 'g');

export function labelled(reply: string, name: string): string {
	return `${reply}\n[This result: ${name}]`;
}

function holdsName(value: unknown): boolean {
	if (typeof value === 'string') return value.includes(RESULT_PREFIX);
	return typeof value === 'object' && value !== null && Object.values(value).some(holdsName);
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
		return Object.fromEntries(
			Object.entries(object).map(([key, value]) => [
				key,
				this.inValue(value, propertyCases(objects, key)),
			]),
		);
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
		return WHOLE_NAME.test(text) ? this.whole(text.trim(), cases) : this.inText(text);
	}

	private whole(name: string, cases: Cases): unknown {
		const text = this.textOf(name);
		const takesText = allows(cases, 'string');
		if (takesText && !allows(cases, 'array') && !allows(cases, 'object')) return text;
		const data = dataIn(this.results.get(name));
		const isText = plainTextOf(data) !== undefined || (takesText && !allows(cases, typeOf(data)));
		return isText || data === undefined ? text : data;
	}

	/** JSON text stays JSON. */
	private inText(text: string): string {
		if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined)
			return text.replace(NAME_IN_TEXT, (name) => this.textOf(name));
		return text.replace(NAME_IN_JSON, (name, quoted?: string) =>
			quoted
				? JSON.stringify(this.whole(quoted, readSchema({}).cases))
				: JSON.stringify(this.textOf(name)).slice(1, -1),
		);
	}

	private textOf(name: string): string {
		if (this.isReviewed) {
			throw new Fault(
				'not-allowed',
				`Nothing was run, because the reviewer saw the name ${name} and not what it stands for. Write the values out, and make the call again.`,
			);
		}
		const text = textIn(this.results.get(name));
		if ((this.room -= text.length) >= 0) return text;
		throw new Fault(
			'limit',
			`Nothing was run, because the named results come to more than the limit of ${MOST_SENT / 1e6} million characters for one call. Send less at a time.`,
		);
	}
}

/** The arguments as Fixed Arguments, the limits and the server get them. */
export async function withResults(
	{ context, scope, client, results }: AgentSettings,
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
