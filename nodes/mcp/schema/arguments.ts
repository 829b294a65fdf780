// Arguments held against a tool's schema: repaired before a call, and explained after a failed one.
import { isDeepStrictEqual } from 'node:util';
import {
	type JsonObject,
	LongNumber,
	isObject,
	nestsDeeperThan,
	parseJsonKeepingDigits,
	shorten,
	unfence,
} from '../../util';
import { MAX_NESTING } from '../call/readArguments';
import {
	type Cases,
	JSON_TYPES,
	type JsonType,
	type ResolvedSchema,
	allows,
	casesFor,
	itemCases,
	propertyCases,
	readSchema,
	typeOf,
} from './resolvedSchema';

/**
 * Converts text where the schema allows no text, and a number or a boolean where it allows text in
 * its place. Leaves out an optional parameter's null where it allows no null. The rest is the
 * server's to judge. Parts that need no repair are not copied.
 */
export function repairArguments(args: JsonObject, schema: JsonObject): JsonObject {
	return repairObject(args, readSchema(schema).cases, MAX_NESTING);
}

function repair(given: unknown, cases: Cases, levels: number): unknown {
	if (levels <= 0 || cases.every(({ parts }) => parts.length === 0)) return given;
	const value = typeof given === 'string' ? fromText(given, cases, levels) : toText(given, cases);
	if (!Array.isArray(value)) return isObject(value) ? repairObject(value, cases, levels) : value;
	const expected = itemCases(casesFor(value, cases));
	const repaired = value.map((item, index) => repair(item, expected(index), levels - 1));
	return repaired.every((item, index) => item === value[index]) ? value : repaired;
}

function fromText(text: string, cases: Cases, levels: number): unknown {
	if (allows(cases, 'string')) return text;
	const json = unfence(text);
	const value =
		LongNumber.from(json) ??
		parseJsonKeepingDigits(/^(?:true|false)$/i.test(json) ? json.toLowerCase() : json);
	if (value === undefined || !allows(cases, typeOf(value))) return text;
	if (typeof value === 'number' && digitsOf(String(value)) !== digitsOf(json)) return text;
	return nestsDeeperThan(value, levels) ? text : value;
}

/** A number past the safe range may have been rounded on its way here, and as text would pass for exact. */
function toText(value: unknown, cases: Cases): unknown {
	const isSafe = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
	const isExact = isSafe || value instanceof LongNumber;
	if (!isExact && typeof value !== 'boolean') return value;
	const isTaken = allows(cases, typeOf(value)) || (isExact && allows(cases, 'integer'));
	return !isTaken && allows(cases, 'string') ? String(value) : value;
}

/** A number's significant digits, which differ after parsing only where it was rounded. */
function digitsOf(number: string): string {
	return /[1-9](?:\d*[1-9])?/.exec(number.split(/e/i)[0].replace('.', ''))?.[0] ?? '';
}

function repairObject(object: JsonObject, cases: Cases, levels: number): JsonObject {
	const objects = casesFor(object, cases);
	const entries: Array<[string, unknown]> = [];
	let changed = false;
	for (const [key, value] of Object.entries(object)) {
		const expected = propertyCases(objects, key);
		const repaired = repair(value, expected, levels - 1);
		const leftOut =
			value === null &&
			expected.length > 0 &&
			!allows(expected, 'null') &&
			!objects.some(({ required }) => required.has(key));
		if (!leftOut) entries.push([key, repaired]);
		changed ||= leftOut || repaired !== value;
	}
	return changed ? Object.fromEntries(entries) : object;
}

const MAX_MISMATCHES = 5;
const QUOTED_LENGTH = 300;
const TYPE_WORDS: Record<JsonType, string> = {
	string: 'text',
	number: 'a number',
	integer: 'a whole number',
	boolean: 'true or false',
	array: 'a list',
	object: 'an object',
	null: 'null',
};

