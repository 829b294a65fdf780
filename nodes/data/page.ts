// What one result of a listing tool holds: its rows, what it says of the rest, or a failure.
import type { Outcome } from '../mcp';
import { Fault, type JsonObject, asText, isObject, shorten, textOrNothing } from '../util';
import { keysOf, opened, outerPaths, valuesAt } from './fieldPath';
import { type ResultData, blocksOf, dataOf } from './resultData';
import { type ResultRequest, rowsIn } from './rows';

/** Names of fields, in lower case and with letters only. */
const NAMES = {
	more: /^(?:has(?:more|next)\w*|istruncated|more(?:available|results|items|pages|records)*)$/,
	last: /^(?:is)?last(?:page)?$/,
	total:
		/^(?:total(?:count|results|items|records|rows|size|elements|entries|hits)?|(?:odata)?count|nbhits)$/,
	pages: /^(?:totalpages|numpages|nbpages|lastpage)$/,
	error: /^(?:is)?err(?:ors?|msg|ormessage)$/,
	success: /^(?:ok|success)$/,
	status: /^(?:(?:status|error|err)?code|status|message|msg|details?|reason|retryafter)$/,
	/** A field about the list, or an object of such fields. */
	paging:
		/^(?:info|links|offset|limit|next\w*|prev(?:ious)?(?:page)?)$|(?:meta(?:data)?|pages?(?:size|info|number)?|paging|pagination|cursors?)$/,
};
/** The ways to say it in a sentence. Any other words in place of a page are a failure. */
const NOTHING_LEFT = [
	// "No results found.", "0 issues match your query"
	/^(?:found )?(?:no|0)(?: [\w-]+){0,3} (?:found|left|returned|match\w*)\b/i,
	// "No tickets.", "You have no new messages", "Found 0 rows for page 3"
	/^(?:there are |you have |found )?(?:no|0)(?: \w+)? (?:\w+[^\Ws]s|data|\w+\(s\))(?:\W*$| (?:on|for|in|to) )/i,
	/^no (?:more(?: \w+)?|results|data|items|records|rows|entries)(?: available)?\W*$/i,
	/^(?:nothing (?:found|new|left)|end of (?:the )?(?:list|results)|empty(?: set| list)?)\W*$/i,
	/^(?:the |your )?(?:inbox|list|result|queue|table|page|folder|directory) is empty\W*$/i,
	/^(?:error: )?(?:page|offset)\b.* out of range/i,
	// An empty list, as Go and Python servers print it
	/^(?:null|None)$/,
];
/** "No credentials found" is no empty list. */
const TROUBLE =
	/token|credential|auth|permission|right|connect|session|server|host|response|upstream|database|module|\bspace|retr[yi]|attempt|credit|quota|limit|time|fail|try again|\bkeys?\b|\bsuch\b|no more requests/i;
const ERROR_TEXT = /^\W*(?:error|failed)\b/i;
const GOOD_STATUS = /^(?:ok|success)$/i;
const BAD_STATUS =
	/^[45]\d\d$|error|fail|timed?.?out|rate.?limit|too many|unavailable|denied|(?:could not|unable to) (?!find)/i;

export type Reading = Pick<ResultRequest, 'splitField' | 'readAs' | 'client'>;

export interface Page extends Outcome {
	data: ResultData;
	rows: JsonObject[];
	/** Neither rows nor files. */
	isEmpty: boolean;
	/** Undefined where the page is no list, as a part of a document is not. */
	count?: number;
	hasMore?: boolean;
	total?: number;
	totalPages?: number;
}

type Listed = Pick<Page, 'rows' | 'count'>;
type Fact = { name: string; value: unknown };

const nameOf = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, '');
const isBlank = (value: unknown): boolean =>
	typeof value === 'object' && value !== null ? Object.keys(value).length === 0 : !value;

export function saysNothingLeft(words: unknown): boolean {
	const text =
		typeof words === 'string' && words.length < 300
			? words.trim().replace(/^[^\p{L}\d]+/u, '')
			: '';
	return NOTHING_LEFT.some((words) => words.test(text)) && !TROUBLE.test(text);
}

/** The text of a result that holds nothing else. A Python server has it under `result`. */
export function wordsIn(value: unknown): string | undefined {
	const isSole = isObject(value) && Object.keys(value).length === 1;
	return isSole ? textOrNothing(value.text ?? value.result) : undefined;
}

export function idOfRow(row: JsonObject): unknown {
	return row.id ?? row._id ?? row.ID ?? row.Id ?? row.uuid;
}

/** The fields on the way to the rows, and in objects such as `pageInfo`. Others may count anything. */
function factsIn(holder: unknown, [step, ...rest]: string[]): Fact[] {
	if (!isObject(holder)) return [];
	return Object.entries(holder).flatMap(([key, value]) => {
		if (key === step) return rest.length > 0 ? factsIn(opened(value), rest) : [];
		const name = nameOf(key);
		return isObject(value) && NAMES.paging.test(name) ? factsIn(value, []) : [{ name, value }];
	});
}

