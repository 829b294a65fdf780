// Output: Data. Needs no context of n8n, so a step and a trigger give the same rows.
import { Fault, type JsonObject, isObject, shorten } from '../util';
import { keysOf, opened, pathsWhere, valuesAt } from './fieldPath';
import { plainTextOf } from './resultData';

function asRow(entry: unknown): JsonObject {
	return isObject(entry) ? entry : { value: entry };
}

function describeLists(value: unknown): string {
	if (Array.isArray(value) && pathsWhere(value, Array.isArray).length === 0)
		return 'The result is a list itself, so leave Split Field empty.';
	const lists = pathsWhere(value, Array.isArray).map((path) => shorten(path, 200));
	if (lists.length > 0) return `Set Split Field to one of its lists: ${lists.join(', ')}.`;
	const text = plainTextOf(value);
	const said = text === undefined ? ' ' : ` It is this text: ${shorten(text, 300)}\n`;
	return `It holds no list.${said}Leave Split Field empty to see all of it.`;
}

function listsAt(value: unknown, splitField: string): unknown[] {
	const found = valuesAt(value, splitField).map(opened);
	// The wrapper that a Python server shows under Output: Full Result is already taken off.
	if (found.length === 0 && keysOf(splitField)[0] === 'result') {
		const inner = valuesAt({ result: value }, splitField).map(opened);
		if (inner.length > 0 && inner.every(Array.isArray)) return inner;
	}
	if (found.length === 0 && Array.isArray(value) && value.length === 0) return [];
	// Go servers send an empty list as null.
	if (found.length > 0 && found.every((list) => list === null || Array.isArray(list))) return found;
	const problem =
		found.length === 0
			? `The tool ran, but its result has no field "${splitField}".`
			: `The tool ran, but "${splitField}" in its result is not a list.`;
	throw new Fault('invalid-settings', `${problem} ${describeLists(value)}`);
}

/** An object is one row, and a list one row an entry. `splitField` names a list inside the value. */
export function rowsIn(value: unknown, splitField = ''): JsonObject[] {
	if (splitField.trim() !== '')
		return listsAt(value, splitField.trim()).flatMap((list) =>
			Array.isArray(list) ? list.map(asRow) : [],
		);
	if (value === undefined) return [{}];
	return Array.isArray(value) ? value.map(asRow) : [asRow(value)];
}
