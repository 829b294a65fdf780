import { Fault } from '../util';

export const MAX_FIELD_LENGTH = 1_000_000;

/** Each opening quote with the marks that may close it. Word processors curl them either way. */
const CLOSERS = new Map([
	['"', '"'],
	["'", "'"],
	['“', '”“"'],
	['”', '”“"'],
	['„', '”“"'],
	['‘', "’‘'"],
	['’', "’‘'"],
]);

export interface Line {
	text: string;
	number: number;
}

export function invalid(message: string): Fault {
	return new Fault('invalid-settings', message);
}

export function closersOf(character: string): string | undefined {
	return CLOSERS.get(character);
}

/** Gives a field's text with plain line breaks and without the invisible marks that copying adds. */
export function cleanField(text: string, field: string): string {
	if (text.length > MAX_FIELD_LENGTH) {
		throw invalid(`${field} is longer than the limit of 1,000,000 characters. Shorten it.`);
	}
	return text.replace(/[\uFEFF\u200B\u2060\u202A-\u202E]/g, '').replace(/\r\n?|\u2028/g, '\n');
}

/** Text from a web page often has no-break spaces. */
export function withPlainSpaces(text: string): string {
	return text.replace(/[\u00A0\u202F]/g, ' ');
}

export function linesOf(text: string): Line[] {
	return text.split('\n').map((line, index) => ({ text: line, number: index + 1 }));
}

export function lineAt(text: string, offset: number): number {
	return text.slice(0, offset).split('\n').length;
}

/** Takes away a Markdown fence or backticks around the whole text. Line numbers stay. */
export function withoutFence(text: string): string {
	const body = text.trim();
	const ticks = /^(?:`{3,}|~{3,}|`)/.exec(body)?.[0];
	if (!ticks || body.length < 2 * ticks.length || !body.endsWith(ticks)) return text;
	const inner = body.slice(ticks.length, -ticks.length);
	const language = /^(?:[\w-]+(?=[ \t]*\n)|(?:jsonc?|bash|sh|shell|env|dotenv|text|http)(?=\s))/;
	return text.slice(0, text.indexOf(ticks)) + (ticks === '`' ? inner : inner.replace(language, ''));
}

/** Takes away one pair of quotes, when it holds the whole text. */
export function unquote(text: string): string {
	const closers = closersOf(text.charAt(0));
	if (!closers || text.length < 2 || !closers.includes(text.slice(-1))) return text;
	const inner = text.slice(1, -1);
	return inner.includes(text.slice(-1)) ? text : inner;
}

export function startsWithUrl(text: string): boolean {
	return /^["'<“‘]?(?:https?|wss?):\/\//i.test(text);
}

export function refuseBlankMarker(text: string, where: string): void {
	if (text.includes('__n8n_BLANK_VALUE_')) throw maskedValue(where);
}

/** n8n shows saved secrets as stand-ins, and saves the stand-in when it cannot restore the value. */
export function refuseMasked(value: string, where: string): void {
	if (value === '***') throw maskedValue(where);
	refuseBlankMarker(value, where);
}

function maskedValue(where: string): Fault {
	return invalid(
		`${where} holds the stand-in that n8n shows for a hidden value, so the real value was lost in an edit. Type the value again.`,
	);
}
