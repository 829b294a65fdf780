// The rows, files and notes of a result, put together as a node's output items.
import type { IBinaryKeyData } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { type JsonObject, isObject, shorten } from '../util';
import { type StoredFiles, asBinaryData } from './binary';
import { pathsWhere } from './fieldPath';
import type { ResultData } from './resultData';
import { rowsIn } from './rows';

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
	reporter: Feedback;
}

/** An output item, before it is paired with its input. */
export interface Row {
	json: JsonObject;
	binary?: IBinaryKeyData;
}

function isTable(value: unknown): boolean {
	return Array.isArray(value) && value.length > 1 && value.every(isObject);
}

/** Most tools put their rows inside an object, and Split Field is easy to miss under Options. */
function suggestSplit({ reporter, client }: ResultRequest, value: unknown): void {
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
