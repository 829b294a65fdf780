import {
	type JsonObject,
	LongNumber,
	isObject,
	nestsDeeperThan,
	parseJsonKeepingDigits,
	unfence,
} from '../../util';
import { MAX_NESTING } from '../call/readArguments';
import {
	type ResolvedSchema,
	allows,
	casesFor,
	casesOf,
	itemCases,
	readSchema,
} from './resolvedSchema';
import { typeOf } from './schemaKeywords';

/**
 * Converts text where the schema allows no text, and a number or a boolean where it allows text in
 * its place. Leaves out an optional parameter's null where it allows no null. The rest is the
 * server's to judge. Parts that need no repair are not copied.
 */
export function repairArguments(args: JsonObject, schema: JsonObject): JsonObject {
	return repairObject(args, readSchema(schema).cases, MAX_NESTING);
}

function repair(given: unknown, cases: readonly ResolvedSchema[], levels: number): unknown {
	if (levels <= 0 || cases.every(({ parts }) => parts.length === 0)) return given;
	const value = typeof given === 'string' ? fromText(given, cases, levels) : toText(given, cases);
	if (Array.isArray(value)) return repairArray(value, cases, levels);
	return isObject(value) ? repairObject(value, cases, levels) : value;
}

function fromText(text: string, cases: readonly ResolvedSchema[], levels: number): unknown {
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
function toText(value: unknown, cases: readonly ResolvedSchema[]): unknown {
	const isExact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
	if (!isExact && typeof value !== 'boolean') return value;
	const isTaken = allows(cases, typeOf(value)) || (isExact && allows(cases, 'integer'));
	return !isTaken && allows(cases, 'string') ? String(value) : value;
}

/** A number's significant digits, which differ after parsing only where it was rounded. */
function digitsOf(number: string): string {
	return /[1-9](?:\d*[1-9])?/.exec(number.split(/e/i)[0].replace('.', ''))?.[0] ?? '';
}

function repairArray(
	items: unknown[],
	cases: readonly ResolvedSchema[],
	levels: number,
): unknown[] {
	const expected = itemCases(casesFor(items, cases));
	const repaired = items.map((item, index) => repair(item, expected(index), levels - 1));
	return repaired.every((item, index) => item === items[index]) ? items : repaired;
}

function repairObject(
	object: JsonObject,
	cases: readonly ResolvedSchema[],
	levels: number,
): JsonObject {
	const objects = casesFor(object, cases);
	const entries: Array<[string, unknown]> = [];
	let changed = false;
	for (const [key, value] of Object.entries(object)) {
		const expected = casesOf(objects.map((reading) => reading.property(key)));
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