function isFailure({ name, value }: Fact): boolean {
	if (NAMES.success.test(name)) return value === false;
	if (!NAMES.error.test(name) || typeof value === 'number') return false;
	return !isBlank(value) && !saysNothingLeft(value) && !GOOD_STATUS.test(asText(value));
}

/** Beside rows, a status may be that of the job which they belong to. */
function isBadStatus({ name, value }: Fact): boolean {
	return NAMES.status.test(name) && BAD_STATUS.test(asText(value)) && !saysNothingLeft(value);
}

function restOf(facts: Fact[]): Pick<Page, 'hasMore' | 'total' | 'totalPages'> {
	const named = (names: RegExp): string[] =>
		facts.filter(({ name }) => names.test(name)).map(({ value }) => asText(value).toLowerCase());
	const [more, last] = [named(NAMES.more), named(NAMES.last)];
	const largest = (names: RegExp): number | undefined => {
		const numbers = named(names).filter((text) => /^\d+$/.test(text));
		return numbers.length > 0 ? Math.max(...numbers.map(Number)) : undefined;
	};
	const saysEnd = more.includes('false') || last.includes('true');
	const hasMore =
		more.includes('true') ||
		more.includes('1') ||
		// `done: true` may be about a job, and so proves no end.
		[...last, ...named(/^done$/)].includes('false') ||
		(saysEnd ? false : undefined);
	return { hasMore, total: largest(NAMES.total), totalPages: largest(NAMES.pages) };
}

/** Whether an object has no rows, and only such fields as a page past the last would have. */
function isPastTheEnd(page: JsonObject, earlier: unknown): boolean {
	return Object.entries(page).every(([key, value]) => {
		const [name, before] = [nameOf(key), isObject(earlier) ? earlier[key] : undefined];
		if (isBlank(value) || saysNothingLeft(value)) return true;
		if (Array.isArray(value) || Array.isArray(before)) return false;
		if (isObject(value)) return isPastTheEnd(value, before);
		if (NAMES.status.test(name)) return value === before || GOOD_STATUS.test(asText(value));
		const isAboutList = [NAMES.more, NAMES.last, NAMES.total, NAMES.paging, NAMES.success];
		if (typeof value !== 'string' && isAboutList.some((names) => names.test(name))) return true;
		return before !== undefined || /next|cursor/.test(name);
	});
}

/** `{"error": "upstream timeout"}`, as against a row of a log that has such a field among others. */
export function isErrorAlone(row: JsonObject): boolean {
	const facts = factsIn(row, []);
	const isAboutIt = ({ name }: Fact): boolean =>
		[NAMES.error, NAMES.success, NAMES.status].some((names) => names.test(name));
	return facts.some(isFailure) && facts.every(isAboutIt);
}

/** `{"detail": "Not authenticated"}`, or an object with the status of a failed request. */
function isStatusAlone(page: JsonObject): boolean {
	const said = factsIn(page, []).filter(({ name }) => NAMES.status.test(name));
	const hasFailed = said.some(({ value }) => /^[45]\d\d$/.test(asText(value)));
	return hasFailed || said.length === Object.keys(page).length;
}

function failureIn({ client }: Reading, value: unknown): Fault {
	const text = wordsIn(value);
	const said = shorten(client.mask(text ?? asText(value)), 500);
	const what = text === undefined ? 'this' : 'text';
	return new Fault('tool-failed', `The tool gave ${what} in place of rows: ${said}`);
}

/** Reads the results of one listing in turn, as the earlier ones show what a page looks like. */
export class PageReader {
	/** The latest object that held rows. */
	private wrapper?: JsonObject;
	/** Where the pages are bare lists, the fields that all their rows have had. */
	private columns?: string[];
	private hasHadData = false;
	/** A page of words, which was no page if data follows. */
	private words?: unknown;

	/** @param cursorField Empty unless the paging is by cursor, which needs no count of rows. */
	constructor(
		private readonly reading: Reading,
		private readonly cursorField = '',
	) {}

