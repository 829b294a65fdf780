import { unescape } from 'node:querystring';

import { type JsonObject, LongNumber, isObject } from '../../util';

export const JSON_TYPES = [
	'string',
	'number',
	'integer',
	'boolean',
	'array',
	'object',
	'null',
] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** Hand-written schemas use the names of programming languages too, in any case. */
const TYPE_NAMES = new Map<string, JsonType>([
	...JSON_TYPES.map((type) => [type, type] as const),
	['str', 'string'],
	['int', 'integer'],
	['long', 'integer'],
	['float', 'number'],
	['double', 'number'],
	['bool', 'boolean'],
	['list', 'array'],
	['dict', 'object'],
]);

export function typeNamed(name: unknown): JsonType | undefined {
	return typeof name === 'string' ? TYPE_NAMES.get(name.toLowerCase()) : undefined;
}

export function typeOf(value: unknown): JsonType {
	if (value === null || value === undefined) return 'null';
	if (Array.isArray(value)) return 'array';
	if (value instanceof LongNumber) return 'integer';
	if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
	if (typeof value === 'string') return 'string';
	return typeof value === 'boolean' ? 'boolean' : 'object';
}

export function listOf(value: unknown): readonly unknown[] {
	return Array.isArray(value) ? value : [];
}

/** A member that the object itself holds, so that `constructor` is a name like any other. */
function own(holder: unknown, key: string): unknown {
	return isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

/** What a `$ref` points to inside the same schema. Nothing is ever fetched. */
export function resolveRef(root: JsonObject, ref: string): unknown {
	if (ref !== '#' && !ref.startsWith('#/')) return undefined;
	let target: unknown = root;
	for (const step of ref.split('/').slice(1)) {
		const key = unescape(step).replaceAll('~1', '/').replaceAll('~0', '~');
		target = Array.isArray(target) ? target[Number(key)] : own(target, key);
	}
	return target;
}
