import { LongNumber } from './longNumber';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
	if (typeof value !== 'object' || value === null) return false;
	return !Array.isArray(value) && !(value instanceof LongNumber);
}

/** The value that the text spells, or undefined where it is not JSON. */
export function parseJson(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return undefined;
	}
}

export function objectsIn(value: unknown): JsonObject[] {
	return Array.isArray(value) ? value.filter(isObject) : [];
}

export function textOrNothing(value: unknown): string | undefined {
	return typeof value === 'string' ? value : undefined;
}

/** The value at a path of keys, or undefined where the path ends early. */
export function valueAt(root: unknown, ...path: Array<string | number>): unknown {
	return path.reduce<unknown>(
		(value, key) =>
			typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined,
		root,
	);
}

/** Whether objects and arrays nest more than `levels` deep. It never recurses further than that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
	if (typeof value !== 'object' || value === null) return false;
	// A date from an expression is sent as text, whatever it holds inside.
	if ('toJSON' in value && typeof value.toJSON === 'function') return false;
	return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

/**
 * About the length of a parsed value's JSON, without the cost of writing it. Infinite where it nests
 * more than `levels` deep.
 */
export function lengthAsJson(value: unknown, levels: number): number {
	if (typeof value === 'string') return value.length + 2;
	if (typeof value !== 'object' || value === null) return String(value).length;
	if (levels === 0) return Infinity;
	let length = 2;
	if (Array.isArray(value))
		for (const entry of value) length += lengthAsJson(entry, levels - 1) + 1;
	else
		for (const key in value)
			length += key.length + 4 + lengthAsJson(Reflect.get(value, key), levels - 1);
	return length;
}

/** JSON text that does not depend on the order of keys. */
export function canonicalJson(value: unknown): string {
	if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
	// A date has no keys to tell it from another.
	if (!isObject(value) || typeof value.toJSON === 'function') return JSON.stringify(value ?? null);
	const members = Object.keys(value)
		.filter((key) => value[key] !== undefined)
		.sort()
		.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
	return `{${members.join(',')}}`;
}

/** A field's text. An expression can put an object or a list there, which the parsers read as JSON. */
export function asText(value: unknown): string {
	return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}
