import { type JsonObject, isObject } from '../../mcp';

// Each run is `{n}` and then `*`, as `{n,}` overflows the stack on megabytes.
const DATA_URI = /(data:[\w.+/;=-]{0,100};base64),[\w+/=-]{64}[\w+/=-]*/g;
const LONG_RUN = /(?<![\w+/-])[\w+/-]{1000}[\w+/-]*={0,2}/g;
/** As in mail, PEM and YAML files. In JSON text, a line ends in an escape. */
const LINE_END = /(?:\r?\n|(?:\\r)?\\n) {0,16}/;
const WRAPPED_RUN = new RegExp(
	`(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,128}${LINE_END.source}){15,1000}`,
	'g',
);
const SHORTEST_WRAPPED = 900;
/** In JSON text, PHP escapes each "/" and .NET each "+". */
const ESCAPED_RUN = /(?<![\w+/\\-])[\w+/\\-]{1000}[\w+/\\-]*/g;
const ESCAPE = /\\(?:\/|u002b)/gi;

/** A signed link or a page's cursor looks like a file, but the model has to pass it on. */
const HANDLE = { length: 8192, name: /token|cursor/i, lookBack: 500 };

function note(base64: string): string {
	return `[about ${Math.round((base64.length * 3) / 4)} bytes of binary data left out]`;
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

function noteIfLong(run: string, at: number, text: string): string {
	return isBase64(run) && !isHandle(run, at, text) ? note(run) : run;
}

function noteIfWrapped(run: string): string {
	const lines = run.split(LINE_END);
	// The first line may have a lead, and the last may be short.
	const isEven = lines.slice(1, -2).every(({ length }) => length === lines[1].length);
	return isEven && isBase64(run) ? note(lines.join('')) : run;
}

function withoutRuns(text: string): string {
	return text.replace(LONG_RUN, noteIfLong).replace(WRAPPED_RUN, noteIfWrapped);
}

function withoutEscapedRuns(run: string, at: number, text: string): string {
	const plain = run.replace(ESCAPE, (escape) => (escape.endsWith('/') ? '/' : '+'));
	if (plain === run || isHandle(run, at, text)) return run;
	const kept = withoutRuns(plain);
	return kept === plain ? run : kept;
}

function textWithoutBase64(text: string): string {
	const long =
		text.length < SHORTEST_WRAPPED
			? text
			: withoutRuns(text.includes('\\') ? text.replace(ESCAPED_RUN, withoutEscapedRuns) : text);
	return long.replace(DATA_URI, (uri, start) => `${start},${note(uri.slice(start.length + 1))}`);
}

function isBinaryMember(owner: JsonObject, key: string, text: string): boolean {
	if (key === 'blob') return 'uri' in owner || 'mimeType' in owner;
	if (key !== 'data') return false;
	if (owner.type === 'image' || owner.type === 'audio') return !/^https?:/.test(text);
	return typeof owner.mimeType === 'string' && text.length >= 64 && !/[^\w+/=-]/.test(text);
}

function memberWithoutBase64(owner: JsonObject, key: string, member: unknown): unknown {
	if (typeof member !== 'string') return withoutBase64(member);
	if (isBinaryMember(owner, key, member)) return note(member);
	return member.length <= HANDLE.length && HANDLE.name.test(key)
		? member
		: textWithoutBase64(member);
}

/** A copy with a note in place of each base64 text, which a model cannot read but must pay for. */
export function withoutBase64(value: unknown): unknown {
	if (typeof value === 'string') return textWithoutBase64(value);
	if (Array.isArray(value)) return value.map(withoutBase64);
	if (!isObject(value)) return value;
	return Object.fromEntries(
		Object.entries(value).map(([key, member]) => [key, memberWithoutBase64(value, key, member)]),
	);
}
