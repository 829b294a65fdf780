// A tool's input schema in a form that n8n passes on and that every model provider accepts.
import { typeOf } from '../../mcp';
import { type ZodObject, type ZodSchema, hostZod } from '../../n8n/hostModules';
import {
	type JsonObject,
	Memo,
	isObject,
	nestsDeeperThan,
	parseJson,
	parseJsonKeepingDigits,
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

const JSON_TYPES = ['string', 'number', 'boolean', 'null', 'object', 'array'] as const;
/** Holds the whole of a tool's arguments where they are free-form, and the provider needs names. */
const ALL_ARGUMENTS = 'arguments';

function choicesOf(shape: Shape): Shape[] {
	const choices = [shape, ...(shape.others ?? [])];
	const takesAny = choices.some(({ type }) => type === 'any');
	return takesAny ? JSON_TYPES.map((type) => ({ type, notes: [] })) : choices;
}

/** Gemini takes one type in a place and no object without properties, so these are given as text. */
function isGivenAsText({ type, properties }: Shape): boolean {
	return ['string', 'any', 'null'].includes(type) || (type === 'object' && !properties?.size);
}

function noteOnText(shape: Shape): string[] {
	const types = new Set(choicesOf(shape).map(({ type }) => type));
	const takesText = types.delete('string');
	if (!isGivenAsText(shape) || types.size === 0) return [];
	if (!takesText) return [`Write the ${shape.type} as JSON text`];
	if (types.size === 1 && types.has('null')) return ['The text null is sent as null'];
	return [
		...(shape.type === 'any' ? ['Takes any JSON value'] : []),
		'Text that spells another accepted value in JSON is sent as that value. To keep it text, put double quotes around it',
	];
}

/** The value that the text spells, if one is accepted. "007", "1.50" and a long ID stay text. */
function spelt(text: string, shape: Shape): unknown {
	const value = parseJsonKeepingDigits(text);
	if (value === undefined || typeof value === 'string') return;
	if (/^[^[{]/.test(text.trim()) && String(value) !== text) return;
	if (nestsDeeperThan(value, MAX_JSON_DEPTH)) return;
	const type = typeOf(value);
	const accepts = (choice: Shape): boolean =>
		(choice.type === type || (choice.type === 'number' && type === 'integer')) &&
		(choice.values?.includes(value) ?? true);
	return choicesOf(shape).some(accepts) ? value : undefined;
}

/** Always a new instance: converters write `$ref` for one that they meet twice. */
function toZod(shape: Shape, takesUnions: boolean): ZodSchema {
	const { values } = shape;
	const notes: string[] = [];
	if (isEnum(values)) notes.push(...boundsOf(shape));
	else if (values) notes.push(`Allowed values: ${values.map(quote).join(', ')}`);
	if (!takesUnions) {
		const type = isGivenAsText(shape) ? 'string' : shape.type;
		return described(typed({ ...shape, type }, false), shape, [...notes, ...noteOnText(shape)]);
	}
	const members = choicesOf(shape).map((choice) => typed(choice, true));
	return described(members.length > 1 ? hostZod().union(members) : members[0], shape, notes);
}

/** Gemini takes only strings in an enum, and no empty one. */
function isEnum(values: Shape['values']): values is string[] {
	return values?.every((value) => typeof value === 'string' && value !== '') ?? false;
}

function typed(shape: Shape, takesUnions: boolean): ZodSchema {
	const z = hostZod();
	const { type, items, values, min, max } = shape;
	if (isEnum(values)) return z.enum(values);
	if (type === 'object') return objectOf(shape, takesUnions, false);
	if (type === 'boolean') return z.boolean();
	if (type === 'null') return z.null();
	let schema = z.string();
	if (type === 'array')
		schema = z.array(!items && takesUnions ? z.unknown() : toZod(items ?? ANY, takesUnions));
	if (type === 'number') schema = z.number();
	if (type === 'integer') schema = z.number().int();
	if (min !== undefined) schema = schema.min(min);
	return max === undefined ? schema : schema.max(max);
}

/** A required number or list that may be null is left out for null, where it can have only one type. */
function isNullByAbsence(member: Shape, takesUnions: boolean): boolean {
	const isNullable = member.others?.some(({ type }) => type === 'null') ?? false;
	return !takesUnions && isNullable && (!isGivenAsText(member) || isEnum(member.values));
}

function objectOf(shape: Shape, takesUnions: boolean, isRoot: boolean): ZodObject {
	const aliases = aliasesOf(shape, isRoot);
	const properties = [...(shape.properties ?? [])].map(([name, member]) => {
		const alias = aliases.get(name);
		const notes = alias ? [...member.notes, `The server calls this ${quote(name)}`] : member.notes;
		const schema = toZod({ ...member, notes }, takesUnions);
		const isRequired = shape.required?.has(name) && !isNullByAbsence(member, takesUnions);
		return [alias ?? name, isRequired ? schema : schema.optional()] as const;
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
	takesUnions: boolean,
	isRoot: boolean,
): JsonObject {
	const aliases = aliasesOf(shape, isRoot);
	const realNames = new Map([...aliases].map(([name, alias]) => [alias, name]));
	const entries = Object.entries(args).flatMap(([key, value]) => {
		const alias = aliases.get(key);
		if (alias !== undefined && Object.hasOwn(args, alias)) return [];
		const name = realNames.get(key) ?? key;
		const member = shape.properties?.get(name);
		return [[name, member ? restore(value, member, takesUnions) : value]];
	});
	const restored: JsonObject = Object.fromEntries(entries);
	const nulls = [...(shape.properties ?? [])]
		.filter(([name, member]) => shape.required?.has(name) && isNullByAbsence(member, takesUnions))
		.filter(([name]) => !Object.hasOwn(restored, name));
	return { ...restored, ...Object.fromEntries(nulls.map(([name]) => [name, null])) };
}

function restore(value: unknown, shape: Shape, takesUnions: boolean): unknown {
	const choices = [shape, ...(shape.others ?? [])];
	if (Array.isArray(value)) {
		const items = choices.find((choice) => choice.items)?.items;
		return items ? value.map((item) => restore(item, items, takesUnions)) : value;
	}
	if (isObject(value)) {
		const object = choices.find((choice) => choice.properties?.size);
		return object ? restoreObject(value, object, takesUnions, false) : value;
	}
	if (takesUnions || typeof value !== 'string' || !isGivenAsText(shape)) return value;
	const quoted = value.startsWith('"') ? parseJson(value) : undefined;
	if (typeof quoted === 'string' && spelt(quoted, shape) !== undefined) return quoted;
	const other = spelt(value, shape);
	return other === undefined ? value : other;
}

export interface OfferedSchema {
	/** An object schema of n8n's own Zod 3. */
	schema: unknown;
	/** Gives a model's arguments the server's names back, and reads values that were spelt as text. */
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
	const own = simplify(inputSchema);
	const isWrapped = !takesUnions && own.isOpen && !own.properties?.size;
	const properties = new Map([[ALL_ARGUMENTS, own]]);
	const shape: Shape = isWrapped ? { type: 'object', notes: [], properties } : own;
	return {
		schema: described(new Unchecked(objectOf(shape, takesUnions, true)._def), shape),
		restore(args) {
			const restored = restoreObject(args, shape, takesUnions, true);
			const { [ALL_ARGUMENTS]: all, ...rest } = restored;
			return isWrapped && isObject(all) ? { ...rest, ...all } : restored;
		},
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
