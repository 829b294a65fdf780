// Reading JSON text from outside: within the limits on values, and without rounding long numbers.
import { parseJson } from './json';
import { LIMITS, tooManyValues } from './limits';
import { isLongNumber } from './longNumber';

const [QUOTE, BACKSLASH, COMMA, BRACE, BRACKET, MINUS, ZERO, NINE] = Buffer.from('"\\,{[-09');
const NUMBER = /[-+.\deE]+/y;
const MAY_HOLD_LONG_NUMBER = /(?:^|[\s,:[-])\d{16}/;
const FENCE = '```';
/** A long table or essay has many commas too, and is no JSON. */
const MAY_HOLD_NUMBERS = /^\s*(?:[[{]|-?\d+\s*$)/;

export function endOfString(text: string, start: number): number {
	for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
		let before = end - 1;
		while (text.charCodeAt(before) === BACKSLASH) before--;
		if ((end - before) % 2 === 1) return end;
	}
	return text.length;
}

/**
 * Looks at JSON text before it is parsed. Throws where it holds too many values, and gives it back
 * with each whole number that JavaScript would round in quotes. Ordinary text is not walked.
 */
export function screenJson(text: string): string {
	if (text.length <= LIMITS.containers && !MAY_HOLD_LONG_NUMBER.test(text)) return text;
	let commas = 0;
	let containers = 0;
	let quoted = '';
	let copied = 0;
	for (let at = 0; at < text.length; at++) {
		const code = text.charCodeAt(at);
		if (code === QUOTE) at = endOfString(text, at);
		else if (code === COMMA) {
			if (++commas >= LIMITS.values) throw tooManyValues();
		} else if (code === BRACE || code === BRACKET) {
			if (++containers > LIMITS.containers) throw tooManyValues();
		} else if (code === MINUS || (code >= ZERO && code <= NINE)) {
			NUMBER.lastIndex = at;
			NUMBER.test(text);
			const end = NUMBER.lastIndex;
			if (end - at >= 16 && isLongNumber(text.slice(at, end))) {
				quoted += `${text.slice(copied, at)}"${text.slice(at, end)}"`;
				copied = end;
			}
			at = end - 1;
		}
	}
	return copied === 0 ? text : quoted + text.slice(copied);
}

/** The text without the space and the Markdown fence around it. */
export function unfence(text: string): string {
	const trimmed = text.trim();
	if (!trimmed.startsWith(FENCE) || !trimmed.endsWith(FENCE)) return trimmed;
	return trimmed
		.replace(/^`+ ?[a-z]\w*(?=[\s{["])|^`+/i, '')
		.slice(0, -FENCE.length)
		.replace(/`{1,8}$/, '')
		.trim();
}

/**
 * Like `parseJson`, but a whole number that JavaScript would round, such as a 19-digit ID,
 * comes back as its digits in a string. Throws a Fault where the text holds too many values.
 */
export function parseJsonKeepingDigits(text: string): unknown {
	return parseJson(MAY_HOLD_NUMBERS.test(text) ? screenJson(text) : text);
}
