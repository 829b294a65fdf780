import { stripVTControlCharacters } from 'node:util';

/** What a model reads in place of a secret. Unlike `***`, no ordinary text holds it. */
export const HIDDEN_MARK = '[HIDDEN_BY_N8N]';

/** The text without a terminal's colour codes, also where JSON has escaped them. */
export function withoutColours(text: string): string {
	return stripVTControlCharacters(text).replace(/\\{1,4}u001b\[[\d;]*m/gi, '');
}

/** The start of the text, with an ellipsis where more followed. */
export function shorten(text: string, length: number): string {
	return text.length <= length ? text : `${sliceWhole(text, 0, length)}…`;
}

/** A cut through an emoji leaves half of it, which model providers reject. Slices that meet lose nothing. */
export function sliceWhole(text: string, start: number, end = text.length): string {
	const onBorder = (at: number): number =>
		at > 0 && /[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at;
	return text.slice(onBorder(Math.max(0, start)), onBorder(end));
}

export function describeDuration(ms: number): string {
	return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

/** Adds a line, after a full stop: a server's words may lack one, and lines may be shown as one. */
export function followedBy(message: string, more: string): string {
	return `${message}${/[.!?:…。]\s*$/.test(message.slice(-20)) ? '' : '.'}\n${more}`;
}

export const DEFAULT_RESULT_TOKENS = 25_000;

/** In quarters of a token, which is about four ASCII characters, or one of any other. */
function plainCost(code: number): number {
	return code < 128 ? 1 : 4;
}

/** How many characters of the text fit. */
export function fittingLength(text: string, maxTokens: number, costOf = plainCost): number {
	let quarters = maxTokens * 4;
	for (let index = 0; index < text.length; index++) {
		quarters -= costOf(text.charCodeAt(index));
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
	const kept = sliceWhole(text, 0, length);
	return `${kept}\n[Cut to about ${maxTokens} tokens: the last ${text.length - kept.length} of ${text.length} characters are left out. Ask for less, with a filter or a page, to see the rest.]`;
}

function costAsJson(code: number): number {
	if ([0x09, 0x0a, 0x0d, 0x22, 0x5c].includes(code)) return 2;
	return code < 0x20 ? 6 : plainCost(code);
}

/** As much of the text from `start` on as fits, even when an agent passes it on as JSON. */
export function pieceFrom(text: string, start: number, maxTokens: number): string {
	return sliceWhole(text, start, start + fittingLength(text.slice(start), maxTokens, costAsJson));
}
