import type { CommandAddress } from './address';
import { MAX_FIELD_LENGTH, invalid } from './text';

/** `${NAME}`, `${env:NAME}`, `${input:name}`, `${NAME:-default}`, `${{ secrets.NAME }}`, `{env:NAME}`, `$NAME` */
const PLACEHOLDER =
	/\$\{(?:(?:env|input|localEnv):)?([\w.-]+)(?::-([^{}]*))?\}|\$\{\{ ?(?:secrets|inputs)\.([\w-]+) ?\}\}|\{env:(\w+)\}|(?<![\w$])\$([A-Z_][A-Z\d_]+)\b/g;

export type Lookup = (name: string) => string | undefined;

export type Fill = (text: string, where: string, fallback?: Lookup) => string;

/** Gives the function that replaces placeholders. What it puts in is never expanded again. */
export function createFill(variables: Record<string, string>, defaults: Map<string, string>): Fill {
	const exact = new Map(Object.entries(variables));
	const loose = new Map([...exact].map(([name, value]) => [asVariableName(name), value]));
	let added = 0;
	return (text, where, fallback) =>
		text.replace(PLACEHOLDER, (typed: string, ...groups: Array<string | undefined>) => {
			const [braced, preset, secret, env, bare] = groups;
			const name = braced ?? secret ?? env ?? bare ?? '';
			const given = exact.get(name) ?? loose.get(asVariableName(name)) ?? fallback?.(name);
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

/** Fills in `${NAME}` from `values`. One that the program could find among its variables stays. */
export function fillArguments(
	{ command, args, env }: CommandAddress,
	values: Map<string, string>,
): string[] {
	const words = [command, ...args];
	if (words.some((word) => SHELL.test(word))) return args;
	const fill = (typed: string, name: string): string => {
		const isKnown = Object.hasOwn(env, name) || Object.hasOwn(process.env, name);
		if (values.has(name) || isKnown || !/KEY|TOKEN|SECRET|PASSW/.test(name)) {
			return values.get(name) ?? typed;
		}
		throw invalid(
			`Arguments uses ${typed}, but there is no such variable. Under Environment Variables, add one named ${name}.`,
		);
	};
	return args.map((word, at) =>
		fillsItself(words, at + 1, env) ? word : word.replace(/\$\{([\w.-]+)\}/g, fill),
	);
}

/** Lets API_KEY answer `${input:api-key}`. */
export function asVariableName(name: string): string {
	return name.toUpperCase().replace(/[. -]/g, '_');
}
