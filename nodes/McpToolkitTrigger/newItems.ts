import type { INodeExecutionData, IPollFunctions } from 'n8n-workflow';
import { asBinaryData, storeFiles } from '../data/binary';
import { pathsWhere } from '../data/fieldPath';
import { blocksOf, dataOf } from '../data/resultData';
import { rowsIn } from '../data/rows';
import {
	type ClientSettings,
	type ConnectionScope,
	callTool,
	describeDeclined,
	readArguments,
} from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import { TOOL_INPUT, givenArguments, toolFormCheck } from '../n8n/editor/argumentInput';
import { type NodeValues, textParameter } from '../n8n/editor/pickers';
import { toDataObject } from '../n8n/items';
import { Fault, type JsonObject, isObject, objectsIn, shorten, valueAt } from '../util';
import { valuesOf } from './context';
import { Memory } from './memory';
import { assertFewEnough, idOf, sift } from './seenEntries';

/** As they were typed: an expression such as "since yesterday" gives other arguments at each poll. */
function enteredArguments(entered: JsonObject): unknown {
	const form = valueAt(entered, TOOL_INPUT.form, 'value');
	if (isObject(form)) return form;
	try {
		return readArguments(entered[TOOL_INPUT.json]);
	} catch {
		return entered[TOOL_INPUT.json];
	}
}

export function itemMemory(context: IPollFunctions): Memory {
	const { entered } = valuesOf(context);
	const asTyped = { parameter: (name: string): unknown => entered[name] };
	const names = ['toolName', 'splitField', 'idField'].map((name) => textParameter(asTyped, name));
	return new Memory(context, [names, enteredArguments(entered)]);
}

async function callChosenTool(
	scope: ConnectionScope,
	client: ClientSettings,
	values: NodeValues,
): Promise<JsonObject> {
	const name = textParameter(values, 'toolName');
	if (name === '') throw new Fault('invalid-arguments', 'Tool Name is empty. Choose a tool.');
	const args = readArguments(givenArguments(values, TOOL_INPUT));
	const { answers } = readCallOptions(values.parameter('options'));
	const validateArguments = toolFormCheck(values);
	const { result, declined } = await callTool(scope, client, {
		name,
		args,
		answers,
		validateArguments,
	});
	// What a tool says after a refusal is no list of entries.
	if (declined.length > 0) throw new Fault('tool-failed', describeDeclined(declined));
	return result;
}

/** Else the whole list would be one entry, and every old row would come with each new one. */
function assertSplit(value: unknown, idField: string): void {
	if (!isObject(value) || idField === '' || idOf(value, idField)) return;
	const holdsEntries = (list: unknown): boolean =>
		objectsIn(list).some((entry) => idOf(entry, idField));
	const [path] = pathsWhere(value, holdsEntries);
	if (path === undefined) return;
	throw new Fault(
		'invalid-settings',
		`The entries with the field "${idField}" are in a list inside the tool's result. Set Split Field to ${shorten(path, 200)}.`,
	);
}

function entriesIn(result: JsonObject, values: NodeValues): JsonObject[] {
	const { value } = dataOf(result);
	if (value === undefined || value === null) return [];
	const splitField = textParameter(values, 'splitField');
	if (splitField === '') assertSplit(value, textParameter(values, 'idField'));
	const entries = rowsIn(value, splitField);
	assertFewEnough(entries);
	return entries;
}

/** As in a step, the result's files go on the first item. */
async function toItems(
	context: IPollFunctions,
	entries: JsonObject[],
	result: JsonObject,
): Promise<INodeExecutionData[]> {
	if (entries.length === 0) return [];
	const items: INodeExecutionData[] = entries.map((entry) => ({ json: toDataObject(entry) }));
	const { files } = await storeFiles(context.helpers, blocksOf(result));
	if (files.length > 0) items[0].binary = asBinaryData(files);
	return items;
}

/** The first poll only takes note of what there is. One that fails leaves the memory as it was. */
export async function newItems(
	context: IPollFunctions,
	scope: ConnectionScope,
	client: ClientSettings,
): Promise<INodeExecutionData[]> {
	const values = valuesOf(context);
	const result = await callChosenTool(scope, client, values);
	const memory = itemMemory(context);
	const before = memory.get();
	const idField = textParameter(values, 'idField');
	const { unseen, seen } = sift(entriesIn(result, values), idField, before ?? '');
	const items = before === undefined ? [] : await toItems(context, unseen, result);
	// n8n drops the items of a poll that outlasts its trigger.
	scope.signal.throwIfAborted();
	memory.set(seen);
	return items;
}

/** A published workflow compares such entries whole, so the test is where a typing error can show. */
function assertHasId(entries: JsonObject[], idField: string): void {
	if (idField === '' || entries.length === 0 || entries.some((one) => idOf(one, idField))) return;
	const fields = pathsWhere(entries[0], (value) => !isObject(value) && !Array.isArray(value));
	throw new Fault(
		'invalid-settings',
		`No entry has a value in "${idField}". Set ID Field to one of their fields (${shorten(fields.join(', '), 500)}), or leave it empty to compare whole entries.`,
	);
}

export async function sampleItem(
	context: IPollFunctions,
	scope: ConnectionScope,
	client: ClientSettings,
): Promise<INodeExecutionData[]> {
	const values = valuesOf(context);
	const result = await callChosenTool(scope, client, values);
	const entries = entriesIn(result, values);
	assertHasId(entries, textParameter(values, 'idField'));
	return await toItems(context, entries.slice(0, 1), result);
}
