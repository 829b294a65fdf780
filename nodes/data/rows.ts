// Output: Data. The rows, files and notes of a result, put together as output items.
import type { IBinaryKeyData } from 'n8n-workflow';
import type { ClientSettings, Mask } from '../mcp';
import { invalid } from '../settings';
import { type JsonObject, LIMITS, asText, isObject, shorten, tooManyItems, valueAt } from '../util';
import { type StoredFiles, asBinaryData } from './binary';
import { fieldsAt, keysOf, outerPaths, pathsWhere, valuesAt } from './fieldPath';
import { formatThatReads, readText } from './formats/readText';
import { namedRows } from './formats/tables';
import { type ReadAs, formatName } from './readAsField';
import { type ResultData, plainTextOf, soleTextOf } from './resultData';

const QUOTED_CHARACTERS = 500;
const COLUMNS = /(?:^|\.)(?:col(?:umn)?s|(?:column|field)_?names|fields|headers?|schema)$/i;

/** What the user is told besides the items. */
export interface Feedback {
	/** Shown above the node's output when it has ended, once for each `kind`. */
	hint(kind: string, text: string, type?: 'info' | 'warning'): void;
	/** `describe` is called only when a message is due. */
	progress(describe: () => string): void;
	/** Throws where these rows would take the node's run past its limit of items. */
	countRows(count: number): void;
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

/** Words that a result holds alone, if a choice of Read As would make rows of them. */
function adviseFormat(value: unknown): string | undefined {
	const format = formatThatReads(soleTextOf(value) ?? '');
	return format && `To get one item for each row, set Read As to ${format}.`;
}

function quoted(value: unknown, mask: Mask): string {
	return shorten(mask(plainTextOf(value) ?? asText(value)), QUOTED_CHARACTERS);
}

function describeLists(value: unknown): string {
	const lists = pathsWhere(value, Array.isArray).map((path) => shorten(path, 200));
	if (lists.length > 0) return `Set Split Field to one of its lists: ${lists.join(', ')}.`;
	if (Array.isArray(value)) return 'The result is a list itself, so leave Split Field empty.';
	return `It holds no list. ${adviseFormat(value) ?? 'Leave Split Field empty to see all of it.'}`;
}

/** APIs report a failure in fields of their own, and many servers pass that on without `isError`. */
function reportsFailure(value: unknown): boolean {
	if (!isObject(value)) return false;
	const { ok, success, status, error, errors } = value;
	const isFilled = (said: unknown): boolean =>
		typeof said === 'string' ? said !== '' : Object.keys(said ?? {}).length > 0;
	return ok === false || success === false || status === 'error' || [error, errors].some(isFilled);
}

function namesIn(columns: unknown): string[] | undefined {
	const names = Array.isArray(columns) ? columns.map((one) => valueAt(one, 'name') ?? one) : [];
	return names.length > 0 && names.every((name) => typeof name === 'string') ? names : undefined;
}

/** Rows that are lists of cells get their names from the list of columns beside them. */
function withColumnNames(list: unknown[], holder?: JsonObject): unknown[] {
	if (!list.every(Array.isArray)) return list;
	const [path] = outerPaths(
		holder,
		(found, at) => COLUMNS.test(at) && namesIn(found) !== undefined,
	);
	const names = path === undefined ? undefined : namesIn(valuesAt(holder, path)[0]);
	if (!names || list.some((cells) => cells.length > names.length)) return list;
	return namedRows(names, list);
}

function entriesAt(value: unknown, splitField: string, mask: Mask): unknown[] {
	const listsIn = (root: unknown) =>
		fieldsAt(root, splitField).map(({ value: found, holder }) => {
			const list = typeof found === 'string' ? readText(found, 'auto')?.value : found;
			// Go servers send an empty list as null.
			return Array.isArray(list) ? withColumnNames(list, holder) : list === null ? [] : undefined;
		});
	let lists = listsIn(value);
	// The wrapper that a Python server shows under Output: Full Result is already taken off.
	if (lists.length === 0 && keysOf(splitField)[0] === 'result')
		lists = listsIn({ result: value }).filter(Array.isArray);
	const isEmpty = Array.isArray(value) && value.length === 0;
	const areLists = (lists.length > 0 || isEmpty) && lists.every(Array.isArray);
	const entries = areLists ? lists.flat() : [];
	if (entries.length > 0 || (areLists && !reportsFailure(value))) return entries;
	const lack = areLists ? `no rows in "${splitField}"` : `no field "${splitField}"`;
	const problem =
		areLists || lists.length === 0
			? `its result has ${lack}`
			: `"${splitField}" in its result is not a list`;
	const advice = reportsFailure(value) ? '' : ` ${describeLists(value)}`;
	const said = value === undefined ? '' : ` The server said: ${quoted(value, mask)}`;
	throw invalid(`The tool ran, but ${problem}.${advice}${said}`);
}

/** An object is one row, and a list one row an entry. `splitField` names a list inside the value. */
export function rowsIn(value: unknown, splitField = '', mask: Mask = (text) => text): JsonObject[] {
	const field = splitField.trim();
	const entries = field === '' ? value : entriesAt(value, field, mask);
	if (!Array.isArray(entries)) return [value === undefined ? {} : asRow(value)];
	if (entries.length > LIMITS.items) throw tooManyItems();
	return entries.map(asRow);
}

/** Most tools put their rows inside an object, and Split Field is easy to miss under Options. */
function suggestSplit({ reporter, client }: ResultRequest, value: unknown): void {
	const isRow = (entry: unknown) => typeof entry === 'object' && entry !== null;
	const isTable = (list: unknown) => Array.isArray(list) && list.length > 1 && list.every(isRow);
	const tables = isObject(value) ? pathsWhere(value, isTable) : [];
	if (tables.length === 0) return;
	const names = shorten(client.mask(tables.join(' or ')), 300);
	const text = `To get one item for each row, add the option Split Field and enter: ${names}`;
	reporter.hint('split', text, 'info');
}

export function dataRows(
	request: ResultRequest,
	{ value, headings, facts, isText }: ResultData,
): JsonObject[] {
	const { client, readAs, reporter, splitField } = request;
	if (isText && readAs !== 'auto' && readAs !== 'text') {
		const advice = adviseFormat(value) ?? 'To go on with such a reply, set Read As to Automatic.';
		throw invalid(
			`The tool ran, but Read As is ${formatName(readAs)}, and its text holds no such data. ${advice} The server said: ${quoted(value, client.mask)}`,
		);
	}
	if (headings.length > 0 || facts) {
		const said = shorten(client.mask([...headings, asText(facts)].join(' ').trim()), 500);
		reporter.hint('headings', `Beside the data, the server said: ${said}`, 'info');
	}
	if (splitField === '' && request.item === 0) {
		suggestSplit(request, value);
		const advice = readAs === 'auto' && adviseFormat(value);
		if (advice) reporter.hint('format', `${advice} It is under Options.`, 'info');
	}
	const rows = rowsIn(value, splitField, client.mask);
	reporter.countRows(rows.length);
	return rows;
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
