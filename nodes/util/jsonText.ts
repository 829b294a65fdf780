import { parseJson } from './json';
import { screenJson } from './jsonScan';

const FENCE = '```';
/** A long table or essay has many commas too, and is no JSON. */
const MAY_HOLD_NUMBERS = /^\s*(?:[[{]|-?\d+\s*$)/;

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
