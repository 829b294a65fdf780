// Calls a tool until its pages end. Stopping for any other reason is never silent.
import { createHash } from 'node:crypto';
import type { Outcome } from '../mcp';
import { type NodeValues, textParameter } from '../n8n/editor/pickers';
import {
	Fault,
	type JsonObject,
	LIMITS,
	canonicalJson,
	followedBy,
	isObject,
	numberWithin,
	shorten,
	valueAt,
} from '../util';
import { opened, outerPaths, valuesAt, withValueAt } from './fieldPath';
import { DEFAULT_MAX_PAGES, PAGING_MODES, type PagingMode } from './pagingFields';
import { type ResultData, blocksOf, dataOf, plainTextOf } from './resultData';
import { type ResultRequest, rowsIn } from './rows';

interface Paging {
	mode: PagingMode;
	parameter: string;
	cursorField: string;
	maxPages: number;
	keepPartialPages: boolean;
}

interface PagedTool {
	call(args: JsonObject): Promise<Outcome>;
	schema(): Promise<JsonObject>;
}

type Page = Outcome & { data: ResultData };

export function chosenPaging(values: NodeValues, keepPartialPages: boolean): Paging | undefined {
	const mode = PAGING_MODES.find((known) => known === values.parameter('paging'));
	if (!mode) return undefined;
	const parameter = textParameter(values, 'pageParameter');
	const cursorField = mode === 'cursor' ? textParameter(values, 'nextCursorField') : '';
	const empty = (label: string, meaning: string): Fault =>
		new Fault('invalid-settings', `${label} is empty. Give the name of ${meaning}.`);
	if (parameter === '') throw empty('Page Parameter', "the tool's parameter for the page");
	if (mode === 'cursor' && cursorField === '')
		throw empty('Next Cursor Field', 'the field that holds the cursor');
	const given = values.parameter('maxPages');
	const maxPages = numberWithin(given, DEFAULT_MAX_PAGES, 1, LIMITS.resultPages);
	return { mode, parameter, cursorField, maxPages, keepPartialPages };
}

/** What the user gave, else what the tool says: some count their pages from 0. */
async function firstPosition(tool: PagedTool, args: JsonObject, paging: Paging) {
	const [given] = valuesAt(args, paging.parameter);
	const isGiven = given !== undefined && given !== null && given !== '';
	if (paging.mode === 'cursor') return isGiven ? given : undefined;
	if (isGiven && Number.isInteger(Number(given))) return Number(given);
	if (isGiven) {
		throw new Fault(
			'invalid-arguments',
			`Paging counts on from "${paging.parameter}", so that must be a whole number or left empty.`,
		);
	}
	const schema = valueAt(await tool.schema(), 'properties', paging.parameter);
	const stated = [valueAt(schema, 'default'), valueAt(schema, 'minimum')];
	return stated.find((value) => value === 0 || value === 1) ?? (paging.mode === 'page' ? 1 : 0);
}

function stopEarly(request: ResultRequest, paging: Paging, fault: Fault): void {
	if (paging.keepPartialPages) {
		const text = `Rows may be missing. ${request.client.mask(fault.message)}`;
		return request.reporter.hint('paging', text);
	}
	const advice = 'To get the rows read so far, turn on the option Keep Rows If Paging Stops Early.';
	throw fault.reworded(followedBy(fault.message, advice));
}

export async function* pagesOf(
	request: ResultRequest,
	tool: PagedTool,
	args: JsonObject,
	paging: Paging,
): AsyncGenerator<Page> {
	const { mode, parameter, cursorField, maxPages } = paging;
	const { reporter } = request;
	const stop = (problem: string): void => stopEarly(request, paging, new Fault('limit', problem));
	const ignored = `Check that Page Parameter ("${parameter}") is the name that the tool uses.`;
	const pageRows = new PageRows(request.splitField, cursorField);
	const seenPages = new Set<string>();
	const seenCursors = new Set<string>();
	let position: unknown = await firstPosition(tool, args, paging);

	for (let number = 1; number <= maxPages; number++) {
		let page: Page;
		let rows: unknown[];
		try {
			const outcome = await tool.call(withValueAt(args, parameter, position));
			page = { ...outcome, data: dataOf(outcome.result) };
			rows = pageRows.of(page.data.value);
		} catch (error) {
			if (number === 1 || !(error instanceof Fault)) throw error;
			const fault = error.reworded(`Page ${number}: ${error.message}`);
			// Some tools answer a page past the last with an error or a sentence. Only the user can tell.
			if (['tool-failed', 'server-error', 'invalid-settings'].includes(fault.code))
				return stopEarly(request, paging, fault);
			throw fault;
		}
		const { value } = page.data;
		const files = blocksOf(page.result).filter(({ type }) => type !== 'text');
		if (mode === 'offset' && files.length === 0) refuseUncounted(value);
		const next = mode === 'cursor' ? nextCursor(value, page.result, cursorField) : undefined;
		seenCursors.add(canonicalJson(position));
		const isCursorNew = next?.cursor !== undefined && !seenCursors.has(canonicalJson(next.cursor));

		if (rows.length === 0 && files.length === 0) {
			if (number === 1 && value !== undefined) yield page;
			const text = `Paging ended at page ${number}, which was empty, though it gave a further cursor.`;
			if (isCursorNew) reporter.hint('empty page', text);
			return;
		}
		const content = createHash('sha256')
			.update(JSON.stringify([rows, files]))
			.digest('base64');
		if (seenPages.has(content))
			return stop(`Page ${number} is the same as an earlier page. ${ignored}`);
		seenPages.add(content);
		if (next && !next.hasField && number === 1) {
			refuseMissedCursor(value, cursorField);
			const text = `One page was read, as the result has no field "${cursorField}".`;
			reporter.hint('one page', text, 'info');
		}
		yield page;
		reporter.progress(() => `Item ${request.item}: ${number} pages read`);

		if (!next) position = Number(position) + (mode === 'page' ? 1 : rows.length || files.length);
		else if (isCursorNew) position = next.cursor;
		else if (next.cursor === undefined) return;
		else return stop(`Page ${number} gave a cursor that was already used. ${ignored}`);
	}
	stop(
		`The pages had not ended after ${maxPages}, which is Max Pages. Raise it, or ask the tool for less.`,
	);
}

