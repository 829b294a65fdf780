// Calls a tool until a result shows that nothing is left. Stopping for any other reason is never silent.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '../mcp';
import { type NodeValues, textParameter } from '../n8n/editor/pickers';
import { invalid } from '../settings';
import { Fault, type JsonObject, LIMITS, asText, followedBy, numberWithin, shorten } from '../util';
import { keysOf } from './fieldPath';
import { type Page, PageReader, type Reading, idOfRow, saysNothingLeft, wordsIn } from './page';
import { type PageParameter, adviseCursor, cursorIn, pageParameterOf } from './pagePosition';
import { DEFAULT_MAX_PAGES, PAGING_MODES, type PagingMode } from './pagingFields';
import { blocksOf } from './resultData';
import type { ResultRequest } from './rows';

/** How a tool that counts from 1 turns down page 0. */
const BELOW_FIRST_PAGE = /\b1\b|greater|positive|negative|invalid|range|minimum|-32602/i;

export interface Paging {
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

export function chosenPaging(values: NodeValues, keepPartialPages = false): Paging | undefined {
	const mode = PAGING_MODES.find((known) => known === values.parameter('paging'));
	if (!mode) return undefined;
	const parameter = textParameter(values, 'pageParameter');
	const cursorField = mode === 'cursor' ? textParameter(values, 'nextCursorField') : '';
	if (keysOf(parameter).length === 0)
		throw invalid("Page Parameter is empty. Give the name of the tool's parameter for the page.");
	if (mode === 'cursor' && cursorField === '')
		throw invalid('Next Cursor Field is empty. Give the name of the field that holds the cursor.');
	const given = values.parameter('maxPages');
	const maxPages = numberWithin(given, DEFAULT_MAX_PAGES, 1, LIMITS.resultPages);
	return { mode, parameter, cursorField, maxPages, keepPartialPages };
}

/** The tool answered, but not with a page. */
function isRefusal(error: unknown): error is Fault {
	const codes = ['tool-failed', 'server-error', 'invalid-settings'];
	return error instanceof Fault && codes.includes(error.code);
}

const wordsOf = ({ message }: Fault): string => message.replace(/^[^:]*: /, '').split('\n')[0];
const filesOf = ({ result }: Page) => blocksOf(result).filter(({ type }) => type !== 'text');
const identitiesOf = (page: Page): string[] =>
	[...page.rows, ...filesOf(page)].map((row) => asText(idOfRow(row) ?? row));

function startAlike(one: Page, other: Page): boolean {
	const [these, those] = [identitiesOf(one), identitiesOf(other)];
	return those.length > 0 && these.slice(0, those.length).every((id, at) => id === those[at]);
}

/** How many rows a page repeats from the end of the one before, as when a new row pushed them down. */
function overlap(before: JsonObject[], rows: JsonObject[]): number {
	const [earlier, ids] = [before.map(idOfRow), rows.map(idOfRow)];
	const areIds = (all: unknown[]) => !all.includes(undefined) && new Set(all).size === all.length;
	const from = earlier.indexOf(ids[0]);
	if (from < 0 || !areIds(earlier) || !areIds(ids)) return 0;
	const count = before.length - from;
	return isDeepStrictEqual(before.slice(from), rows.slice(0, count)) ? count : 0;
}

/** The pages of one listing. */
export class Pager {
	/** Max Pages were given, and there is more. */
	isCut = false;
	private readonly reader: PageReader;
	/** What was asked in order to find the first page, by position. */
	private readonly asked = new Map<unknown, Promise<Page>>();
	private readonly contents: string[] = [];
	private readonly cursors = new Set<string>();
	/** The rows of each page so far, without repeats. */
	private readonly sizes: number[] = [];
	private rowsGiven = 0;
	private rowsReceived = 0;
	/** A total says nothing where rows were skipped or cannot be counted. */
	private isCounting = true;
	private total?: number;
	private last?: Page;
	private hasCalled = false;
	/** Of the first call, whose page may be only a probe. */
	private restarted?: string;

