import { type JsonObject, isObject } from '../../util';
import type { Shape } from './shape';

/** Gemini's rule for a parameter's name. Anthropic's is a little wider. */
const ACCEPTED = /^[a-zA-Z_]\w{0,63}$/;
const MAX_STEM_LENGTH = 54;

/** Agent 3 writes its own values over these arguments. */
const OVERWRITTEN = new Set(['tool', 'toolCallId']);

/** LangChain's Gemini converters take these for keywords at any depth, and Zod loses `__proto__`. */
const MISTAKEN = new Set([
	'strict',
	'additionalProperties',
	'$schema',
	'anyOf',
	'oneOf',
	'exclusiveMinimum',
	'__proto__',
]);

/** For each property that cannot be offered under its own name, another that is free. */
export function aliasesOf(shape: Shape, isRoot: boolean): Map<string, string> {
	const taken = new Set(shape.properties?.keys());
	const aliases = new Map<string, string>();
	for (const name of shape.properties?.keys() ?? []) {
		if (!MISTAKEN.has(name) && !(isRoot && (OVERWRITTEN.has(name) || !ACCEPTED.test(name))))
			continue;
		const stem = name
			.replace(/\W+/g, '_')
			.replace(/^(?=\d|$)/, '_')
			.slice(0, MAX_STEM_LENGTH);
		let alias = MISTAKEN.has(stem) || OVERWRITTEN.has(stem) ? `${stem}_` : stem;
		for (let count = aliases.size + 2; taken.has(alias); count++) alias = `${stem}_${count}`;
		taken.add(alias);
		aliases.set(name, alias);
	}
	return aliases;
}

/** The arguments under the server's own names. */
export function restoreNames(args: JsonObject, shape: Shape, isRoot = true): JsonObject {
	const aliases = aliasesOf(shape, isRoot);
	const realNames = new Map([...aliases].map(([name, alias]) => [alias, name]));
	const entries = Object.entries(args).flatMap(([key, value]) => {
		const alias = aliases.get(key);
		if (alias !== undefined && Object.hasOwn(args, alias)) return [];
		const name = realNames.get(key) ?? key;
		return [[name, restoreWithin(value, shape.properties?.get(name))]];
	});
	return Object.fromEntries(entries);
}

function restoreWithin(value: unknown, shape: Shape | undefined): unknown {
	if (shape?.items && Array.isArray(value))
		return value.map((item) => restoreWithin(item, shape.items));
	return shape?.properties && isObject(value) ? restoreNames(value, shape, false) : value;
}
