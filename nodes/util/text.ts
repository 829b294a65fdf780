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
export function withoutSplitCharacter(text: string): string {
	return /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(0, -1) : text;
}

export function describeDuration(ms: number): string {
	return ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

/** Adds a line, after a full stop: a server's words may lack one, and lines may be shown as one. */
export function followedBy(message: string, more: string): string {
	return `${message}${/[.!?:…。]\s*$/.test(message.slice(-20)) ? '' : '.'}\n${more}`;
}