	private constructor(
		private readonly reading: Reading,
		private readonly tool: PagedTool,
		private readonly parameter: PageParameter,
		private readonly paging: Paging,
	) {
		this.reader = new PageReader(reading, paging.cursorField);
	}

	static async open(reading: Reading, tool: PagedTool, args: JsonObject, paging: Paging) {
		const parameter = pageParameterOf(await tool.schema(), args, paging.parameter);
		if (paging.mode === 'cursor' || Number.isInteger(Number(parameter.given ?? 0)))
			return new Pager(reading, tool, parameter, paging);
		throw new Fault(
			'invalid-arguments',
			`Paging counts on from "${paging.parameter}", so that must be a whole number or left empty.`,
		);
	}

	/** @param isEnough Says of a page that the caller will ask for no further one. */
	async *pages(isEnough: (page: Page) => boolean = () => false): AsyncGenerator<Page> {
		let words: string | undefined;
		let count = 0;
		for await (const page of this.pagesFrom(await this.firstPosition(isEnough))) {
			words = count++ > 0 || filesOf(page).length > 0 ? undefined : wordsIn(page.rows[0]);
			yield page;
		}
		// "Busy" is no listing. Pages of a document are longer, or several.
		const isLine = this.reading.readAs === 'auto' && /^.{1,300}$/.test(words?.trim() ?? '');
		if (!words || !isLine || this.sizes[0] > 0) return;
		throw new Fault(
			'tool-failed',
			`The tool gave text in place of rows. To take it as it is, set Read As to Text. It gave: ${this.reading.client.mask(words)}`,
		);
	}

	private async *pagesFrom(position: unknown): AsyncGenerator<Page> {
		for (let number = 1; ; number++) {
			const page = await this.pageAt(position, number);
			if (!page || this.isRepeat(page, position, number)) return;
			const rows = page.rows.slice(overlap(this.last?.rows ?? [], page.rows));
			const isEmpty = page.isEmpty || (rows.length === 0 && page.rows.length > 0);
			this.isCut = number > this.paging.maxPages && !isEmpty;
			if (this.isCut) return;
			this.note(page, page.rows.length - rows.length);
			if (!isEmpty || number === 1)
				yield { ...page, rows, restarted: number === 1 ? this.restarted : undefined };
			const next = this.nextPosition(page, position, number, isEmpty);
			if (next === undefined) return this.assertAllRead(page, number);
			// One call past Max Pages may still show that nothing was left.
			const mayBeOver = number === this.paging.maxPages && this.mayBeOver(page);
			this.isCut = number >= this.paging.maxPages && !mayBeOver;
			if (this.isCut) return;
			position = next;
		}
	}

	private async read(position: unknown): Promise<Page> {
		const isFirst = !this.hasCalled;
		this.hasCalled = true;
		const outcome = await this.tool.call(this.parameter.at(position));
		if (isFirst) this.restarted = outcome.restarted;
		else if (outcome.restarted)
			throw new Fault('connection-lost', `The pages may not belong together. ${outcome.restarted}`);
		return this.reader.read(outcome);
	}

	private async firstPosition(isEnough: (page: Page) => boolean): Promise<unknown> {
		const { given, stated } = this.parameter;
		const { mode } = this.paging;
		const firsts = mode === 'page' ? ['0', '1'] : ['0', asText(stated('default'))];
		this.isCounting = given === undefined || firsts.includes(asText(given));
		if (mode === 'cursor') return given;
		if (given !== undefined) return Number(given);
		// A 0 there proves nothing: in many schemas it stands for "not given".
		if ([stated('default'), stated('minimum')].includes(1)) return 1;
		if (stated('exclusiveMinimum') === 0) return 1;
		return mode === 'offset' ? 0 : await this.findFirstPage(isEnough);
	}

