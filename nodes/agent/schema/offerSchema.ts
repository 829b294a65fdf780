// A tool's input schema in a form that n8n passes on and that every model provider accepts.
import { type ZodObject, type ZodSchema, hostZod } from '../../n8n/hostModules';
import {
	type JsonObject,
	Memo,
	isObject,
	nestsDeeperThan,
	parseJson,
	processState,
} from '../../util';
import { ANY, type Shape, boundsOf, quote, textOf } from './shape';
import { MAX_JSON_DEPTH, simplify } from './simplify';

/** Gemini's rule for a parameter's name. Anthropic's is a little wider. */
const ACCEPTED = /^[a-zA-Z_]\w{0,63}$/;
const MAX_STEM_LENGTH = 54;

/** Agent 3 writes its own values over these arguments. */
const OVERWRITTEN = new Set(['tool', 'toolCallId']);

/** LangChain's Gemini converters take these for keywords at any depth, and Zod loses `__proto__`. */
const MISTAKEN =
	/^(?:strict|additionalProperties|\$schema|anyOf|oneOf|exclusiveMinimum|__proto__)$/;

/** For each property that cannot be offered under its own name, another that is free. */
function aliasesOf(shape: Shape, isRoot: boolean): Map<string, string> {
	const taken = new Set(shape.properties?.keys());
	const aliases = new Map<string, string>();
	for (const name of shape.properties?.keys() ?? []) {
		if (!MISTAKEN.test(name) && !(isRoot && (OVERWRITTEN.has(name) || !ACCEPTED.test(name))))
			continue;
		const stem = name
			.replace(/\W+/g, '_')
			.replace(/^(?=\d|$)/, '_')
			.slice(0, MAX_STEM_LENGTH);
		let alias = MISTAKEN.test(stem) || OVERWRITTEN.has(stem) ? `${stem}_` : stem;
		for (let count = aliases.size + 2; taken.has(alias); count++) alias = `${stem}_${count}`;
		taken.add(alias);
		aliases.set(name, alias);
	}
	return aliases;
}

/** Where a provider allows one type in a place, a number for a mixed parameter is given as text. */
const SPELT_AS_TEXT =
	'Text that spells another accepted value is sent as that value. To keep it text, put double quotes around it';

/** Only the one exact spelling counts, so "007", "1.50" and a long ID stay text. */
function spelt(text: string, { scalars = [] }: Shape): number | boolean | undefined {
	if (/^(?:true|false)$/.test(text))
		return scalars.includes('boolean') ? text === 'true' : undefined;
	const number = Number(text);
	const isExact = String(number) === text && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
	const isTaken =
		scalars.includes('number') || (scalars.includes('integer') && Number.isInteger(number));
	return isExact && isTaken ? number : undefined;
}

/** Always a new instance: converters write `$ref` for one that they meet twice. */
function toZod(shape: Shape, takesUnions: boolean): ZodSchema {
	const z = hostZod();
	const { values } = shape;
	// Gemini takes only strings in an enum, and no empty one.
	if (values?.every((value): value is string => typeof value === 'string' && value !== '')) {
		return described(z.enum(values), shape, boundsOf(shape));
	}
	const notes = values ? [`Allowed values: ${values.map(quote).join(', ')}`] : [];
	if (shape.type === 'any') notes.push('Not limited to a string: give whichever JSON type fits');
	if (shape.type === 'null') notes.push('Only null is accepted');
	const scalars = shape.type === 'any' ? (['number', 'boolean'] as const) : shape.scalars;
	if (scalars && takesUnions) {
		const members = [shape, ...scalars.map((type) => ({ type, notes: [] }))];
		return described(z.union(members.map((member) => typed(member, takesUnions))), shape, notes);
	}
	if (shape.scalars) notes.push(SPELT_AS_TEXT);
	return described(typed(shape, takesUnions), shape, notes);
}

