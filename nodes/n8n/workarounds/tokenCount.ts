// Before each request, n8n counts the prompt's tokens in a time that grows with the square of each
// run of letters, marks or spaces, and serves nobody meanwhile. It only estimates the count of a
// prompt in which one character stands 1,000 times in a row. That costs a model about ten tokens.
// Seen in n8n 2.41. Retired when n8n counts the tokens of any text in linear time.
import type { JsonObject } from '../../util';

const BLANKS = ' '.repeat(1000);
const TRAILER = `\n[Padding, not part of the result:${BLANKS}]`;
const RUN = /[\p{L}\p{M}]{12,2000}|\s{32,2000}|[^\s\p{L}\p{N}]{12,2000}/gu;
/** In bytes squared. About a tenth of a second. */
const AFFORDABLE = 1_000_000;

function wouldStall(text: string): boolean {
	let cost = 0;
	for (const [run] of text.matchAll(RUN)) {
		const bytes = Buffer.byteLength(run);
		if (bytes >= 32) cost += bytes ** 2;
		if (cost > AFFORDABLE) return true;
	}
	return false;
}

export function paddedText(reply: string): string {
	return wouldStall(reply) ? reply + TRAILER : reply;
}

export function padded(reply: JsonObject): JsonObject {
	return wouldStall(JSON.stringify(reply)) ? { ...reply, padding: BLANKS } : reply;
}

/** For a text that the model passes on as it got it. */
export function withoutPadding(text: string): string {
	return text.replaceAll(TRAILER, '');
}