	/** Pages count from 1 if page 1 is what the tool gives when it is asked for none. */
	private async findFirstPage(isEnough: (page: Page) => boolean): Promise<number> {
		const { isRequired } = this.parameter;
		const ask = async (position: number, sent: unknown): Promise<Page> => {
			const page = this.read(sent);
			this.asked.set(position, page);
			return await page;
		};
		let first: Page;
		try {
			first = await ask(0, isRequired ? 0 : undefined);
		} catch (error) {
			if (isRequired && isRefusal(error) && BELOW_FIRST_PAGE.test(error.message)) return 1;
			throw error;
		}
		if (first.isEmpty && isRequired) return 1;
		if (first.hasMore === false || (first.isEmpty && !first.hasMore) || isEnough(first)) return 0;
		// A failure comes up again when it is that page's turn.
		const one = await ask(1, 1).catch(() => undefined);
		if (!one) return 0;
		if (startAlike(first, one) || (first.isEmpty && one.isEmpty)) return 1;
		const known = new Set(identitiesOf(first));
		if (isRequired || !identitiesOf(one).some((id) => known.has(id))) return 0;
		// The list has changed meanwhile, or the tool gives all of it unless it is asked for a page.
		const zero = await ask(0, 0);
		return zero.isEmpty || startAlike(zero, one) ? 1 : 0;
	}

	/** Undefined where the tool refuses a page that lies past the last. */
	private async pageAt(position: unknown, number: number): Promise<Page | undefined> {
		try {
			return await (this.asked.get(position) ?? this.read(position));
		} catch (error) {
			if (number === 1 || !(error instanceof Fault)) throw error;
			const isPast = this.isComplete || (saysNothingLeft(wordsOf(error)) && !this.isShortOfTotal);
			if (isRefusal(error) && isPast) return undefined;
			throw error.reworded(`Page ${number}: ${error.message}`);
		}
	}

	/** Some tools give their last page for any later one. Any other repeat is a fault. */
	private isRepeat(page: Page, position: unknown, number: number): boolean {
		const content = JSON.stringify([page.rows, filesOf(page)]);
		const hash = createHash('sha256').update(content).digest('base64');
		const earlier = page.isEmpty ? -1 : this.contents.indexOf(hash);
		this.contents.push(hash);
		if (earlier < 0) return false;
		const hasAll = this.isComplete || (this.isCounting && this.total === this.rowsGiven);
		const isLastAgain = earlier === number - 2 && this.wasLastShort;
		const isBackAtStart = earlier === 0 && asText(position) === '0';
		if ((hasAll || isLastAgain || isBackAtStart) && !page.hasMore && !this.isShortOfTotal)
			return true;
		throw this.stuck(`Page ${number} is the same as an earlier page.`);
	}

	private note(page: Page, repeated: number): void {
		if (this.paging.mode === 'offset' && page.count === undefined && filesOf(page).length === 0) {
			const words = this.reading.client.mask(wordsIn(page.data.value) ?? '');
			throw invalid(
				`The tool ran, but Paging By Offset cannot count rows in plain text. Choose its format under Read As, or another kind of Paging. It gave: ${shorten(words, 300)}`,
			);
		}
		const count = page.count ?? 0;
		if (page.count === undefined || (count === 0 && !page.isEmpty)) this.isCounting = false;
		this.sizes.push(count - repeated);
		this.rowsGiven += count - repeated;
		this.rowsReceived += count;
		// Past the last row, some tools count 0.
		this.total = page.total || this.total;
		this.last = page;
	}

	/** Undefined at the end. */
	private nextPosition(page: Page, position: unknown, number: number, isEmpty: boolean): unknown {
		if (page.hasMore === false) return undefined;
		if (this.paging.mode === 'cursor') return this.nextCursor(page, position, number, isEmpty);
		const hasMore = page.hasMore ?? this.hasPagesLeft(page, number);
		if (page.isEmpty && !hasMore) return undefined;
		if (this.paging.mode === 'page') return Number(position) + 1;
		if (!page.isEmpty) return Number(position) + (page.rows.length || filesOf(page).length);
		throw this.stuck(`Page ${number} says that there is more, but has no rows to count on by.`);
	}

