import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, isObject, shorten } from '../../util';
import { type ResolvedSchema, casesFor, casesOf, itemCases, readSchema } from './resolvedSchema';
import { JSON_TYPES, type JsonType, typeOf } from './schemaKeywords';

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

/**
 * Says in plain words where the arguments surely break the schema: in a name, a type, a choice or a
 * bound. It quotes no argument's value, and runs no pattern.
 */
export function findMismatches(args: JsonObject, schema: JsonObject): string[] {
	const found: string[] = [];
	for (const [path, fault] of inObject(args, readSchema(schema).cases, '')) {
		const count = found.push(`The parameter "${shorten(path, QUOTED_LENGTH)}" ${fault}.`);
		if (count === MAX_MISMATCHES) break;
	}
	return found;
}

/** Such as `a number or text`, or `"north" or "south"`. */
export function describeType(cases: readonly ResolvedSchema[]): string {
	const words = cases.flatMap((reading) => {
		if (reading.values) return reading.values.map((value) => JSON.stringify(value));
		const types = JSON_TYPES.filter((type) => type !== 'null' && reading.admits(type));
		return types
			.filter((type) => type !== 'integer' || !types.includes('number'))
			.map((type) => TYPE_WORDS[type]);
	});
	return shorten([...new Set(words)].join(' or ') || 'null', QUOTED_LENGTH);
}

type Mismatches = Generator<[path: string, fault: string]>;

function* inValue(value: unknown, cases: readonly ResolvedSchema[], path: string): Mismatches {
	// A date from an expression is sent as text.
	if (value === undefined || (isObject(value) && typeof value.toJSON === 'function')) return;
	if (cases.length === 0) return yield [path, 'is not one that the tool takes'];
	const fitting = cases.filter((reading) => fits(value, reading));
	if (fitting.length === 0) return yield [path, `must be ${describeType(cases)}`];
	const breaches = fitting.map((reading) => boundBroken(value, reading));
	if (breaches[0] && breaches.every(Boolean)) return yield [path, breaches[0]];

	if (isObject(value)) yield* inObject(value, fitting, `${path}.`);
	if (!Array.isArray(value)) return;
	const expected = itemCases(fitting);
	for (const [index, item] of value.entries())
		yield* inValue(item, expected(index), `${path}[${index}]`);
}

function* inObject(
	object: JsonObject,
	cases: readonly ResolvedSchema[],
	prefix: string,
): Mismatches {
	const objects = casesFor(object, cases);
	if (objects.length === 0) return;
	const lacking = objects.map(({ required }) =>
		[...required].filter((name) => !Object.hasOwn(object, name) || object[name] === undefined),
	);
	const fewest = lacking.reduce((a, b) => (b.length < a.length ? b : a));
	for (const name of fewest) yield [prefix + name, 'is missing'];
	for (const [key, value] of Object.entries(object))
		yield* inValue(value, casesOf(objects.map((reading) => reading.property(key))), prefix + key);
}

function fits(value: unknown, reading: ResolvedSchema): boolean {
	if (!reading.admits(typeOf(value))) return false;
	return value === null || (reading.values?.some((one) => isDeepStrictEqual(one, value)) ?? true);
}

function boundBroken(value: unknown, reading: ResolvedSchema): string | undefined {
	const outside = (size: () => number, min: string, max: string): string | undefined => {
		const [least, most] = [reading.keyword(min), reading.keyword(max)];
		if (typeof least === 'number' && size() < least) return `at least ${least}`;
		return typeof most === 'number' && size() > most ? `at most ${most}` : undefined;
	};
	if (typeof value === 'number') {
		const [above, below] = ['exclusiveMinimum', 'exclusiveMaximum'].map((k) => reading.keyword(k));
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