	read(outcome: Outcome): Page {
		const { result } = outcome;
		const data = dataOf(result, this.reading.readAs);
		const { value } = data;
		const { splitField } = this.reading;
		const lists = isObject(value) ? outerPaths(value, Array.isArray) : [];
		// Where each row is a text block, a page of one row is no list.
		const isRow = splitField === '' && isObject(value) && this.isRow(value, lists);
		const path = splitField || (lists.length === 1 && !isRow ? lists[0] : '');
		const holders = [isRow ? {} : value, data.facts, result, result._meta];
		const facts = holders.flatMap((holder) => factsIn(holder, keysOf(path)));
		const found = path === '' ? [] : valuesAt(value, path);
		const isUnfilled = found.every((list) => isBlank(list) || saysNothingLeft(list));
		const hasNoRows =
			isUnfilled && (isObject(value) ? isPastTheEnd(value, this.wrapper) : isBlank(value));
		const hasRows = isRow || !(path === '' ? hasNoRows : isUnfilled);
		if (facts.some(isFailure) || (!hasRows && facts.some(isBadStatus)))
			throw failureIn(this.reading, data.facts ?? value ?? result);
		if (!hasRows && data.headings.some((value) => isBadStatus({ name: 'message', value })))
			throw failureIn(this.reading, { text: data.headings.join(' ') });

		let listed: Listed = { rows: [], count: 0 };
		if (isRow) listed = this.bareRows([value]);
		else if (!hasNoRows) listed = this.rowsOf(value, path, lists);
		if (this.words && this.hasHadData) throw failureIn(this.reading, this.words);
		const { rows, count } = listed;
		const isEmpty = rows.length === 0 && blocksOf(result).every(({ type }) => type === 'text');
		const rest = restOf(facts);
		const stated = /\bshowing [\d -]+ of (\d+)(?![\d,.]\d)/i.exec(data.headings.join(' '))?.[1];
		if (stated) rest.total ??= Number(stated);
		// That of a lone row may be its price.
		if (rows[0] === value && this.columns) rest.total = undefined;
		return { ...outcome, data, rows, count, isEmpty, ...rest };
	}

	private isRow(value: JsonObject, lists: string[]): boolean {
		if (this.hasHadData) return this.isLikeEarlierRows(value);
		return this.cursorField === '' && lists.length === 0 && idOfRow(value) !== undefined;
	}

	private isLikeEarlierRows(row: JsonObject): boolean {
		if (!this.columns || isBlank(row)) return false;
		const shared = this.columns.filter((key) => Object.hasOwn(row, key)).length;
		if (shared === this.columns.length) return shared > 0 || !isErrorAlone(row);
		return shared * 2 >= this.columns.length && !factsIn(row, []).some(isFailure);
	}

	private rowsOf(value: unknown, path: string, lists: string[]): Listed {
		const { splitField, client } = this.reading;
		const text = wordsIn(value);
		if (text !== undefined && (this.hasHadData || ERROR_TEXT.test(text)))
			throw failureIn(this.reading, value);
		if (text !== undefined) return { rows: rowsIn((this.words = value), splitField, client.mask) };
		this.hasHadData = true;
		if (!isObject(value) && this.wrapper && splitField === '') throw failureIn(this.reading, value);
		if (!isObject(value)) return this.bareRows(rowsIn(value, splitField, client.mask));
		const lacksList = path === '' ? lists.length === 0 : valuesAt(value, path).every((v) => !v);
		if (this.columns || (lacksList && (this.wrapper || isStatusAlone(value))))
			throw failureIn(this.reading, value);
		if (path !== '' && (splitField !== '' || this.cursorField === '')) {
			const rows = rowsIn(value, path, client.mask);
			this.wrapper = value;
			return { rows, count: rows.length };
		}
		if (this.cursorField !== '') return this.wholePage(value, path);
		if (lists.length === 0) return this.bareRows([value]);
		throw new Fault(
			'invalid-settings',
			`The tool ran, but paging cannot tell which list in its result holds the rows. Set Output to Data, and the option Split Field to one of: ${lists.join(', ')}.`,
		);
	}

	private bareRows(rows: JsonObject[]): Listed {
		const [first] = rows;
		this.hasHadData = true;
		const isError = (): boolean =>
			this.columns ? factsIn(first, []).some(isFailure) : isErrorAlone(first);
		// Two lines of words pass for a row of CSV.
		const isAlien = (): boolean =>
			Boolean(this.columns?.length) && !this.columns?.some((key) => Object.hasOwn(first, key));
		if (rows.length === 1 && !this.isLikeEarlierRows(first) && (isError() || isAlien()))
			throw failureIn(this.reading, first);
		const columns = this.columns ?? Object.keys(first ?? {});
		this.columns = columns.filter((key) => rows.every((row) => Object.hasOwn(row, key)));
		return { rows, count: rows.length };
	}

	/** The page may be a part of a document, with an empty list beside its text. */
	private wholePage(page: JsonObject, path: string): Listed {
		const cursors = valuesAt(page, this.cursorField);
		const isContent = (found: unknown): boolean =>
			typeof found === 'string' && found !== '' && !cursors.includes(found);
		const listed = path === '' ? undefined : valuesAt(page, path).flat();
		const hasText = outerPaths(page, isContent).length > 0;
		if (listed?.length === 0 && !hasText) return { rows: [], count: 0 };
		const isTable = listed !== undefined && listed.length > 0 && listed.every(isObject);
		if (isTable) this.wrapper = page;
		return { rows: [page], count: isTable ? listed.length : undefined };
	}
}
