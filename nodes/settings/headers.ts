import { findGaps } from './enclosed';
import { refuseEntryInComment, refuseSecondEntry } from './joinedLines';
import { type NamedValue, isJsonObjectText, parseNamedValues, placeOf } from './namedValues';
import {
	type Line,
	cleanField,
	invalid,
	linesOf,
	refuseBlankMarker,
	refuseMasked,
	unquote,
	withPlainSpaces,
	withoutFence,
} from './text';

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const FLAG = /^(?:-H\s*(?=["'“‘])|-H\s+|--header[\s=]\s*)/;
const NEXT_FLAG = /(?:-H|--header)[\s="']/y;
const NEXT_NAME = /(?:#\s?)?([A-Za-z][\w-]*)(:(?:\s|$)|:(?!\/\/)|=(?![=\s]|$))/y;
const WELL_KNOWN_NAME =
	/^(?:x-.+|authorization|accept|cookie|origin|apikey|.+[-_](?:key|token|id))$/i;
const NAME_BY_SHAPE = /^(?:[A-Z][A-Za-z]*(?:-[A-Z][A-Za-z]*)+|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/;
const SCHEME_ALONE = /^[\w-]+\s*[:=]\s*(?:(?:bearer|basic|token|key)\s*)?$/i;
/** Node's fetch sets these itself, and fails without a cause when given them. */
const RESERVED = /^(?:content-length|transfer-encoding|keep-alive|upgrade|expect)$/i;

/** Reads headers from lines, one line, `-H` options or JSON. `field` is the label for messages. */
export function parseHeaders(text: string, field: string): Record<string, string> {
	const body = withoutFence(cleanField(text, field));
	if (isJsonObjectText(body)) return toHeaders(parseNamedValues(body, field, ['headers']), field);
	const lines = linesOf(body)
		.map(({ text: line, number }) => ({ text: line.trim(), number }))
		.filter((line) => line.text !== '');
	const pieces = lines
		.filter((line) => !/^(?:#|\/\/|headers:$)/.test(line.text) || isFlattenedComment(line, lines))
		.flatMap((line) => (lines.length === 1 || FLAG.test(line.text) ? splitLine(line) : [line]));
	if (lines.length === 1) pieces.forEach((piece, at) => refuseDoubt(piece, pieces[at - 1], field));
	const headers = pieces
		.filter((line) => !line.text.startsWith('#'))
		.map((line) => readHeader(line, field));
	return toHeaders(headers, field);
}

/** Header names ignore letter case, so an override replaces its namesake however it is spelt. */
export function mergeHeaders(
	base: Record<string, string>,
	override: Record<string, string>,
): Record<string, string> {
	const all = [...Object.entries(base), ...Object.entries(override)];
	return Object.fromEntries(new Map(all.map((entry) => [entry[0].toLowerCase(), entry])).values());
}

export function toHeaders(headers: NamedValue[], field: string): Record<string, string> {
	const seen = new Map<string, [string, string]>();
	for (const { name, value: typed, line } of headers) {
		if (!TOKEN.test(name)) throw notAHeader(placeOf(field, line));
		const where = `${placeOf(field, line)}: ${name}`;
		const value = withPlainSpaces(typed.trim());
		refuseMasked(value.replace(/^(?:bearer|basic) /i, ''), where);
		if (/[^\t\x20-\x7E\x80-\xFF]/.test(value)) {
			throw invalid(
				`${where} holds a character that a header cannot carry, such as a line break, a curly quote, "…" or a non-Latin letter. Copy the value again from where it was issued.`,
			);
		}
		if (RESERVED.test(name)) throw invalid(`${where} is set by the connection itself. Remove it.`);
		const earlier = seen.get(name.toLowerCase());
		if (earlier && earlier[1] !== value) {
			throw invalid(`${where} is given twice. Keep one, or join the values with a comma.`);
		}
		seen.set(name.toLowerCase(), [name, value]);
	}
	return Object.fromEntries(seen.values());
}

function refuseDoubt({ text, number }: Line, before: Line | undefined, field: string): void {
	const [, name, typed] = /^([\w-]+)\s*[:=]\s*(.*)$/s.exec(text) ?? [];
	if (name === undefined) return;
	const where = `${placeOf(field, number)}: ${name}`;
	// The scheme, such as Bearer or Digest, is no word of the value.
	const value = /authorization$/i.test(name) ? typed.replace(/^[\w-]+\s+/, '') : typed;
	if (before?.text.startsWith('#')) refuseEntryInComment(before.text, value, where);
	refuseSecondEntry(value, where);
}

/** On a single line, headers may follow a comment whose line break became a space. */
function isFlattenedComment(line: Line, lines: Line[]): boolean {
	return lines.length === 1 && line.text.startsWith('#');
}

/** A masked field turns pasted line breaks into spaces, so one line may hold several headers. */
function splitLine({ text, number }: Line): Line[] {
	const pieces: string[] = [];
	const hasFlags = FLAG.test(text);
	let start = 0;
	for (const gap of findGaps(text)) {
		NEXT_FLAG.lastIndex = gap.end;
		const piece = text.slice(start, gap.start);
		if (!(hasFlags ? NEXT_FLAG.test(text) : startsHeader(text, gap.end, piece))) continue;
		pieces.push(piece);
		start = gap.end;
	}
	pieces.push(text.slice(start));
	return pieces.map((piece) => ({ text: piece, number }));
}

function startsHeader(line: string, at: number, before: string): boolean {
	NEXT_NAME.lastIndex = at;
	const match = NEXT_NAME.exec(line);
	if (!match || before.endsWith('#') || (before.length < 100 && SCHEME_ALONE.test(before))) {
		return false;
	}
	const [, name, separator] = match;
	if (separator.length === 2) return true;
	// Without ": " it may as well be a cookie or a parameter, so the name must look like a header's.
	const isParameter = /^[\w-]+: /.test(before) && /^[a-z\d_]+$/.test(name) && separator === '=';
	const isCookie = before.endsWith(';') && /^cookie/i.test(before);
	return !isParameter && !isCookie && (WELL_KNOWN_NAME.test(name) || NAME_BY_SHAPE.test(name));
}

function readHeader({ text, number }: Line, field: string): NamedValue {
	const where = `${field}, line ${number}`;
	const header = unquote(text.replace(FLAG, '').replace(/\s\\$/, '').trim());
	const at = header.search(/[:=]/);
	refuseBlankMarker(at === -1 ? header : header.slice(0, at), where);
	if (at === -1 || /^(?::\/\/|==$)/.test(header.slice(at)) || /^\w{15,}=$/.test(header)) {
		throw notAHeader(where);
	}
	const name = header.slice(0, at).trim();
	const value = header.slice(at + 1).trim();
	// The quotes of an entity tag are part of it.
	return { name, value: /^if-/i.test(name) ? value : unquote(value), line: number };
}

function notAHeader(where: string): Error {
	return invalid(
		`${where} does not start with a header's name. Write each header as Name: value, with no spaces in the name. For a token that is "Authorization: Bearer …".`,
	);
}
