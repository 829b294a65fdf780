import { stripVTControlCharacters } from 'node:util';

/** The text without a terminal's colour codes, also where JSON has escaped them. */
export function withoutColours(text: string): string {
	return stripVTControlCharacters(text).replace(/\\{1,4}u001b\[[\d;]*m/gi, '');
}

/** The start of the text, with an ellipsis where more followed. */
export function shorten(text: string, length: number): string {
	return text.length <= length ? text : `${withoutSplitCharacter(text.slice(0, length))}…`;
}

/** A cut through an emoji leaves half of it, which model providers reject. */
function withoutSplitCharacter(text: string): string {
	return /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(0, -1) : text;
}

export function describeDuration(ms: number): string {
	return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

/** Adds a line, after a full stop: a server's words may lack one, and lines may be shown as one. */
export function followedBy(message: string, more: string): string {
	return `${message}${/[.!?:…。]\s*$/.test(message.slice(-20)) ? '' : '.'}\n${more}`;
}

export const DEFAULT_RESULT_TOKENS = 25_000;

/** How many characters of the text fit. A token is about four ASCII characters, or one of any other. */
export function fittingLength(text: string, maxTokens: number): number {
	let quarters = maxTokens * 4;
	for (let index = 0; index < text.length; index++) {
		quarters -= text.charCodeAt(index) < 128 ? 1 : 4;
		if (quarters < 0) return index;
	}
	return text.length;
}

export function fits(text: string, maxTokens: number): boolean {
	return fittingLength(text, maxTokens) === text.length;
}

/** The text, or its start and a note that says what was cut. */
export function capText(text: string, maxTokens: number): string {
	const length = fittingLength(text, maxTokens);
	if (length === text.length) return text;
	const kept = withoutSplitCharacter(text.slice(0, length));
	return `${kept}\n[Cut to about ${maxTokens} tokens: the last ${text.length - kept.length} of ${text.length} characters are left out. Ask for less, with a filter or a page, to see the rest.]`;
}

/** What a character costs once it is written as JSON, in quarters of a token. */
function escapedCost(code: number): number {
	if (code >= 128) return 4;
	if ([0x09, 0x0a, 0x0d, 0x22, 0x5c].includes(code)) return 2;
	return code < 0x20 ? 6 : 1;
}

function isSecondHalf(text: string, index: number): boolean {
	return /[\udc00-\udfff]/.test(text.charAt(index));
}

/** As much of the text from `start` on as fits, even when an agent passes it on as JSON. */
export function pieceFrom(text: string, start: number, maxTokens: number): string {
	let end = start;
	for (let quarters = maxTokens * 4; end < text.length; end++) {
		quarters -= escapedCost(text.charCodeAt(end));
		if (quarters < 0) break;
	}
	return sliceWhole(text, start, end);
}

/** A slice that splits no character. Slices that meet lose none either. */
export function sliceWhole(text: string, start: number, end = text.length): string {
	const onBorder = (index: number): number =>
		index > 0 && isSecondHalf(text, index) ? index - 1 : index;
	return text.slice(onBorder(Math.max(0, start)), onBorder(end));
}
