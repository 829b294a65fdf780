// The event New Items: a tool is called at each poll, and the entries not seen before go out.
import type {
	INodeExecutionData,
	IPollFunctions,
	ITriggerFunctions,
	NodeOperationError,
} from 'n8n-workflow';
import { asBinaryData, storeFiles } from '../data/binary';
import type { Page } from '../data/page';
import { blocksOf } from '../data/resultData';
import {
	type ClientSettings,
	ConnectionScope,
	endUnusedShared,
	readArguments,
	serverOfTool,
} from '../mcp';
import { TOOL_INPUT } from '../n8n/editor/argumentInput';
import { textParameter } from '../n8n/editor/pickers';
import { toNodeError } from '../n8n/errors';
import { toDataObject } from '../n8n/items';
import { Fault, type JsonObject, isObject, parseJson, valueAt } from '../util';
import { Listing, isNewestFirst, isOldestFirst } from './entries';
import {
	MOST_REMEMBERED,
	Memory,
	assertFewEnough,
	credentialIdOf,
	digest,
	digestsIn,
	findUnseen,
	keyOf,
} from './memory';
import { Outages, isPublishedByHand, readClient } from './watching';

/** The memory's parts: the entries ever seen, and what else is known of the last poll. */
const SEEN = '';
const LAST = 'last';
/** Where every entry reads differently at each poll, so many seen ones in a row end the paging. */
const ENOUGH_SEEN = 200;
const GAPS = {
	cut: 'the trigger stopped at Max Pages before it had read all that is new. Raise Max Pages, or have the tool list the newest first.',
	burst:
		'none that the tool gave had been seen before. Turn on Paging, ask the tool for more entries, or poll more often.',
	edited:
		'after an edit of the trigger, unseen entries below the seen ones were taken for old, but the list is not plainly newest first. Check the end of the list once.',
	unlisted:
		'the tool counts more than before, but gave no new one. Turn on Paging, or have the tool list the newest first.',
};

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
	const entered = context.getNode().parameters;
	const asTyped = (name: string) => textParameter({ parameter: () => entered[name] }, name);
	const [tool, splitField, idField] = ['toolName', 'splitField', 'idField'].map(asTyped);
	// Without an ID an entry is known by its content, which depends on how the result is read.
	const identity = idField || [splitField, asTyped('readAs')];
	const former = [[tool, splitField, idField], argumentsAsTyped(entered)];
	const formerSource = digest([credentialIdOf(context), entered.event, former]);
	return new Memory(context, digest([tool, identity]), formerSource);
}

/** As in a step, a page's files go on the first item. */
async function toItems(
	context: IPollFunctions,
	entries: JsonObject[],
	pages: Page[],
): Promise<INodeExecutionData[]> {
	const items: INodeExecutionData[] = entries.map((entry) => ({ json: toDataObject(entry) }));
	const going = new Set(entries);
	const sources = pages.filter(({ rows }) => rows.some((row) => going.has(row)));
	const blocks = sources.flatMap(({ result }) => blocksOf(result));
	const { files } = await storeFiles(context.helpers, blocks);
	if (files.length > 0) items[0].binary = asBinaryData(files);
	return items;
}

export async function sampleItem(listing: Listing): Promise<INodeExecutionData[]> {
	const { entries, pages } = await listing.read(false, ({ length }) => length > 0);
	return await toItems(listing.poll.context, entries.slice(0, 1), pages);
}

/**
 * The first poll only takes note of what there is. One that fails leaves the memory as it was.
 * @param warn Is told when entries may have been missed.
 */
export async function newItems(
	listing: Listing,
	warn: (gap: NodeOperationError) => void,
	memory = itemMemory(listing.poll.context),
): Promise<INodeExecutionData[]> {
	const { context, client, scope } = listing.poll;
	const { tool, idField, paging, reading } = listing;
	const server = serverOfTool(client, tool);
	const before = memory.get(SEEN, server);
	const known = digestsIn(before);
	const isKnown = (entry: JsonObject): boolean => known.has(keyOf(entry, idField));
	const { parameters } = context.getNode();
	const request = digest([argumentsAsTyped(parameters), reading.splitField, paging]);
	const credential = credentialIdOf(context);
	const stored = parseJson(memory.get(LAST, server) ?? '');
	// The memory of an earlier release has no such part, and was made without paging.
	const last = isObject(stored) ? stored : { credential, request: !paging && request };
	const isEdited = last.request !== request || last.credential !== credential;

	const readsAll = before === undefined || isEdited;
	const isCaughtUp = catchingUp(isKnown, digestsIn(String(last.top ?? '')), idField);
	const { pages, entries, isCut } = await listing.read(
		last.isList === true,
		(all, page) => all.length > MOST_REMEMBERED || (!readsAll && isCaughtUp(all, page)),
	);
	assertFewEnough(entries);
	const lastKnown = entries.findLastIndex(isKnown);
	const isAscending = isOldestFirst(entries, idField);
	const isList = pages.some(({ count }) => count !== undefined) || last.isList === true;
	// Another credential may be another account. An earlier release may have read the list as one text.
	const isOther = last.credential !== credential || (!stored && wasReadAsText(pages[0], listing));
	const isFirst = before === undefined || (isOther && lastKnown < 0 && known.size > 0);
	// An edit may bring older entries into view, which follow those that were seen.
	const looksFurther = isEdited && last.isWhole !== true && lastKnown >= 0 && !isAscending;
	const recent = new Set(looksFurther ? entries.slice(0, lastKnown) : entries);
	const { unseen, seen } = findUnseen(entries, idField, isFirst ? '' : before);
	const going = isFirst ? [] : unseen.filter((one) => recent.has(one));
	const items = await toItems(context, going, pages);
	// n8n drops the items of a poll that outlasts its trigger.
	scope.signal.throwIfAborted();

	const isWhole = paging !== undefined && !isCut && (readsAll || last.isWhole === true);
	const top = paging && pages[0]?.rows.slice(0, ENOUGH_SEEN).map(digest).join('');
	const most = Math.max(entries.length, isEdited ? 0 : Number(last.most ?? 0));
	const total = pages[0]?.total ?? 0;
	const now = { credential, request, most, isList, isWhole, top, total };
	memory.set({ [SEEN]: seen, [LAST]: JSON.stringify(now) }, server);
	const isFull = !paging && isList && mayBeFull(pages[0], Number(last.most ?? known.size > 0));
	const sharesNone = !isFirst && lastKnown < 0;
	const hasGrown = !readsAll && total > Math.max(entries.length, Number(last.total ?? total));
	let gap: string | undefined;
	if (isCut && (sharesNone || !isNewestFirst(entries, idField))) gap = GAPS.cut;
	else if (sharesNone && isFull) gap = GAPS.burst;
	else if (!paging && hasGrown && unseen.length === 0) gap = GAPS.unlisted;
	else if (!isFirst && going.length < unseen.length && !isNewestFirst(entries, idField))
		gap = GAPS.edited;
	const missing = gap && new Fault('limit', `Some entries may be missing: ${gap}`);
	if (missing) warn(toNodeError(context.getNode(), missing, 0));
	return items;
}

