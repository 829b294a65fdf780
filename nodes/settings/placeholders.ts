// Text that a credential's hidden variables take the place of.
//   References     ${NAME}  ${env:NAME}  ${input:name}  ${NAME:-default}  ${{ secrets.NAME }}  {env:NAME}  $NAME
//   Placeholders   <YOUR_API_KEY>  {{API_KEY}}  [YOUR_TOKEN]  your-token-here  ***
import type { CommandAddress, ServerAddress } from './address';
import { MAX_FIELD_LENGTH, cleanField, invalid } from './text';

const REFERENCE =
	/\$\{(?:(?:env|input|localEnv):)?([\w.-]+)(?::-([^{}]*))?\}|\$\{\{ ?(?:secrets|inputs)\.([\w-]+) ?\}\}|\{env:(\w+)\}|(?<![\w$])\$([A-Z_][A-Z\d_]+)\b/g;

export type Fill = (text: string, where: string, fallback?: Map<string, string>) => string;

/** Gives the function that replaces references. What it puts in is never expanded again. */
export function createFill(variables: Record<string, string>, defaults: Map<string, string>): Fill {
	const exact = new Map(Object.entries(variables));
	const loose = new Map([...exact].map(([name, value]) => [asVariableName(name), value]));
	let added = 0;
	return (text, where, fallback) =>
		text.replace(REFERENCE, (typed: string, ...groups: Array<string | undefined>) => {
			const [braced, preset, secret, env, bare] = groups;
			const name = braced ?? secret ?? env ?? bare ?? '';
			const given = exact.get(name) ?? loose.get(asVariableName(name)) ?? fallback?.get(name);
			const value = given === '' ? (preset ?? '') : (given ?? preset ?? defaults.get(name));
			if (value === undefined) {
				// Without braces it may as well be part of a password, or of a script for the server.
				if (bare && !(bare.includes('_') && /^(?:Bearer )?\$\w+$/.test(text))) return typed;
				throw invalid(
					`${where} uses ${typed}, but the Variables field has no ${name}. Under Variables, add one named ${asVariableName(name)} with your own value.`,
				);
			}
			added += value.length;
			if (added > 10 * MAX_FIELD_LENGTH) {
				throw invalid(
					`${where}: the variables add more than the limit of 10,000,000 characters. Use fewer or shorter ones.`,
				);
			}
			return value;
		});
}

/** A shell would run a value that stands in its script, and it reads the variable itself. */
const SHELL = /(?:^|[\\/])(?:(?:ba|z|da|a)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;

/** mcp-remote fills a header from its environment, which keeps the value off the command line. */
export function fillsItself(words: string[], index: number, env: Record<string, string>): boolean {
	if (words[index - 1] !== '--header') return false;
	const name = /\$\{(\w+)\}/.exec(words[index])?.[1] ?? '';
	return Object.hasOwn(env, name) && words.some((word) => /^mcp-remote(?:@|$)/.test(word));
}

/** Fills in `${NAME}` from the program's variables. One that it may inherit from n8n stays. */
export function fillArguments({ command, args, env }: CommandAddress): string[] {
	const words = [command, ...args];
	if (words.some((word) => SHELL.test(word))) return args;
	const fill = (typed: string, name: string): string => {
		if (Object.hasOwn(env, name)) return env[name];
		if (Object.hasOwn(process.env, name) || !/KEY|TOKEN|SECRET|PASSW/.test(name)) return typed;
		throw invalid(
			`Arguments uses ${typed}, but there is no such variable. Under Environment Variables, add one named ${name}.`,
		);
	};
	return args.map((word, at) =>
		fillsItself(words, at + 1, env) ? word : word.replace(/\$\{([\w.-]+)\}/g, fill),
	);
}

/** Lets API_KEY answer `${input:api-key}`. */
function asVariableName(name: string): string {
	return name.toUpperCase().replace(/[. -]/g, '_');
}

/** It has no digits, so a message can quote it without giving away a key typed between the brackets. */
const SHAPE =
	/<[a-z][a-z_ -]{1,60}>|\{\{ ?[a-z][a-z_ -]{1,60}\}\}|[[{]your[a-z_ -]{1,60}[\]}]|your[_ -][a-z_ -]{0,50}(?:key|token|secret|password|here)/;
const PLACEHOLDER = new RegExp(
	`^\\*{3}$|(?<=^|[=:/]|Bearer |Basic )(?:${SHAPE.source})(?=$|[/&@:?])`,
	'gi',
);
const FILLED_IN = new RegExp(`\\$\\{[\\w:.-]+\\}|\\*{3}|${SHAPE.source}`, 'gi');
/** Tells <YOUR_API_KEY> from markup or a template that a server is meant to get: <br>, {{file_name}}. */
const ASKS_FOR_VALUE = [/\*|your|key|token|secret|passw|^<.*(?:path|_)/i, /[A-Z]_[A-Z]/];

const asksForValue = (typed: string): boolean => ASKS_FOR_VALUE.some((sign) => sign.test(typed));

function replacePlaceholders(text: string, replace: (placeholder: string) => string): string {
	return text.replace(PLACEHOLDER, (typed) => (asksForValue(typed) ? replace(typed) : typed));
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

/**
 * Fills each placeholder from the variable that is named like it, or like the entry it stands in. So a
 * README's text can stay as it is, while the key is in a hidden field.
 */
export function fillPlaceholders(
	address: ServerAddress,
	variables: Record<string, string>,
	field: string,
	listLabel: string,
): ServerAddress {
	const known = new Map(Object.entries(variables).map(([name, v]) => [asVariableName(name), v]));
	const fill = (text: string, entry?: string): string =>
		replacePlaceholders(text, (typed) => {
			const whole = asVariableName(typed.replace(/[<>{}[\]*]/g, '').trim()) || 'API_KEY';
			const short = whole.replace(/^YOUR_|_HERE$/g, '');
			const names = [entry ?? short, short, whole];
			const value = names.map((name) => known.get(asVariableName(name))).find(Boolean);
			if (value !== undefined) return value;
			throw invalid(
				`${field} still holds the placeholder ${typed}. Under ${listLabel}, add one named ${names[0]} with your own value: it is filled in, and stays hidden.`,
			);
		});
	const fillAll = (values: Record<string, string>, byName: boolean): Record<string, string> =>
		Object.fromEntries(
			Object.entries(values).map(([name, value]) => [name, fill(value, byName ? name : undefined)]),
		);
	return address.kind === 'command'
		? { ...address, args: address.args.map((word) => fill(word)), env: fillAll(address.env, true) }
		: { ...address, url: fill(address.url), headers: fillAll(address.headers, false) };
}
