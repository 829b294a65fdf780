import { type JsonObject, isObject } from '../../mcp/json';

const DATA_URI = /(data:[\w.+/-]{1,100};base64),[\w+/=-]{64,}/g;
const LONG_RUN = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}/g;
/** As mail and PEM files wrap it. */
const WRAPPED_RUN = /(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,76}\r?\n){15,1000}/g;

function note(base64: string): string {
	return `[about ${Math.round((base64.length * 3) / 4)} bytes of binary data left out]`;
}

/** Long runs in a single letter case are text, such as gene sequences or lists of hashes. */
function noteIfBase64(run: string): string {
	return /[a-z]/.test(run) && /[A-Z]/.test(run) ? note(run) : run;
}

function isBinaryMember(owner: JsonObject, key: string): boolean {
	return key === 'data'
		? owner.type === 'image' ||
				owner.type === 'audio' ||
				(typeof owner.mimeType === 'string' && owner.type !== 'text')
		: key === 'blob' && ('uri' in owner || 'mimeType' in owner);
}

/** A copy with a note in place of each base64 text, which a model cannot read but must pay for. */
export function withoutBase64(value: unknown): unknown {
	if (typeof value === 'string') {
		return value
			.replace(DATA_URI, (uri, start) => `${start},${note(uri)}`)
			.replace(LONG_RUN, noteIfBase64)
			.replace(WRAPPED_RUN, noteIfBase64);
	}
	if (Array.isArray(value)) return value.map(withoutBase64);
	if (!isObject(value)) return value;
	return Object.fromEntries(
		Object.entries(value).map(([key, member]) => [
			key,
			typeof member === 'string' && isBinaryMember(value, key)
				? note(member)
				: withoutBase64(member),
		]),
	);
}
