import { invalid, MAX_FIELD_LENGTH } from './text';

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
					`${where} uses ${typed}, but the Variables field has no ${name}. Under Variables, add one named ${asVariableName(name)}.`,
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

/** Fills in `${NAME}` where there is such a variable. All else reaches the program as typed. */
export function fillArguments(
	command: string,
	args: string[],
	values: Map<string, string>,
): string[] {
	if (SHELL.test(command)) return args;
	return args.map((word) =>
		word.replace(/\$\{([\w.-]+)\}/g, (typed, name: string) => values.get(name) ?? typed),
	);
}

/** Lets API_KEY answer `${input:api-key}`. */
export function asVariableName(name: string): string {
	return name.toUpperCase().replace(/[. -]/g, '_');
}