const LIKE_A_CURSOR =
	/(?:^|\.)(?:next|cursor|[^.]*(?:next_?(?:cursor|page|token)|end_?cursor|continuation)[^.]*)$/i;

function isCursor(value: unknown): boolean {
	return value !== undefined && value !== null && value !== '' && typeof value !== 'boolean';
}

/** Finds the rows that count towards the end and the offset, in the pages of one item. */
class PageRows {
	/** What the pages so far have been: lists of rows, or objects. */
	private shape?: 'list' | 'object';

	/** @param cursorField Empty unless the paging is by cursor. */
	constructor(
		private readonly splitField: string,
		private readonly cursorField: string,
	) {}

	of(value: unknown): unknown[] {
		if (value === undefined || (isObject(value) && Object.keys(value).length === 0)) return [];
		const text = plainTextOf(value);
		if (text === undefined) this.shape ??= Array.isArray(value) ? 'list' : 'object';
		else if (this.shape) {
			throw new Fault(
				'invalid-settings',
				`The tool gave text in place of rows: ${shorten(text, 300)}`,
			);
		}
		if (this.splitField !== '' || !isObject(value)) return rowsIn(value, this.splitField);
		// Where each row is a text block, a last page of one row is no list.
		if (this.shape === 'list') return [value];
		return this.cursorField === '' ? this.onlyList(value) : this.wholeUnlessEmpty(value);
	}

	private onlyList(page: JsonObject): unknown[] {
		const lists = outerPaths(page, Array.isArray);
		if (lists.length === 1) return rowsIn(page, lists[0]);
		if (lists.length === 0) return [page];
		throw new Fault(
			'invalid-settings',
			`The tool ran, but paging cannot tell which list in its result holds the rows. Set Output to Data, and the option Split Field to one of: ${lists.join(', ')}.`,
		);
	}

	/** A cursor needs no count. The page may be a part of a document, with an empty list beside it. */
	private wholeUnlessEmpty(page: JsonObject): unknown[] {
		const cursors = valuesAt(page, this.cursorField);
		const isContent = (found: unknown): boolean =>
			(typeof found === 'string' || Array.isArray(found)) &&
			found.length > 0 &&
			!cursors.includes(found);
		const isEmpty =
			outerPaths(page, Array.isArray).length > 0 && outerPaths(page, isContent).length === 0;
		return isEmpty ? [] : [page];
	}
}

/** The cursor is looked for in the data, in a block beside the rows, and in the result around them. */
function nextCursor(value: unknown, result: JsonObject, field: string) {
	const found = [value, result, result._meta].flatMap((holder) =>
		valuesAt(holder, field).slice(-1),
	);
	const cursor = found.find(isCursor);
	if (cursor === undefined && found.includes(true)) {
		throw new Fault(
			'invalid-settings',
			`The tool ran, but "${field}" in its result only says that there is more. Set Next Cursor Field to the field that holds the cursor, or choose another kind of Paging.`,
		);
	}
	return { cursor, hasField: found.length > 0 };
}

/** Counted as one row, a page of text would be followed by one that starts at its second row. */
function refuseUncounted(value: unknown): void {
	const text = plainTextOf(value);
	if (text === undefined) return;
	throw new Fault(
		'invalid-settings',
		`The tool ran, but Paging By Offset cannot count rows in plain text. Have the tool give JSON, or choose another kind of Paging. It gave: ${shorten(text, 300)}`,
	);
}

/** A mistyped field would end the paging after one page, as if there were no more. */
function refuseMissedCursor(value: unknown, field: string): void {
	const others = outerPaths(
		opened(value),
		(found, path) => typeof found !== 'object' && isCursor(found) && LIKE_A_CURSOR.test(path),
	);
	if (others.length === 0) return;
	throw new Fault(
		'invalid-settings',
		`The tool ran, but its result has no field "${field}", so only the first page would be read. Set Next Cursor Field to: ${others.join(' or ')}.`,
	);
}
