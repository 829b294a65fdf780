// Headers as text: one a line, where the first ":" or "=" ends the name.
//   X-Key: k1    X-Key=k1    X-Note: see ticket: 42    X-Note: "a X-B: c"    # a comment
//   -H "X-Key: k1" -H "X-Org: 7"    {"X-Key": "k1"}
// A lone line with a second name that looks like a header's, as in `X-Key: k1 X-Org: 7`, is refused.
import {
	type NamedValue,
	namedValuesInJson,
	refuseAmbiguous,
	refuseMasked,
	secondEntryIn,
} from './namedValues';
import { splitAtGaps, unquote } from './quotes';
import { cleanField, invalid, linesOf, withPlainSpaces, withoutFence } from './text';

type Headers = Record<string, string>;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const FLAG = /^(?:-H\s*(?=["'“‘])|-H\s+|--header[\s=]\s*)/;
const NEXT_NAME = /^(?:#\s?)?([A-Za-z][\w-]*)(:(?:\s|$)|:(?!\/\/)|=(?![=\s]|$))/;
const WELL_KNOWN_NAME =
	/^(?:x-.+|authorization|accept|cookie|origin|apikey|.+[-_](?:key|token|id))$/i;
const NAME_BY_SHAPE = /^(?:[A-Z][A-Za-z]*(?:-[A-Z][A-Za-z]*)+|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/;
const SCHEME_ALONE = /^[\w-]+\s*[:=]\s*(?:(?:bearer|basic|token|key)\s*)?$/i;
/** Node's fetch sets these itself, and fails without a cause when given them. */
const RESERVED = /^(?:content-length|transfer-encoding|keep-alive|upgrade|expect)$/i;

/** `isJoined`: the field could hold only one line, so a lone line is split and not refused. */
export function parseHeaders(text: string, field: string, isJoined = false): Headers {
	const body = withoutFence(cleanField(text, field));
	const json = namedValuesInJson(body, field, ['headers']);
	if (json) return toHeaders(json);
	const lines = linesOf(body).filter((line) => line.text.trim() !== '');
	const headers = lines.flatMap(({ text: typed, number }) => {
		const [line, where] = [typed.trim(), `${field}, line ${number}`];
		if (/^(?:\/\/|headers:$)/.test(line)) return [];
		let pieces = [line];
		if (FLAG.test(line)) pieces = splitAtGaps(line, (after) => FLAG.test(after));
		else if (lines.length === 1) {
			pieces = splitAtGaps(line, (after, before) => startsHeader(after, before, isJoined));
			if (pieces.length > 1 && !isJoined) throw secondEntryIn(where);
			refuseAmbiguous(pieces, where);
		}
		return pieces.filter((piece) => piece[0] !== '#').map((piece) => readHeader(piece, where));
	});
	return toHeaders(headers);
}

/** Header names ignore letter case, so an override replaces its namesake however it is spelt. */
export function mergeHeaders(base: Headers, override: Headers): Headers {
	const all = [...Object.entries(base), ...Object.entries(override)];
	return Object.fromEntries(new Map(all.map((entry) => [entry[0].toLowerCase(), entry])).values());
}

export function toHeaders(headers: NamedValue[]): Headers {
	const seen = new Map<string, [string, string]>();
	for (const { name, value: typed, where: field } of headers) {
		if (!TOKEN.test(name)) throw notAHeader(field);
		const where = `${field}: ${name}`;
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

function startsHeader(after: string, before: string, takesAnyName: boolean): boolean {
	const [, name, separator] = NEXT_NAME.exec(after) ?? [];
	if (!name || before.endsWith('#') || (before.length < 100 && SCHEME_ALONE.test(before))) {
		return false;
	}
	if (takesAnyName && separator.length === 2) return true;
	const isParameter = /^[\w-]+: /.test(before) && /^[a-z\d_]+$/.test(name) && separator === '=';
	const isCookie = before.endsWith(';') && /^cookie/i.test(before);
	return !isParameter && !isCookie && (WELL_KNOWN_NAME.test(name) || NAME_BY_SHAPE.test(name));
}

function readHeader(text: string, where: string): NamedValue {
	const header = unquote(text.replace(FLAG, '').replace(/\s\\$/, '').trim());
	const at = header.search(/[:=]/);
	refuseMasked(at === -1 ? header : header.slice(0, at), where);
	if (at === -1 || /^(?::\/\/|==$)/.test(header.slice(at)) || /^\w{15,}=$/.test(header)) {
		throw notAHeader(where);
	}
	const name = header.slice(0, at).trim();
	const value = header.slice(at + 1).trim();
	// The quotes of an entity tag are part of it.
	return { name, value: /^if-/i.test(name) ? value : unquote(value), where };
}

function notAHeader(where: string): Error {
	return invalid(
		`${where} does not start with a header's name. Write each header as Name: value, with no spaces in the name. For a token that is "Authorization: Bearer …".`,
	);
}
