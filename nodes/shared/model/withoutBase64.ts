import { type JsonObject, isObject } from '../../mcp/json';

// Each run is `{n}` and then `*`, as `{n,}` overflows the stack on megabytes.
const DATA_URI = /(data:[\w.+/-]{1,100};base64),[\w+/=-]{64}[\w+/=-]*/g;
const LONG_RUN = /(?<![\w+/-])[\w+/-]{1000}[\w+/-]*={0,2}/g;
/** At the widths of mail and PEM files. In JSON text, a line ends in an escape. */
const WRAPPED_RUNS = [60, 64, 72, 76].map(
	(width) =>
		new RegExp(
			String.raw`(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{${width}}(?:\r?\n|(?:\\r)?\\n)){15,1000}`,
			'g',
		),
);
const SHORTEST_WRAPPED = 900;

function note(base64: string): string {
	return `[about ${Math.round((base64.length * 3) / 4)} bytes of binary data left out]`;
}

/** Lists of hashes keep to one letter case, gene sequences to a few letters, and rules to dashes. */
function noteIfBase64(run: string): string {
	const isMixed = /[a-z]/.test(run) && /[A-Z]/.test(run) && /[^acgtun\s\\r]/i.test(run);
	return isMixed && !run.includes('--------') ? note(run) : run;
}

function isBinaryMember(owner: JsonObject, key: string, text: string): boolean {
	if (key === 'blob') return 'uri' in owner || 'mimeType' in owner;
	if (key !== 'data') return false;
	if (owner.type === 'image' || owner.type === 'audio') return true;
	return typeof owner.mimeType === 'string' && text.length >= 64 && !/[^\w+/=-]/.test(text);
}

function textWithoutBase64(text: string): string {
	const withoutUris = text.replace(DATA_URI, (uri, start) => `${start},${note(uri)}`);
	if (withoutUris.length < SHORTEST_WRAPPED) return withoutUris;
	return [LONG_RUN, ...WRAPPED_RUNS].reduce(
		(rest, pattern) => rest.replace(pattern, noteIfBase64),
		withoutUris,
	);
}

/** A copy with a note in place of each base64 text, which a model cannot read but must pay for. */
export function withoutBase64(value: unknown): unknown {
	if (typeof value === 'string') return textWithoutBase64(value);
	if (Array.isArray(value)) return value.map(withoutBase64);
	if (!isObject(value)) return value;
	return Object.fromEntries(
		Object.entries(value).map(([key, member]) => [
			key,
			typeof member === 'string' && isBinaryMember(value, key, member)
				? note(member)
				: withoutBase64(member),
		]),
	);
}
