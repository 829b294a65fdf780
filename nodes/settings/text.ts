// What every reader of a field shares: cleaning pasted text, its lines, and signs of another field's text.
import { Fault, parseJson } from '../util';

export const MAX_FIELD_LENGTH = 1_000_000;
export const ADD_COMMAND = /(?:claude|codex|gemini)[^\S\n]+mcp[^\S\n]+add\s/;
export const TOML_TABLE = /^[ \t\u00A0]*\[ ?mcp_servers ?[.\]]/m;

export interface Line {
	text: string;
	number: number;
}

export function invalid(message: string): Fault {
	return new Fault('invalid-settings', message);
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

/** A value that is escaped already stays as it is. */
export function inJsonString(value: string): string {
	return typeof parseJson(`"${value}"`) === 'string' ? value : JSON.stringify(value).slice(1, -1);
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

export function startsWithUrl(text: string): boolean {
	return /^["'<“‘]?(?:https?|wss?):\/\//i.test(text);
}

/** Whether the text starts as the inside of a JSON object does, with `"name":`. */
export function startsWithKey(text: string): boolean {
	return /^\s*(?:"(?:[^"\\\n]|\\.){0,500}"|'[^'\n]*'|[“”„‘][^"“”‘’\n]*["“”‘’])\s*:/.test(text);
}

/** Whether the text is of a kind that Pasted Configuration reads. */
export function isConfiguration(text: string): boolean {
	return (
		/^\s*\{/.test(text) || startsWithKey(text) || TOML_TABLE.test(text) || ADD_COMMAND.test(text)
	);
}

export function configurationIn(field: string, wanted = 'the program and its arguments'): Fault {
	return invalid(
		`${field} holds settings for another app. In the node, set Connection Type to Pasted Configuration and paste them there, or enter only ${wanted} here.`,
	);
}