/** Only what is sure: a name, a type, a choice or a bound. It quotes no value, and runs no pattern. */
export function findMismatches(args: JsonObject, schema: JsonObject): string[] {
	const found: string[] = [];
	for (const [path, fault] of inObject(args, readSchema(schema).cases, '')) {
		const count = found.push(`The parameter "${shorten(path, QUOTED_LENGTH)}" ${fault}.`);
		if (count === MAX_MISMATCHES) break;
	}
	return found;
}

/** Such as `a number or text`, or `"north" or "south"`. */
export function describeType(cases: Cases): string {
	const words = cases.flatMap((schema) => {
		if (schema.values) return schema.values.map((value) => JSON.stringify(value));
		const types = JSON_TYPES.filter((type) => type !== 'null' && schema.admits(type));
		return types
			.filter((type) => type !== 'integer' || !types.includes('number'))
			.map((type) => TYPE_WORDS[type]);
	});
	return shorten([...new Set(words)].join(' or ') || 'null', QUOTED_LENGTH);
}

type Mismatches = Generator<[path: string, fault: string]>;

function* inValue(value: unknown, cases: Cases, path: string): Mismatches {
	// A date from an expression is sent as text.
	if (value === undefined || (isObject(value) && typeof value.toJSON === 'function')) return;
	if (cases.length === 0) return yield [path, 'is not one that the tool takes'];
	const fitting = cases.filter((schema) => fits(value, schema));
	if (fitting.length === 0) return yield [path, `must be ${describeType(cases)}`];
	const breaches = fitting.map((schema) => boundBroken(value, schema));
	if (breaches[0] && breaches.every(Boolean)) return yield [path, breaches[0]];

	if (isObject(value)) yield* inObject(value, fitting, `${path}.`);
	if (!Array.isArray(value)) return;
	const expected = itemCases(fitting);
	for (const [index, item] of value.entries())
		yield* inValue(item, expected(index), `${path}[${index}]`);
}

function* inObject(object: JsonObject, cases: Cases, prefix: string): Mismatches {
	const objects = casesFor(object, cases);
	if (objects.length === 0) return;
	const lacking = objects.map(({ required }) =>
		[...required].filter((name) => !Object.hasOwn(object, name) || object[name] === undefined),
	);
	const fewest = lacking.reduce((a, b) => (b.length < a.length ? b : a));
	for (const name of fewest) yield [prefix + name, 'is missing'];
	for (const [key, value] of Object.entries(object))
		yield* inValue(value, propertyCases(objects, key), prefix + key);
}

function fits(value: unknown, schema: ResolvedSchema): boolean {
	if (!schema.admits(typeOf(value))) return false;
	return value === null || (schema.values?.some((one) => isDeepStrictEqual(one, value)) ?? true);
}

function boundBroken(value: unknown, schema: ResolvedSchema): string | undefined {
	const outside = (size: () => number, min: string, max: string): string | undefined => {
		const [least, most] = [schema.keyword(min), schema.keyword(max)];
		if (typeof least === 'number' && size() < least) return `at least ${least}`;
		return typeof most === 'number' && size() > most ? `at most ${most}` : undefined;
	};
	if (typeof value === 'number') {
		const [above, below] = ['exclusiveMinimum', 'exclusiveMaximum'].map((k) => schema.keyword(k));
		if (typeof above === 'number' && value <= above) return `must be more than ${above}`;
		if (typeof below === 'number' && value >= below) return `must be less than ${below}`;
		const bound = outside(() => value, 'minimum', 'maximum');
		return bound && `must be ${bound}`;
	}
	if (typeof value === 'string') {
		const characters = (): number => value.replace(/[\udc00-\udfff]/g, '').length;
		const bound = outside(characters, 'minLength', 'maxLength');
		return bound && `must have a length of ${bound}`;
	}
	const bound = Array.isArray(value) && outside(() => value.length, 'minItems', 'maxItems');
	return bound ? `must be a list of ${bound}` : undefined;
}
