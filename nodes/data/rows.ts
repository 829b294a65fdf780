// Output: Data. The rows, files and notes of a result, put together as output items.
import type { IBinaryKeyData } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { Fault, type JsonObject, isObject, shorten } from '../util';
import { type StoredFiles, asBinaryData } from './binary';
import { keysOf, opened, pathsWhere, valuesAt } from './fieldPath';
import type { ReadAs } from './readAsField';
import { type ResultData, plainTextOf } from './resultData';

/** What the user is told besides the items. */
export interface Feedback {
	/** Shown above the node's output when it has ended, once for each `kind`. */
	hint(kind: string, text: string, type?: 'info' | 'warning'): void;
	/** `describe` is called only when a message is due. */
	progress(describe: () => string): void;
}

/** What reading a result needs from the node that asked for it. */
export interface ResultRequest {
	/** The index of the input item. */
	item: number;
	client: ClientSettings;
	splitField: string;
	readAs: ReadAs;
	reporter: Feedback;
}

/** An output item, before it is paired with its input. */
export interface Row {
	json: JsonObject;
	binary?: IBinaryKeyData;
}

function asRow(entry: unknown): JsonObject {
	return isObject(entry) ? entry : { value: entry };
}

function describeLists(value: unknown): string {
	const lists = pathsWhere(value, Array.isArray).map((path) => shorten(path, 200));
	if (lists.length > 0) return `Set Split Field to one of its lists: ${lists.join(', ')}.`;
	if (Array.isArray(value)) return 'The result is a list itself, so leave Split Field empty.';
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
	const field = splitField.trim();
	if (field !== '') return listsAt(value, field).filter(Array.isArray).flat().map(asRow);
	if (value === undefined) return [{}];
	return Array.isArray(value) ? value.map(asRow) : [asRow(value)];
}

/** Most tools put their rows inside an object, and Split Field is easy to miss under Options. */
function suggestSplit({ reporter, client }: ResultRequest, value: unknown): void {
	const isTable = (list: unknown) => Array.isArray(list) && list.length > 1 && list.every(isObject);
	const tables = isObject(value) ? pathsWhere(value, isTable) : [];
	if (tables.length === 0) return;
	const names = shorten(client.mask(tables.join(' or ')), 300);
	const text = `To get one item for each row, add the option Split Field and enter: ${names}`;
	reporter.hint('split', text, 'info');
}

export function dataRows(request: ResultRequest, { value, headings }: ResultData): JsonObject[] {
	if (headings.length > 0) {
		const said = shorten(request.client.mask(headings.join(' ')), 500);
		request.reporter.hint('headings', `Beside the data, the server said: ${said}`, 'info');
	}
	if (request.splitField === '' && request.item === 0) suggestSplit(request, value);
	return rowsIn(value, request.splitField);
}

/**
 * Files and `notes` go on the first row, as a copy on each would be saved and sent on many times.
 * Without a row, they get an item of their own.
 */
export function withExtras(
	request: ResultRequest,
	rows: JsonObject[],
	stored: StoredFiles[],
	notes: JsonObject = {},
): Row[] {
	const items: Row[] = rows.map((json) => ({ json }));
	const binary = asBinaryData(stored.flatMap(({ files }) => files));
	const unreadable = stored.flatMap((one) => one.unreadable);
	if (unreadable.length > 0)
		request.reporter.hint('unreadable', `${unreadable[0].error} See unreadableFiles in the item.`);
	const all = unreadable.length > 0 ? { ...notes, unreadableFiles: unreadable } : notes;
	if (binary || Object.keys(all).length > 0) items[0] = { json: { ...rows[0], ...all }, binary };
	return items;
}
