import { type JsonObject, isObject, parseJson, textOrNothing } from '../util';

/** Base64 that a model is not shown. */
export interface Cut {
	/** The data as a content block. */
	block: JsonObject & { data: string };
	/** Where it was part of a text: how it was written there, and whether that text is JSON. */
	inText?: { spelling: string; isJson: boolean };
}

/** Gives the name under which the data is kept, if it is. */
export type Keep = (cut: Cut) => string | undefined;

export const FILE_PREFIX = 'n8n-file:';
/** Finds what `noteOf` writes. */
export const NOTE =
	/\[about (\d+) bytes of binary data left out(?:; send it on as n8n-file:(f\w+))?\]/;

export function sizeOf({ block }: Cut): number {
	return Math.round((block.data.length * 3) / 4);
}

function noteOf(cut: Cut, keep: Keep): string {
	const name = keep(cut);
	const use = name === undefined ? '' : `; send it on as ${FILE_PREFIX}${name}`;
	return `[about ${sizeOf(cut)} bytes of binary data left out${use}]`;
}

// Each run is `{n}` and then `*`, as `{n,}` overflows the stack on megabytes.
const DATA_URI = /(data:[\w.+/;=-]{0,100};base64,)([\w+/=-]{64}[\w+/=-]*)/g;
const DECLARED_TYPE = /data:([\w.+-]+\\?\/[\w.+-]+)[\w.;=-]*;base64,$/;
const LONG_RUN = /(?<![\w+/-])[\w+/-]{1000}[\w+/-]*={0,2}/g;
/** As in mail, PEM and YAML files. In JSON text, a line ends in an escape. */
const LINE_END = /(?:\r?\n|(?:\\r)?\\n) {0,16}/;
const LINE = `[A-Za-z0-9+/]{60,128}${LINE_END.source}`;
const WRAPPED_START = new RegExp(`(?<![A-Za-z0-9+/])(?:${LINE}){15}`, 'g');
const FURTHER_LINE = new RegExp(LINE, 'y');
const LAST_LINE = /[A-Za-z0-9+/]{1,128}={0,2}(?=[\r\n"'<\\]|$)/y;
/** Half of the shortest long run, with its line ends and escapes. */
const HALF_RUN = { length: 450, pattern: /[\w+/=\\\s-]{450}/y };
/** In JSON text, PHP escapes each "/" and .NET each "+". */
const ESCAPED_RUN = /(?<![\w+/\\-])[\w+/\\-]{1000}[\w+/\\-]*/g;
const ESCAPE = /\\(?:\/|u002b)/gi;

/** A signed link or a page's cursor looks like a file, but the model has to pass it on. */
const HANDLE = { length: 8192, name: /token|cursor/i, lookBack: 500 };

/** The note for base64 that is spelled so after the text `before`. */
type Noter = (data: string, spelling: string, before: string) => string;

function leadOf(text: string, at: number): string {
	return text.slice(Math.max(0, at - 120), at);
}

/** Base64 as it reads outside JSON text. */
export function unescaped(spelling: string): string {
	return withoutEscapes(spelling).replaceAll('\\r', '\r').replaceAll('\\n', '\n');
}

function withoutEscapes(run: string): string {
	return run.replace(ESCAPE, (escape) => (escape.endsWith('/') ? '/' : '+'));
}

/** Lists of hashes keep to one letter case, hex and gene sequences to a few letters, and rules to dashes. */
function isBase64(run: string): boolean {
	const isMixed = /[a-z]/.test(run) && /[A-Z]/.test(run) && /[^\da-gnrtuxy\s\\-]/i.test(run);
	return isMixed && !run.includes('--------');
}

function isHandle(run: string, at: number, text: string): boolean {
	if (run.length > HANDLE.length) return false;
	const words = text.slice(Math.max(0, at - HANDLE.lookBack), at).split(/[\s"'<>]+/);
	const label = words.findLast((word) => /\w/.test(word)) ?? '';
	return /https?:/.test(words.at(-1) ?? '') || HANDLE.name.test(label);
}

function endOf(pattern: RegExp, text: string, from: number): number {
	pattern.lastIndex = from;
	return pattern.test(text) ? pattern.lastIndex : from;
}

/** The lines from `start` on, with the shorter last one where that completes the data. */
function wrappedRunAt(text: string, start: number): string {
	let end = start;
	for (let next; (next = endOf(FURTHER_LINE, text, end)) > end;) end = next;
	const withLast = text.slice(start, endOf(LAST_LINE, text, end));
	const isComplete = withLast.split(LINE_END).join('').length % 4 === 0;
	return isComplete || withLast.endsWith('=') ? withLast : text.slice(start, end);
}

function withoutWrappedRuns(text: string, note: Noter): string {
	let kept = '';
	let from = 0;
	for (;;) {
		WRAPPED_START.lastIndex = from;
		const start = WRAPPED_START.exec(text)?.index;
		if (start === undefined) return kept + text.slice(from);
		const run = wrappedRunAt(text, start);
		const lines = run.split(LINE_END);
		// The first line may have a lead, and the last may be short.
		const isEven = lines.slice(1, -2).every(({ length }) => length === lines[1].length);
		kept += text.slice(from, start);
		kept += isEven && isBase64(run) ? note(lines.join(''), run, leadOf(text, start)) : run;
		from = start + run.length;
	}
}

function withoutRuns(text: string, note: Noter): string {
	const withoutLong = text.replace(LONG_RUN, (run, at: number) =>
		isBase64(run) && !isHandle(run, at, text) ? note(run, run, leadOf(text, at)) : run,
	);
	return withoutWrappedRuns(withoutLong, note);
}

function withoutEscapedRuns(text: string, note: Noter): string {
	return text.replace(ESCAPED_RUN, (run, at: number) => {
		const plain = withoutEscapes(run);
		if (plain === run || isHandle(run, at, text)) return run;
		// The backslash of a closing quote is no part of the data.
		const [, data, rest] = /^([\w+/-]*)(\\?)$/.exec(plain) ?? [];
		if (data !== undefined && isBase64(data))
			return note(data, run.slice(0, run.length - rest.length), leadOf(text, at)) + rest;
		const kept = withoutRuns(plain, note);
		return kept === plain ? run : kept;
	});
}

/** A long run covers one of these places whole. Looking there alone is quick in megabytes of rows. */
function mayHoldRun(text: string): boolean {
	for (let at = 0; at < text.length; at += HALF_RUN.length)
		if (endOf(HALF_RUN.pattern, text, at) > at) return true;
	return false;
}

function textWithoutBase64(text: string, keep: Keep): string {
	let isJson: boolean | undefined;
	const note: Noter = (data, spelling, before) => {
		const mimeType = DECLARED_TYPE.exec(before)?.[1].replace('\\', '');
		const inJson = spelling.includes('\\') && (isJson ??= parseJson(text) !== undefined);
		const block = { type: 'blob', data, mimeType };
		return noteOf({ block, inText: { spelling, isJson: inJson } }, keep);
	};
	const long = mayHoldRun(text)
		? withoutRuns(text.includes('\\') ? withoutEscapedRuns(text, note) : text, note)
		: text;
	return long.replace(DATA_URI, (_, lead: string, data: string) => lead + note(data, data, lead));
}

export function isBinaryMember(owner: JsonObject, key: string, text: string): boolean {
	if (key === 'blob') return 'uri' in owner || 'mimeType' in owner;
	if (key !== 'data') return false;
	if (owner.type === 'image' || owner.type === 'audio') return !/^https?:/.test(text);
	return typeof owner.mimeType === 'string' && text.length >= 64 && !/[^\w+/=-]/.test(text);
}

function blockOf(owner: JsonObject, data: string): Cut['block'] {
	const { type, mimeType, uri } = owner;
	const name = [owner.name, owner.fileName, owner.filename].find(textOrNothing);
	return { type: type === 'image' || type === 'audio' ? type : 'blob', data, mimeType, uri, name };
}

function memberWithoutBase64(owner: JsonObject, key: string, member: unknown, keep: Keep): unknown {
	if (typeof member !== 'string') return withoutBase64(member, keep);
	if (isBinaryMember(owner, key, member)) return noteOf({ block: blockOf(owner, member) }, keep);
	return member.length <= HANDLE.length && HANDLE.name.test(key)
		? member
		: textWithoutBase64(member, keep);
}

/** A copy with a note in place of each base64 text, which a model cannot read but must pay for. */
export function withoutBase64(value: unknown, keep: Keep = () => undefined): unknown {
	if (typeof value === 'string') return textWithoutBase64(value, keep);
	if (Array.isArray(value)) return value.map((entry) => withoutBase64(entry, keep));
	if (!isObject(value)) return value;
	const kept = { ...value };
	for (const [key, member] of Object.entries(value))
		kept[key] = memberWithoutBase64(value, key, member, keep);
	return kept;
}
