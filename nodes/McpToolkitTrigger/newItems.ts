// The event New Items: a tool is called at each poll, and the entries not seen before go out.
import type { INodeExecutionData, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { asBinaryData, storeFiles } from '../data/binary';
import { pathsWhere } from '../data/fieldPath';
import { blocksOf, dataOf } from '../data/resultData';
import { rowsIn } from '../data/rows';
import {
	type ClientSettings,
	ConnectionScope,
	callTool,
	describeDeclined,
	endUnusedShared,
	readArguments,
} from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import {
	TOOL_INPUT,
	chosenTool,
	enteredArguments,
	toolFormCheck,
} from '../n8n/editor/argumentInput';
import { textParameter } from '../n8n/editor/pickers';
import { toNodeError } from '../n8n/errors';
import { toDataObject } from '../n8n/items';
import { Fault, type JsonObject, isObject, objectsIn, shorten, valueAt } from '../util';
import { Memory, assertFewEnough, findUnseen, idOf } from './memory';
import { Outages, type Poll, isPublishedByHand, readClient, valuesOf } from './watching';

/** As they were typed: an expression such as "since yesterday" gives other arguments at each poll. */
function argumentsAsTyped(entered: JsonObject): unknown {
	const form = valueAt(entered, TOOL_INPUT.form, 'value');
	if (isObject(form)) return form;
	try {
		return readArguments(entered[TOOL_INPUT.json]);
	} catch {
		return entered[TOOL_INPUT.json];
	}
}

function itemMemory(context: IPollFunctions): Memory {
	const { entered } = valuesOf(context);
	const asTyped = { parameter: (name: string): unknown => entered[name] };
	const names = ['toolName', 'splitField', 'idField'].map((name) => textParameter(asTyped, name));
	return new Memory(context, [names, argumentsAsTyped(entered)]);
}

/** Without Split Field the whole list would be one entry, and every old row would come with each new one. */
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

/** Only for the test event: once published, an entry without an ID is compared whole. */
function assertHasId(entries: JsonObject[], idField: string): void {
	if (idField === '' || entries.length === 0 || entries.some((one) => idOf(one, idField))) return;
	const fields = pathsWhere(entries[0], (value) => !isObject(value) && !Array.isArray(value));
	throw new Fault(
		'invalid-settings',
		`No entry has a value in "${idField}". Set ID Field to one of their fields (${shorten(fields.join(', '), 500)}), or leave it empty to compare whole entries.`,
	);
}

async function fetchEntries({ context, scope, client }: Poll) {
	const values = valuesOf(context);
	const { result, declined } = await callTool(scope, client, {
		name: chosenTool(values),
		args: enteredArguments(values),
		answers: readCallOptions(values.parameter('options')).answers,
		validateArguments: toolFormCheck(values),
	});
	// What a tool says after a refusal is no list of entries.
	if (declined.length > 0) throw new Fault('tool-failed', describeDeclined(declined));
	const { value } = dataOf(result);
	const idField = textParameter(values, 'idField');
	const splitField = textParameter(values, 'splitField');
	if (splitField === '') assertSplit(value, idField);
	const entries = value === undefined || value === null ? [] : rowsIn(value, splitField);
	assertFewEnough(entries);
	return { result, entries, idField };
}

/** As in a step, the result's files go on the first item. */
async function toItems({ context }: Poll, entries: JsonObject[], result: JsonObject) {
	if (entries.length === 0) return [];
	const items: INodeExecutionData[] = entries.map((entry) => ({ json: toDataObject(entry) }));
	const { files } = await storeFiles(context.helpers, blocksOf(result));
	if (files.length > 0) items[0].binary = asBinaryData(files);
	return items;
}

/** The first poll only takes note of what there is. One that fails leaves the memory as it was. */
export async function newItems(poll: Poll): Promise<INodeExecutionData[]> {
	const { result, entries, idField } = await fetchEntries(poll);
	const memory = itemMemory(poll.context);
	const before = memory.get();
	const { unseen, seen } = findUnseen(entries, idField, before ?? '');
	const items = before === undefined ? [] : await toItems(poll, unseen, result);
	// n8n drops the items of a poll that outlasts its trigger.
	poll.scope.signal.throwIfAborted();
	memory.set(seen);
	return items;
}

export async function sampleItem(poll: Poll): Promise<INodeExecutionData[]> {
	const { result, entries, idField } = await fetchEntries(poll);
	assertHasId(entries, idField);
	return await toItems(poll, entries.slice(0, 1), result);
}

const PART = 'tool';

/** A published New Items. Each poll has connections of its own, as an execution has. */
export class Poller {
	readonly outages: Outages;
	private underWay?: { scope: ConnectionScope; items: Promise<unknown> };
	private client?: ClientSettings;

	constructor(context: ITriggerFunctions) {
		this.outages = new Outages(context, 0);
	}

	/** A poll that falls due during the one before is left out. */
	async poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
		if (this.underWay) return [];
		const scope = new ConnectionScope();
		const items = this.pollIn(context, scope);
		this.underWay = { scope, items };
		return await items.finally(() => {
			this.underWay = undefined;
			void scope.end();
		});
	}

	async close(): Promise<void> {
		await Promise.allSettled([this.underWay?.scope.end(), this.underWay?.items]);
		endUnusedShared(this.client?.servers ?? []);
	}

	private async pollIn(
		context: IPollFunctions,
		scope: ConnectionScope,
	): Promise<INodeExecutionData[]> {
		try {
			this.client = await readClient(context);
			const items = await newItems({ context, scope, client: this.client });
			this.outages.noteSuccess(PART);
			return items;
		} catch (cause) {
			if (scope.signal.aborted) return [];
			const error = toNodeError(context.getNode(), cause, 0, this.client?.mask);
			// n8n saves the memory on publishing and then only with an event, so the first poll must work.
			if (itemMemory(context).isEmpty && isPublishedByHand(context)) throw error;
			this.outages.noteFailure(PART, cause, this.client?.mask);
			return [];
		}
	}
}