function typed(shape: Shape, takesUnions: boolean): ZodSchema {
	const z = hostZod();
	const { type, items = ANY, min, max } = shape;
	if (type === 'object') return objectOf(shape, takesUnions, false);
	if (type === 'boolean') return z.boolean();
	let schema = z.string();
	if (type === 'array') schema = z.array(toZod(items, takesUnions));
	if (type === 'number') schema = z.number();
	if (type === 'integer') schema = z.number().int();
	if (min !== undefined) schema = schema.min(min);
	return max === undefined ? schema : schema.max(max);
}

function objectOf(shape: Shape, takesUnions: boolean, isRoot: boolean): ZodObject {
	const aliases = aliasesOf(shape, isRoot);
	const properties = [...(shape.properties ?? [])].map(([name, member]) => {
		const alias = aliases.get(name);
		const notes = alias ? [...member.notes, `The server calls this ${quote(name)}`] : member.notes;
		const schema = toZod({ ...member, notes }, takesUnions);
		return [alias ?? name, shape.required?.has(name) ? schema : schema.optional()] as const;
	});
	const object = hostZod().object(Object.fromEntries(properties));
	return shape.closed ? object.strict() : object.passthrough();
}

function described(schema: ZodSchema, shape: Shape, firstNotes: string[] = []): ZodSchema {
	const text = textOf(shape, firstNotes);
	return text ? schema.describe(text) : schema;
}

function restoreObject(
	args: JsonObject,
	shape: Shape,
	isSpelt: boolean,
	isRoot: boolean,
): JsonObject {
	const aliases = aliasesOf(shape, isRoot);
	const realNames = new Map([...aliases].map(([name, alias]) => [alias, name]));
	const entries = Object.entries(args).flatMap(([key, value]) => {
		const alias = aliases.get(key);
		if (alias !== undefined && Object.hasOwn(args, alias)) return [];
		const name = realNames.get(key) ?? key;
		return [[name, restore(value, shape.properties?.get(name) ?? ANY, isSpelt)]];
	});
	return Object.fromEntries(entries);
}

function restore(value: unknown, shape: Shape, isSpelt: boolean): unknown {
	const { items, properties, scalars } = shape;
	if (items && Array.isArray(value)) return value.map((item) => restore(item, items, isSpelt));
	if (properties && isObject(value)) return restoreObject(value, shape, isSpelt, false);
	if (!isSpelt || !scalars || typeof value !== 'string') return value;
	const quoted = value.startsWith('"') ? parseJson(value) : undefined;
	if (typeof quoted === 'string' && spelt(quoted, shape) !== undefined) return quoted;
	return spelt(value, shape) ?? value;
}

export interface OfferedSchema {
	/** An object schema of n8n's own Zod 3. */
	schema: unknown;
	/** Gives a model's arguments the server's names back, and reads numbers that were spelt as text. */
	restore(args: JsonObject): JsonObject;
}

function makeOffer([inputSchema, takesUnions]: [JsonObject, boolean]): OfferedSchema {
	const z = hostZod();
	// The server is the judge, so any object passes. Zod's `catch` would make required parameters optional.
	class Unchecked extends z.ZodObject {
		override _parse(input: { data: unknown }): unknown {
			return isObject(input.data) ? z.OK(input.data) : super._parse(input);
		}
	}
	const shape = simplify(inputSchema);
	return {
		schema: described(new Unchecked(objectOf(shape, takesUnions, true)._def), shape),
		restore: (args) => restoreObject(args, shape, !takesUnions, true),
	};
}

declare global {
	interface McpToolkitState {
		/** Agent 3 asks for its tools again at every step. */
		offeredSchemas?: Memo<[JsonObject, boolean], OfferedSchema>;
	}
}

/** @param takesUnions whether the provider is known to accept several types in one place */
export function offerSchema(inputSchema: JsonObject, takesUnions = false): OfferedSchema {
	if (nestsDeeperThan(inputSchema, MAX_JSON_DEPTH)) return makeOffer([inputSchema, takesUnions]);
	const offers = (processState().offeredSchemas ??= new Memo(128, makeOffer));
	return offers.get([inputSchema, takesUnions]);
}
