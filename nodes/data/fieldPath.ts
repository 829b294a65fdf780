// Fields inside a result, named as a user types them: `data.rows`, `pages[0].rows`.
import { Fault, type JsonObject, isObject, parseJsonKeepingDigits } from '../util';

const SEARCH = { levels: 6, values: 5000, names: 10 };

type FieldTest = (value: unknown, path: string) => boolean;

/** Text that spells an object or a list, read as that. Any other value stays as it is. */
export function opened(value: unknown): unknown {
	if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
	return parseJsonKeepingDigits(value) ?? value;
}

export function keysOf(path: string): string[] {
	return path
		.replace(/\[\s*["']?([^[\]"']*)["']?\s*\]/g, '.$1')
		.split('.')
		.map((key) => key.trim())
		.filter((key) => key !== '');
}

interface Field {
	value: unknown;
	/** The object that has it. */
	holder?: JsonObject;
}

function follow(field: Field, keys: string[]): Field[] {
	if (keys.length === 0) return field.value === undefined ? [] : [field];
	const value = opened(field.value);
	if (Array.isArray(value)) {
		return /^\d+$/.test(keys[0])
			? follow({ value: value[Number(keys[0])] }, keys.slice(1))
			: value.flatMap((entry) => follow({ value: entry }, keys));
	}
	if (!isObject(value)) return [];
	// A name may hold dots itself, as `@odata.nextLink` does.
	for (let count = keys.length; count > 0; count--) {
		const key = keys.slice(0, count).join('.');
		if (Object.hasOwn(value, key))
			return follow({ value: value[key], holder: value }, keys.slice(count));
	}
	return [];
}

/** What stands at the path: nothing, one field, or one for each entry of a list on the way. */
export function fieldsAt(root: unknown, path: string): Field[] {
	return follow({ value: root }, keysOf(path));
}

export function valuesAt(root: unknown, path: string): unknown[] {
	return fieldsAt(root, path).map(({ value }) => value);
}

/** The first few paths whose value passes the test, nearest first, for an error to name. */
export function pathsWhere(root: unknown, test: FieldTest, { intoLists = true } = {}): string[] {
	const found = new Set<string>();
	const queue = [{ value: root, keys: new Array<string>() }];
	for (const { value, keys } of queue) {
		if (keys.length > 0 && test(value, keys.join('.'))) found.add(keys.join('.'));
		if (found.size === SEARCH.names) break;
		const holder = intoLists && Array.isArray(value) ? value[0] : value;
		if (!isObject(holder) || keys.length === SEARCH.levels) continue;
		for (const key of Object.keys(holder).slice(0, SEARCH.values - queue.length))
			queue.push({ value: opened(holder[key]), keys: [...keys, key] });
	}
	return [...found];
}

/** Those that do not lead through a list, and so belong to the result and not to a row. */
export function outerPaths(root: unknown, test: FieldTest): string[] {
	return pathsWhere(root, test, { intoLists: false });
}

function placed(given: unknown, [key, ...rest]: string[], value: unknown, path: string): unknown {
	if (key === undefined) return value;
	const holder = opened(given) ?? (key === '0' ? [] : {});
	if (isObject(holder)) {
		const inner = Object.hasOwn(holder, key) ? holder[key] : undefined;
		return { ...holder, [key]: placed(inner, rest, value, path) };
	}
	const index = Number(key);
	if (Array.isArray(holder) && /^\d+$/.test(key) && index <= holder.length)
		return holder.toSpliced(index, 1, placed(holder[index], rest, value, path));
	throw new Fault(
		'invalid-arguments',
		`"${path}" cannot be set, as the tool's parameters have no place for "${key}" there. The entries of a list are counted from 0, without gaps.`,
	);
}

/** A copy of the arguments with the value at the path. Undefined leaves them as they are. */
export function withValueAt(args: JsonObject, path: string, value: unknown): JsonObject {
	if (value === undefined) return args;
	const copy = placed(args, Object.hasOwn(args, path) ? [path] : keysOf(path), value, path);
	return isObject(copy) ? copy : args;
}