/**
 * One seen entry is not enough, as it may be pinned, or lifted above new ones by an edit.
 * @param top The contents of the last poll's first entries.
 */
function catchingUp(isKnown: (entry: JsonObject) => boolean, top: Set<string>, idField: string) {
	return (entries: JsonObject[], { rows }: Page): boolean => {
		if (rows.length === 0 || entries.length < 2 || !rows.every(isKnown)) return false;
		const latest = entries.slice(-ENOUGH_SEEN);
		const isSettled =
			latest.some((entry) => top.has(digest(entry))) ||
			(latest.length === ENOUGH_SEEN && latest.every(isKnown));
		return isSettled && isNewestFirst(latest, idField);
	};
}

function wasReadAsText(page: Page | undefined, { reading }: Listing): boolean {
	if (!page?.count || reading.splitField !== '') return false;
	const text = blocksOf(page.result).find((block) => block.text)?.text;
	return typeof text === 'string' && !Array.isArray(parseJson(text));
}

/** A list that is shorter than an earlier one had room for all that is new. */
function mayBeFull({ rows, hasMore, total = 0 }: Page, most: number): boolean {
	return hasMore ?? (total > rows.length || (most > 0 && rows.length >= most));
}

const PART = 'tool';

/** A published New Items. Each poll has connections of its own, as an execution has. */
export class Poller {
	readonly outages: Outages;
	private underWay?: { scope: ConnectionScope; items: Promise<unknown> };
	private client?: ClientSettings;
	private isFirst = true;

	constructor(private readonly trigger: ITriggerFunctions) {
		this.outages = new Outages(trigger, 0);
	}

	/** A poll that falls due during the one before is left out. */
	async poll(context: IPollFunctions): Promise<INodeExecutionData[]> {
		if (this.underWay) return [];
		const [scope, memory] = [new ConnectionScope(), itemMemory(context)];
		const [isFirst, isByHand] = [this.isFirst, isPublishedByHand(context)];
		this.isFirst = false;
		const prepared = this.prepare(context, scope);
		const items = this.run(prepared, memory, scope, isFirst && isByHand).finally(() => {
			this.underWay = undefined;
			void scope.end();
		});
		this.underWay = { scope, items };
		if (!isFirst || isByHand || memory.isEmpty) return await items;
		// At its start n8n publishes one workflow after another, and waits for each first poll.
		void items.then((late) => late.length > 0 && this.trigger.emit([late]));
		await Promise.allSettled([prepared]);
		return [];
	}

	async close(): Promise<void> {
		await Promise.allSettled([this.underWay?.scope.end(), this.underWay?.items]);
		endUnusedShared(this.client?.servers ?? []);
	}

	private async prepare(context: IPollFunctions, scope: ConnectionScope): Promise<Listing> {
		this.client = await readClient(context);
		return new Listing({ context, scope, client: this.client });
	}

	private async run(
		prepared: Promise<Listing>,
		memory: Memory,
		scope: ConnectionScope,
		isPublishing: boolean,
	): Promise<INodeExecutionData[]> {
		try {
			const items = await newItems(
				await prepared,
				(gap) => this.outages.report('gap', gap),
				memory,
			);
			this.outages.noteSuccess(PART);
			return items;
		} catch (cause) {
			if (scope.signal.aborted) return [];
			// Without a first look nothing can be called new, and a wrong setting will not mend itself.
			const isSetting = cause instanceof Fault && cause.code === 'invalid-settings';
			if (isPublishing && (isSetting || memory.isEmpty))
				throw toNodeError(this.trigger.getNode(), cause, 0, this.client?.mask);
			this.outages.noteFailure(PART, cause, this.client?.mask);
			return [];
		}
	}
}
