// What a model that can read on gets of a result: all of it, or past Max Result Size a first look.
import type { ResultData } from '../data/resultData';
import {
	LIMITS,
	capText,
	fits,
	isObject,
	lengthAsJson,
	objectsIn,
	pieceFrom,
	shorten,
} from '../util';
import { PIECE_TOKENS, startAndEnd } from './longText';
import { labelled } from './resultNames';
import { type ResultStore, type StoredResult, readStored } from './resultStore';
import { withoutBase64 } from './withoutBase64';

const ROWS_FOR_FIELDS = 1000;
/** For each of the fields, the values beside the rows, and the words before and after the data. */
const PART_CHARACTERS = 1000;

interface Table {
	/** As a script would write it. */
	path: string;
	rows: unknown[];
}

/** A list of one entry may wrap the rows, as DBHub's `statements` does. */
function listsIn(value: unknown, path = ''): Table[] {
	if (Array.isArray(value))
		return value.length > 1 ? [{ path, rows: value }] : listsIn(value[0], `${path}[0]`);
	if (!isObject(value)) return [];
	return Object.entries(value).flatMap(([key, one]) => listsIn(one, path ? `${path}.${key}` : key));
}

/** The list that makes up most of the data. */
function tableIn(data: unknown): Table | undefined {
	if (Array.isArray(data) && data.length > 1) return { path: '', rows: data };
	// A list's first row stands for the others, as measuring all would take long.
	const sizeOf = (rows: unknown[]): number => rows.length * lengthAsJson(rows[0], LIMITS.nesting);
	const [table] = listsIn(data).sort((a, b) => sizeOf(b.rows) - sizeOf(a.rows));
	return table && sizeOf(table.rows) > withoutLists(data).length ? table : undefined;
}

/** Such as a total, or the cursor of the next page. */
function withoutLists(data: unknown): string {
	const counted = (_: string, value: unknown): unknown =>
		Array.isArray(value) && value.length > 1 && JSON.stringify(value.slice(0, 50)).length > 200
			? `[${value.length} entries]`
			: value;
	return JSON.stringify(data, counted);
}

/** Data that was taken out of a server's marks for untrusted data goes back between them. */
export function marked(data: string, mark: string | undefined): string {
	return mark === undefined ? data : `<${mark}>\n${data}\n</${mark}>`;
}

/** A server may mark its data as untrusted there. */
function wordsAround(text: string): string[] {
	const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']'));
	const before = text.slice(0, Math.max(0, text.search(/[[{]/)));
	return [before, end < 0 ? '' : text.slice(end + 1)].map((part) => part.trim());
}

/** Undefined where the data is no table. */
function firstRows(
	{ value, facts, mark }: ResultData,
	text: string,
	maxTokens: number,
	reader: string,
): string | undefined {
	const table = tableIn(value);
	if (!table?.rows.length) return undefined;
	const { path, rows } = table;
	const brief = (part: string): string => shorten(part, Math.min(PART_CHARACTERS, maxTokens / 2));
	const fields = new Set(objectsIn(rows.slice(0, ROWS_FOR_FIELDS)).flatMap(Object.keys));
	const [before, after] = mark ? [] : wordsAround(text).map(brief);
	const beside = path ? value : facts;
	const summary = [
		`This result has ${text.length} characters and ${rows.length} rows${path && ` under "${brief(path)}"`}.`,
		fields.size > 0 && `Their fields: ${brief([...fields].join(', '))}.`,
		beside && `Around them: ${brief(String(withoutBase64(withoutLists(beside))))}.`,
		`Only the first rows follow. Do not run the tool again: pass its name to a script or a tool, or search it with ${reader}.`,
	];
	const head = `[${summary.filter(Boolean).join(' ')}]`;
	const look = (lines: string[]): string =>
		[before, head, marked(lines.join('\n'), mark), after].filter(Boolean).join('\n');
	const lines: string[] = [];
	for (const row of rows) {
		const line = JSON.stringify(withoutBase64(row));
		const longer = look([...lines, line]);
		// AI Agent 3 passes it on as JSON, in which each of a row's quotes costs double.
		if (pieceFrom(longer, 0, maxTokens) === longer) lines.push(line);
		else return look(lines.length > 0 ? lines : [brief(line)]);
	}
	return look(lines);
}

/**
 * Keeps the result, and gives the reply for it, with its name.
 * @param data Saves reading it anew, for a caller that has it at hand.
 */
export function present(
	results: ResultStore,
	stored: StoredResult,
	{ reader, maxResultTokens }: { reader: string; maxResultTokens: number },
	data = (): ResultData => readStored(stored),
): string {
	const { shown = '' } = stored;
	const name = results.add(stored);
	if (name === undefined) return capText(shown, maxResultTokens);
	if (fits(shown, maxResultTokens)) return labelled(shown, name);
	const maxTokens = Math.min(PIECE_TOKENS, maxResultTokens);
	const look = firstRows(data(), shown, maxTokens, reader) ?? startAndEnd(shown, maxTokens, reader);
	return labelled(look, name);
}
