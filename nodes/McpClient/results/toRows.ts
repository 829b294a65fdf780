// A server's answer to the items that it gives, under either choice of Output.
import { type StoredFiles, asBinaryData } from '../../data/binary';
import { pathsWhere } from '../../data/fieldPath';
import type { ResultData } from '../../data/resultData';
import { rowsIn } from '../../data/rows';
import { type UnreachableServer, describeUnreachable } from '../../mcp';
import { type JsonObject, isObject, shorten } from '../../util';
import { type Row, type StepRequest, detached } from '../operations/operation';

export function splitFieldOf({ options }: StepRequest): string {
	return String(options.splitField ?? '').trim();
}

function isTable(value: unknown): boolean {
	return Array.isArray(value) && value.length > 1 && value.every(isObject);
}

/** The option is folded away, and most tools wrap their rows. */
function suggestSplit({ reporter, client }: StepRequest, value: unknown): void {
	const tables = isObject(value) ? pathsWhere(value, isTable) : [];
	if (tables.length === 0) return;
	const names = shorten(client.mask(tables.join(' or ')), 300);
	const text = `To get one item for each row, add the option Split Field and enter: ${names}`;
	reporter.hint('split', text, 'info');
}

export function dataRows(request: StepRequest, { value, headings }: ResultData): JsonObject[] {
	if (headings.length > 0) {
		const said = shorten(request.client.mask(headings.join(' ')), 500);
		request.reporter.hint('headings', `Beside the data, the server said: ${said}`, 'info');
	}
	const splitField = splitFieldOf(request);
	if (splitField === '' && request.item === 0) suggestSplit(request, value);
	return rowsIn(value, splitField);
}

/**
 * Files and `notes` go on the first row, as a copy on each would be saved and sent on many times.
 * Without a row, they get an item of their own.
 */
export function withExtras(
	request: StepRequest,
	rows: JsonObject[],
	stored: StoredFiles[],
	notes: JsonObject = {},
): Row[] {
	const items: Row[] = rows.map((json) => ({ json }));
	const binary = asBinaryData(stored.flatMap(({ files }) => files.map((file) => file.binary)));
	const unreadable = stored.flatMap((one) => one.unreadable);
	if (unreadable.length > 0)
		request.reporter.hint('unreadable', `${unreadable[0].error} See unreadableFiles in the item.`);
	const all = unreadable.length > 0 ? { ...notes, unreadableFiles: unreadable } : notes;
	if (binary || Object.keys(all).length > 0) items[0] = { json: { ...rows[0], ...all }, binary };
	return items;
}

/** One item for each entry. Each says which servers are missing, as any may be the one that is kept. */
export function entryRows(
	request: StepRequest,
	entries: JsonObject[],
	unreachable: UnreachableServer[],
): Row[] {
	if (unreachable.length > 0)
		request.reporter.hint('unreachable', describeUnreachable(unreachable));
	const missing = unreachable.length > 0 ? { unreachableServers: unreachable } : {};
	return entries.map((entry) => ({ json: detached({ ...entry, ...missing }) }));
}
