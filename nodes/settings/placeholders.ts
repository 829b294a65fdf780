// Text that a credential's hidden variables take the place of: ${NAME} in Arguments, and placeholders.
//   <YOUR_API_KEY>  {{API_KEY}}  [YOUR_TOKEN]  your-token-here  xoxb-your-token  ntn_****  ***
import { parseJson } from '../util';
import { cleanField, inJsonString, invalid } from './text';

/** Lets API_KEY answer `${input:api-key}`. */
export function asVariableName(name: string): string {
	return name.toUpperCase().replace(/[^\p{L}\p{N}]/gu, '_');
}

/** Gives the function that writes a value so that it arrives whole from its place in `text`. */
export function escaperFor(text: string): (value: string, offset: number) => string {
	const isJson = /^\s*\{\s*"/.test(text) && parseJson(text) !== undefined;
	// What is percent-encoded already was copied from a URL, and stays.
	const encode = (value: string, marks: RegExp): string =>
		Buffer.from(value).toString().replace(marks, encodeURIComponent);
	return (value, offset) => {
		if (/^[\w.-]*$/.test(value)) return value;
		const url = /:\/\/([^\s"']*)$/.exec(text.slice(Math.max(0, offset - 500), offset))?.[1] ?? '';
		const isLogin = /^[^/:@]+:$/.test(url) && /^[^/\s]*@/.test(text.slice(offset, offset + 200));
		if (isLogin || /\?(?:.*&)?[^&=]+=[^&]*$/.test(url))
			return encode(value, /%(?![\da-f]{2})|[^%]/giu);
		if (/^[^?]*\/[^?]*$/.test(url) && !/^[^?#]*\?\w+=/.test(value)) return encode(value, /[#? ]/g);
		return isJson ? inJsonString(value) : value;
	};
}

/** A shell would run a value that stands in its script, and it reads the variable itself. */
const SHELL = /(?:^|[\\/])(?:(?:ba|z|da|a)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;

/** mcp-remote fills a header from its environment, which keeps the value off the command line. */
export function fillsItself(words: string[], index: number, env: Record<string, string>): boolean {
	if (words[index - 1] !== '--header') return false;
	const name = /\$\{(\w+)\}/.exec(words[index])?.[1] ?? '';
	const isSet = Object.hasOwn(env, name) || Object.hasOwn(process.env, `MCP_${name}`);
	return isSet && words.some((word) => /^mcp-remote(?:@|$)/.test(word));
}

/** Fills Arguments from the program's variables. A name in lower case may be the server's own template. */
export function fillArguments(words: string[], env: Record<string, string>): string[] {
	const known = new Map(Object.entries(env).map(([name, value]) => [asVariableName(name), value]));
	const missing = (what: string, name: string): Error =>
		invalid(
			`Arguments ${what}. Under Environment Variables, add one named ${name} with your own value: it is filled in, and stays hidden.`,
		);
	const hasShell = words.some((word) => SHELL.test(word));
	return words.slice(1).map((word, at) => {
		const bare = /^([$%])([A-Z]+_[A-Z\d_]+)%?$/.exec(word)?.[2];
		if (bare && !hasShell)
			throw invalid(`Arguments uses ${word}, but no shell runs. Write \${${bare}}.`);
		const escape = escaperFor(word);
		const fill = (typed: string, name: string, offset: number): string => {
			if (Object.hasOwn(env, name)) return escape(env[name], offset);
			if (!/[A-Z]/.test(name)) return typed;
			throw missing(`uses ${typed}, but there is no such variable`, name);
		};
		const isLeft = hasShell || fillsItself(words, at + 1, env);
		const filled = isLeft ? word : word.replace(/\$\{(?:env:)?([\w.-]+)\}/g, fill);
		return replacePlaceholders(filled, (typed, names) => {
			const value = names.map((name) => known.get(name)).find(Boolean);
			if (value === undefined) throw missing(`still holds the placeholder ${typed}`, names[0]);
			return value;
		});
	});
}

/** It has no digits, so a message can quote it without giving away a key typed between the brackets. */
const SHAPE =
	/<[a-z][a-z_ -]{1,60}>|\{\{ ?[a-z][a-z_ -]{1,60}\}\}|[[{]your[a-z_ -]{1,60}[\]}]|(?:[a-z]{2,10}[_-])?your[_ -][a-z_ -]{0,50}(?:key|token|secret|password|here)|(?:[a-z]{2,10}[_-]){1,2}(?:\*{3,60}|x{4,60}|\.{3})/;
const PLACEHOLDER = new RegExp(
	`^\\*{3}$|<your[a-z_ -]{1,60}>|(?<=^|[=:/"']|(?:Bearer|Basic|Token|Key|Bot) )(?:${SHAPE.source})(?=$|[/&@:?;"'\\\\])`,
	'gi',
);
const FILLED_IN = new RegExp(`\\$\\{[\\w:.-]+\\}|\\*{3}|${SHAPE.source}`, 'gi');
/** Tells <YOUR_API_KEY> from markup or a template that a server is meant to get: <br>, {{file_name}}. */
const ASKS_FOR_VALUE = [/\*|xxxx|\.{3}|your|key|token|secret|passw|^<.*(?:path|_)/i, /[A-Z]_[A-Z]/];

const asksForValue = (typed: string): boolean => ASKS_FOR_VALUE.some((sign) => sign.test(typed));

/** `replace` also gets the names of the variables that may fill the placeholder, the plainest first. */
export function replacePlaceholders(
	text: string,
	replace: (typed: string, names: string[]) => string,
): string {
	const escape = escaperFor(text);
	return text.replace(PLACEHOLDER, (typed: string, offset: number) => {
		if (!asksForValue(typed)) return typed;
		const isBlank = /(?:\*|xxxx|\.)$/i.test(typed);
		const whole = isBlank ? 'API_KEY' : asVariableName(typed.replace(/[<>{}[\]]/g, '').trim());
		const short = whole.replace(/^(?:[A-Z]+_)?YOUR_|_HERE$/g, '');
		return escape(replace(typed, [short, whole]), offset);
	});
}

/** Whether `values`, put between the `typed` pieces, spell any part of what a secret replaces. */
export function spellsPlaceholder(typed: string[], values: string[], field: string): boolean {
	let text = '';
	const spans = values.map((value, at) => {
		const start = (text += typed[at]).length;
		// As the readers of JSON and of fields will see it.
		text += cleanField(value, field).replace(/\\u([\da-f]{4})/gi, (_, code: string) =>
			String.fromCharCode(parseInt(code, 16)),
		);
		return { start, end: text.length };
	});
	return [...(text + typed[values.length]).matchAll(FILLED_IN)].some(
		({ 0: found, index }) =>
			(found.startsWith('$') || asksForValue(found)) &&
			spans.some(({ start, end }) => start < index + found.length && index < end),
	);
}

export function refusePlaceholder(value: string, where: string): void {
	const refuse = (typed: string): never => {
		throw invalid(
			`${where} still holds the placeholder ${typed}. Enter your own value in its place.`,
		);
	};
	replacePlaceholders(value, refuse);
	// There are no variables to fill a reference from.
	const reference = /^(?:Bearer |Basic )?(\$\{[A-Za-z_:-]{1,60}\})$/.exec(value)?.[1];
	if (reference) refuse(reference);
}