	private nextCursor(page: Page, position: unknown, number: number, isEmpty: boolean): unknown {
		const { cursorField, parameter } = this.paging;
		const { cursor, hasField, isOfRow } = cursorIn(page, cursorField);
		this.cursors.add(asText(position));
		const text = asText(cursor);
		// As in Redis, where a scan is over once its cursor is back at 0.
		const start = asText(this.parameter.given ?? this.parameter.stated('default'));
		const isOver = number > 1 ? [start, '0', '-1'].includes(text) : text === '0' && start === '0';
		const isMissing = cursor === undefined || (isOver && !isOfRow && !page.hasMore);
		if (!isMissing && !this.cursors.has(text)) return cursor;
		if (!isMissing && (page.hasMore || !(isEmpty || this.isComplete)))
			throw this.stuck(`Page ${number} gave a cursor that was already used.`);
		const hasMore = page.hasMore || this.isShortOfTotal || this.hasPagesLeft(page, number);
		if (!hasMore && number > 1) return undefined;
		const advice = adviseCursor({ ...page, hasMore }, cursorField, parameter, this.reading);
		if (advice === undefined || (hasField && !page.hasMore && number > 1)) return undefined;
		throw invalid(
			`The tool ran, but page ${number} has no cursor in "${cursorField}", though more may follow. ${advice}`,
		);
	}

	private assertAllRead(page: Page, number: number): void {
		if (page.hasMore === false || !this.isShortOfTotal) return;
		throw new Fault(
			'server-error',
			`The pages ended at page ${number} with ${this.rowsGiven} rows, but the tool counts ${this.total} in all.`,
		);
	}

	private stuck(problem: string): Fault {
		const advice = `Check that Page Parameter ("${this.paging.parameter}") is the name that the tool uses.`;
		return new Fault('server-error', `${problem} ${advice}`);
	}

	private mayBeOver(page: Page): boolean {
		if (this.isShortOfTotal) return false;
		if (this.paging.mode !== 'cursor') return !page.hasMore;
		return this.isComplete || this.wasLastShort || cursorIn(page, this.paging.cursorField).isOfRow;
	}

	private hasPagesLeft({ totalPages = 0 }: Page, number: number): boolean {
		return this.isCounting && number < totalPages;
	}

	private get isShortOfTotal(): boolean {
		return this.isCounting && this.rowsReceived < (this.total ?? 0);
	}

	/** In many results `total` counts only the page's own rows, so one that does proves nothing. */
	private get isComplete(): boolean {
		const { total, rowsGiven, sizes, last } = this;
		const hasAllRows = total === rowsGiven && rowsGiven > (last?.count ?? 0);
		return this.isCounting && (hasAllRows || last?.totalPages === sizes.length);
	}

	/** Only after full pages. It is no end by itself, as a tool may filter a page after it has cut it. */
	private get wasLastShort(): boolean {
		const [full, ...later] = this.sizes;
		return (later.pop() ?? full) < full && later.every((size) => size === full);
	}
}

/** The step's items are made from `data`, which must hold just the page's rows. */
function withRowsAsData({ splitField }: Reading, page: Page): Page {
	const { data, rows } = page;
	const isWhole = splitField === '' && !Array.isArray(data.value) && !page.isEmpty;
	if (isWhole) return page;
	const value = splitField === '' ? rows : { [keysOf(splitField).join('.')]: rows };
	return { ...page, data: { ...data, value, isText: false } };
}

/** The pages for one item of a step. */
export async function* pagesOf(
	request: ResultRequest,
	tool: PagedTool,
	args: JsonObject,
	paging: Paging,
): AsyncGenerator<Page> {
	const { reporter } = request;
	const pager = await Pager.open(request, tool, args, paging);
	let count = 0;
	try {
		for await (const page of pager.pages()) {
			yield withRowsAsData(request, page);
			count++;
			reporter.progress(() => `Item ${request.item}: ${count} pages read`);
		}
		if (!pager.isCut) return;
		throw invalid(
			`The pages had not ended after ${paging.maxPages}, which is Max Pages. Raise it, or ask the tool for less.`,
		);
	} catch (error) {
		if (count === 0 || !isRefusal(error)) throw error;
		if (paging.keepPartialPages)
			return reporter.hint('paging', `Rows may be missing. ${request.client.mask(error.message)}`);
		const advice =
			'To get the rows read so far, turn on the option Keep Rows If Paging Stops Early.';
		throw error.reworded(followedBy(error.message, advice));
	}
}
