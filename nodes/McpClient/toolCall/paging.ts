// Calls a tool until its pages end. Stopping for any other reason is never silent.
import { createHash } from 'node:crypto';
import { valuesAt, withValueAt } from '../../data/fieldPath';
import { type ResultData, blocksOf, dataOf } from '../../data/resultData';
import type { Outcome } from '../../mcp';
import { textParameter } from '../../n8n/editor/pickers';
import { Fault, type JsonObject, LIMITS, canonicalJson, valueAt } from '../../util';
import { followedBy } from '../followedBy';
import type { StepRequest } from '../operations/operation';
import { splitFieldOf } from '../results/toRows';
import { numberWithin } from '../stepOptions';
import { toolSchema } from './autoMap';
import { PageRows, nextCursor, refuseMissedCursor, refuseUncounted } from './pageContent';
import { DEFAULT_MAX_PAGES, PAGING_MODES, type PagingMode } from './pagingFields';

interface Paging {
	mode: PagingMode;
	parameter: string;
	cursorField: string;
	maxPages: number;
}

export interface Page extends Outcome {
	data: ResultData;
}

function filled(request: StepRequest, name: string, label: string, meaning: string): string {
	const text = textParameter(request, name);
	if (text !== '') return text;
	throw new Fault('invalid-settings', `${label} is empty. Give the name of ${meaning}.`);
}

export function chosenPaging(request: StepRequest): Paging | undefined {
	const mode = PAGING_MODES.find((known) => known === request.parameter('paging'));
	if (!mode) return undefined;
	return {
		mode,
		parameter: filled(
			request,
			'pageParameter',
			'Page Parameter',
			"the tool's parameter for the page",
		),
		cursorField:
			mode === 'cursor'
				? filled(request, 'nextCursorField', 'Next Cursor Field', 'the field that holds the cursor')
				: '',
		maxPages: numberWithin(request.parameter('maxPages'), DEFAULT_MAX_PAGES, 1, LIMITS.resultPages),
	};
}

/** What the user gave, else what the tool says: some count their pages from 0. */
async function firstPosition(request: StepRequest, tool: string, args: JsonObject, paging: Paging) {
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
	const schema = valueAt(await toolSchema(request, tool), 'properties', paging.parameter);
	const stated = [valueAt(schema, 'default'), valueAt(schema, 'minimum')];
	return stated.find((value) => value === 0 || value === 1) ?? (paging.mode === 'page' ? 1 : 0);
}

function digest(value: unknown): string {
	return createHash('sha256').update(JSON.stringify(value)).digest('base64');
}

function stopEarly(request: StepRequest, fault: Fault): void {
	if (request.options.keepPartialPages === true) {
		const text = `Rows may be missing. ${request.client.mask(fault.message)}`;
		return request.reporter.hint('paging', text);
	}
	const advice = 'To get the rows read so far, turn on the option Keep Rows If Paging Stops Early.';
	throw fault.reworded(followedBy(fault.message, advice));
}

/** Some tools answer a page past the last with an error or a sentence. Only the user can tell. */
function mayBeTheEnd({ code }: Fault): boolean {
	return ['tool-failed', 'server-error', 'invalid-settings'].includes(code);
}

export async function* pagesOf(
	request: StepRequest,
	tool: string,
	args: JsonObject,
	paging: Paging,
	call: (args: JsonObject) => Promise<Outcome>,
): AsyncGenerator<Page> {
	const { mode, parameter, cursorField, maxPages } = paging;
	const { reporter } = request;
	const stop = (problem: string): void => stopEarly(request, new Fault('limit', problem));
	const ignored = `Check that Page Parameter ("${parameter}") is the name that the tool uses.`;
	const pageRows = new PageRows(splitFieldOf(request), cursorField);
	const seenPages = new Set<string>();
	const seenCursors = new Set<string>();
	let position: unknown = await firstPosition(request, tool, args, paging);

	for (let number = 1; number <= maxPages; number++) {
		let page: Page;
		let rows: unknown[];
		try {
			const outcome = await call(withValueAt(args, parameter, position));
			page = { ...outcome, data: dataOf(outcome.result) };
			rows = pageRows.of(page.data.value);
		} catch (error) {
			if (number === 1 || !(error instanceof Fault)) throw error;
			const fault = error.reworded(`Page ${number}: ${error.message}`);
			if (mayBeTheEnd(fault)) return stopEarly(request, fault);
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
		const content = digest([rows, files]);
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
