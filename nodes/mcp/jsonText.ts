import { createScanner } from 'jsonc-parser';

import { parseJson } from './json';

const FENCE = '```';
const WHOLE_NUMBER = /^-?\d+$/;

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
 * comes back as its digits in a string.
 */
export function parseJsonKeepingDigits(text: string): unknown {
	const value = parseJson(text);
	if (value === undefined || !/\d{16}/.test(text)) return value;

	const scanner = createScanner(text, true);
	let quoted = '';
	let copied = 0;
	while (scanner.getPosition() < text.length) {
		scanner.scan();
		const start = scanner.getTokenOffset();
		const token = text.slice(start, scanner.getPosition());
		if (token.length < 16 || !WHOLE_NUMBER.test(token) || String(Number(token)) === token) continue;
		quoted += `${text.slice(copied, start)}"${token}"`;
		copied = scanner.getPosition();
	}
	return copied === 0 ? value : parseJson(quoted + text.slice(copied));
}
