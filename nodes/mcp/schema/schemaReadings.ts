import { isObject, type JsonObject } from '../json';
import {
	allowedValues,
	JSON_TYPES,
	listOf,
	own,
	resolveRef,
	typeOf,
	type JsonType,
} from './schemaKeywords';

/** One way to satisfy a schema: plain schemas that all hold, with references and unions resolved. */
export type Reading = readonly JsonObject[];

/** Also stands for whatever is too tangled to read, because nothing is repaired under it. */
const ANYTHING: readonly Reading[] = [[]];
const MAX_READINGS = 256;
const MAX_PARTS = 64;
const MAX_DEPTH = 64;

/** Lists the readings of the schemas inside one root schema, each worked out once. */
export class SchemaReader {
	private readonly known = new Map<JsonObject, readonly Reading[]>();

	constructor(private readonly root: JsonObject) {}

	read(schema: unknown, depth = 0): readonly Reading[] {
		if (schema === false) return [];
		if (!isObject(schema) || depth > MAX_DEPTH) return ANYTHING;
		const known = this.known.get(schema);
		if (known) return known;

		// A schema that refers to itself finds this and stops.
		this.known.set(schema, ANYTHING);
		const inner = (part: unknown): readonly Reading[] => this.read(part, depth + 1);
		const demands = [[[schema]], ...listOf(schema.allOf).map(inner)];
		if (typeof schema.$ref === 'string') demands.push(inner(resolveRef(this.root, schema.$ref)));
		for (const branches of [listOf(schema.anyOf), listOf(schema.oneOf)]) {
			if (branches.length > 0) demands.push(either(branches.map(inner)));
		}
		// OpenAPI's way to allow null, which servers generated from it pass on.
		const readings =
			schema.nullable === true ? either([all(demands), [[{ type: 'null' }]]]) : all(demands);
		this.known.set(schema, readings);
		return readings;
	}

	property(readings: readonly Reading[], key: string): readonly Reading[] {
		// A server's pattern is never run, so a key that one might match could be anything.
		return this.member(
			readings,
			(part) =>
				own(part.properties, key) ?? (part.patternProperties ? true : part.additionalProperties),
		);
	}

	item(readings: readonly Reading[], index: number): readonly Reading[] {
		return this.member(
			readings,
			(part) =>
				tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items),
		);
	}

	private member(
		readings: readonly Reading[],
		pick: (part: JsonObject) => unknown,
	): readonly Reading[] {
		return either(readings.map((reading) => all(reading.map((part) => this.read(pick(part))))));
	}
}

export function tupleOf(schema: JsonObject): readonly unknown[] {
	return listOf(schema.prefixItems ?? schema.items);
}

export function admits(reading: Reading, type: JsonType): boolean {
	return reading.every(
		(part) =>
			declares(part.type, type) &&
			(allowedValues(part)?.some((value) => typeOf(value) === type) ?? true),
	);
}

function declares(declared: unknown, type: JsonType): boolean {
	if (Array.isArray(declared))
		return declared.length === 0 || declared.some((name) => names(name, type));
	return names(declared, type);
}

/** A missing or unknown type name rules nothing out. */
function names(name: unknown, type: JsonType): boolean {
	return (
		name === type ||
		(name === 'number' && type === 'integer') ||
		!JSON_TYPES.some((known) => known === name)
	);
}

function either(choices: ReadonlyArray<readonly Reading[]>): readonly Reading[] {
	if (choices.length === 1) return choices[0];
	const count = choices.reduce((sum, choice) => sum + choice.length, 0);
	return count > MAX_READINGS ? ANYTHING : [...new Set(choices.flat())];
}

function all(demands: ReadonlyArray<readonly Reading[]>): readonly Reading[] {
	let readings = ANYTHING;
	for (const demand of demands) {
		if (demand === ANYTHING) continue;
		if (readings.length * demand.length > MAX_READINGS) return ANYTHING;
		readings =
			readings === ANYTHING
				? demand
				: readings.flatMap((left) => demand.map((right) => [...left, ...right]));
		if (readings.some((reading) => reading.length > MAX_PARTS)) return ANYTHING;
	}
	return readings;
}
