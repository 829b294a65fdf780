import { isObject, type JsonObject, nestsDeeperThan } from '../json';
import { parseJsonKeepingDigits, unfence } from '../jsonText';
import { MAX_NESTING } from '../call/readArguments';
import { allowedValues, listOf, own, typeOf, type JsonType } from './schemaKeywords';
import { admits, SchemaReader, tupleOf, type Reading } from './schemaReadings';

const readers = new WeakMap<JsonObject, SchemaReader>();

/**
 * Converts text where the schema allows no text, and leaves out an optional parameter's null where
 * it allows no null. The rest is the server's to judge. Parts that need no repair are not copied.
 */
export function repairArguments(args: JsonObject, schema: JsonObject): JsonObject {
	const reader = readers.get(schema) ?? new SchemaReader(schema);
	readers.set(schema, reader);
	return repairObject(args, reader.read(schema), reader, MAX_NESTING);
}

function repair(
	given: unknown,
	readings: readonly Reading[],
	reader: SchemaReader,
	levels: number,
): unknown {
	if (levels <= 0) return given;
	const value = typeof given === 'string' ? convert(given, readings, levels) : given;
	if (Array.isArray(value)) return repairArray(value, readings, reader, levels);
	return isObject(value) ? repairObject(value, readings, reader, levels) : value;
}

function convert(text: string, readings: readonly Reading[], levels: number): unknown {
	if (allows(readings, 'string')) return text;
	const json = unfence(text);
	const value = parseJsonKeepingDigits(/^(?:true|false)$/i.test(json) ? json.toLowerCase() : json);
	if (value === undefined || !allows(readings, typeOf(value))) return text;
	if (typeof value === 'number' && digitsOf(String(value)) !== digitsOf(json)) return text;
	return nestsDeeperThan(value, levels) ? text : value;
}

/** A number's significant digits, which differ after parsing only where it was rounded. */
function digitsOf(number: string): string {
	return /[1-9](?:\d*[1-9])?/.exec(number.split(/e/i)[0].replace('.', ''))?.[0] ?? '';
}

function repairArray(
	items: readonly unknown[],
	readings: readonly Reading[],
	reader: SchemaReader,
	levels: number,
): readonly unknown[] {
	const arrays = readings.filter((reading) => admits(reading, 'array'));
	if (saysNothing(arrays)) return items;
	const tupleLength = Math.max(...arrays.flat().map((part) => tupleOf(part).length));
	const rest = reader.item(arrays, tupleLength);
	const repaired = items.map((item, index) =>
		repair(item, index < tupleLength ? reader.item(arrays, index) : rest, reader, levels - 1),
	);
	return repaired.every((item, index) => item === items[index]) ? items : repaired;
}

function repairObject(
	object: JsonObject,
	readings: readonly Reading[],
	reader: SchemaReader,
	levels: number,
): JsonObject {
	const objects = narrow(
		object,
		readings.filter((reading) => admits(reading, 'object')),
	);
	if (saysNothing(objects)) return object;

	const entries: Array<[string, unknown]> = [];
	let changed = false;
	for (const [key, value] of Object.entries(object)) {
		const expected = reader.property(objects, key);
		const repaired = repair(value, expected, reader, levels - 1);
		const leftOut =
			value === null &&
			expected.length > 0 &&
			!allows(expected, 'null') &&
			!objects.some((reading) => requires(reading, key));
		if (!leftOut) entries.push([key, repaired]);
		changed ||= leftOut || repaired !== value;
	}
	return changed ? Object.fromEntries(entries) : object;
}

/** Of a union's branches, those that the object's keys and its tag, such as `kind`, leave open. */
function narrow(object: JsonObject, readings: readonly Reading[]): readonly Reading[] {
	if (readings.length < 2) return readings;
	const open = readings.filter((reading) => reading.every((part) => couldBe(object, part)));
	return open.length > 0 ? open : readings;
}

function couldBe(object: JsonObject, schema: JsonObject): boolean {
	if (listOf(schema.required).some((key) => typeof key === 'string' && !Object.hasOwn(object, key)))
		return false;
	return Object.entries(object).every(([key, value]) => {
		const property = own(schema.properties, key);
		const tags = isObject(property) ? allowedValues(property) : undefined;
		return (
			typeof value !== 'string' ||
			!tags ||
			tags.some((tag) => tag === value || typeof tag !== 'string')
		);
	});
}

function saysNothing(readings: readonly Reading[]): boolean {
	return readings.length === 0 || readings.some((reading) => reading.length === 0);
}

function allows(readings: readonly Reading[], type: JsonType): boolean {
	return readings.some((reading) => admits(reading, type));
}

function requires(reading: Reading, key: string): boolean {
	return reading.some((part) => listOf(part.required).includes(key));
}
