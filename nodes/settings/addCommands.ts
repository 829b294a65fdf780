// The line with which a README adds a server to a coding assistant: `claude mcp add …`, and the like
// for Codex and Gemini. Each becomes the entry that the assistant would write into its settings.
import { stripVTControlCharacters } from 'node:util';
import { type JsonNode, toJsonNode } from './looseJson';
import { invalid, linesOf, startsWithUrl, withPlainSpaces } from './text';
import { splitWords } from './words';

export const ADD_COMMAND = /(?:claude|codex|gemini)[^\S\n]+mcp[^\S\n]+add\s/;

const LONG_NAMES = new Map([
	['-t', '--transport'],
	['-e', '--env'],
	['-H', '--header'],
	['-s', '--scope'],
]);
/** A mark at the line's end, or an empty line after one. */
const CONTINUES = /(?:^|\s)[\\^`]$|^$/;
const VARIABLE = /^([A-Za-z_][\w.-]*)=(.*)$/s;
const HEADER = /^[\w-]+:(?!\/\/)/;
const CONTAINERS = /^(?:docker|podman)$/;
const SHELL_OPERATOR = /^(?:&&|\|\|?|;)$/;

interface Parts {
	/** The name, then the URL or the program with its arguments. */
	words: string[];
	type?: string;
	url?: string;
	env: Array<[string, string]>;
	headers: string[];
}

/** Each such line, with the lines that continue it, as `{"mcpServers": {name: entry}}`. */
export function readAddCommands(text: string, field: string): JsonNode[] {
	const roots: JsonNode[] = [];
	const lines = linesOf(withPlainSpaces(stripVTControlCharacters(text))).values();
	for (const { text: line, number } of lines) {
		const start = ADD_COMMAND.exec(line);
		if (!start || /^\s*#/.test(line)) continue;
		const parts = [line.slice(start.index + start[0].length)];
		// Within a sentence, the command stands between backticks.
		if (line[start.index - 1] === '`') parts[0] = parts[0].split('`')[0];
		while (CONTINUES.test(parts[parts.length - 1].trimEnd())) {
			const next = lines.next();
			if (next.done) break;
			parts.push(next.value.text);
		}
		const words = splitWords(parts.map((part) => part.trim()).join('\n'), field, number);
		roots.push(toJsonNode({ mcpServers: serverOf(words, `${field}, line ${number}`) }, number));
	}
	return roots;
}

function serverOf(typed: string[], where: string): Record<string, unknown> {
	const comment = typed.indexOf('#');
	const all = comment === -1 ? typed : typed.slice(0, comment);
	if (all.some((word) => SHELL_OPERATOR.test(word))) {
		throw invalid(`${where} holds more than one command. Give each "mcp add" a line of its own.`);
	}
	const { words, type, url: named, env, headers } = partsOf(all, where);
	const [name, ...rest] = words;
	const url = named ?? (startsWithUrl(rest[0] ?? '') ? rest.shift() : undefined);
	const isRemote = url !== undefined || (type !== undefined && type !== 'stdio');
	if (name === undefined || (url === undefined && (isRemote || rest.length === 0))) {
		const wanted = isRemote ? 'its URL, from https:// or http:// on' : 'its URL or its command';
		throw invalid(`${where}: after "mcp add", write a name for the server, and then ${wanted}.`);
	}
	if (isRemote && rest.length > 0) {
		throw invalid(
			`${where} has more words after the URL. Put quotes around each header: --header "Name: value".`,
		);
	}
	if ((isRemote ? env : headers).length > 0) {
		const [option, kind] = isRemote ? ['--env', 'a URL'] : ['--header', 'a command'];
		throw invalid(`${where}: ${option} has no effect on a server with ${kind}. Remove it.`);
	}
	const entry = isRemote
		? { type, url, headers: headersOf(headers, where) }
		: { command: rest, env: Object.fromEntries(env) };
	return { [name]: entry };
}

function headersOf(headers: string[], where: string): Record<string, string> {
	return Object.fromEntries(
		headers.map((header) => {
			const name = HEADER.exec(header)?.[0];
			if (name && header !== name) return [name.slice(0, -1), header.slice(name.length)];
			throw invalid(`${where}: write each header in quotes, as --header "Name: value".`);
		}),
	);
}

function partsOf(typed: string[], where: string): Parts {
	const parts: Parts = { words: [], env: [], headers: [] };
	let last = '';
	for (let at = 0; at < typed.length; at++) {
		const word = typed[at];
		if (word === '--') return { ...parts, words: parts.words.concat(typed.slice(at + 1)) };
		const [, given = word, inline] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
		const option = LONG_NAMES.get(given) ?? given;
		// Without `--`, the options after a program are its own. Docker has an -e of its own too.
		const isOwn =
			!startsProgram(parts) ||
			(!CONTAINERS.test(parts.words[1]) && isSetting(option, inline ?? typed[at + 1] ?? ''));
		const take = isOwn && takerOf(option, parts, where);
		// One --env or --header may be followed by several entries.
		const continues = last === '--env' ? VARIABLE : last === '--header' && HEADER;
		if (take) {
			take(inline ?? typed[++at] ?? '');
			last = option;
		} else if (continues && continues.test(word)) takerOf(last, parts, where)?.(word);
		else if (!word.startsWith('-') || startsProgram(parts)) {
			parts.words.push(word);
			last = '';
		} else {
			const name = /^--?[a-z-]{1,30}$/i.test(given) ? `the option ${given}` : 'an option';
			throw invalid(
				`${where}: ${name} is not read here. Remove it; for a server that you sign in to, choose the connection type OAuth2.`,
			);
		}
	}
	return parts;
}

function startsProgram({ words }: Parts): boolean {
	return words.length > 1 && !startsWithUrl(words[1]);
}

function isSetting(option: string, value: string): boolean {
	if (option === '--scope') return /^(?:local|user|project)$/.test(value);
	return option === '--env' && VARIABLE.test(value);
}

function takerOf(
	option: string,
	parts: Parts,
	where: string,
): ((value: string) => void) | undefined {
	switch (option) {
		case '--transport':
			return (value) => (parts.type = value);
		case '--url':
			return (value) => (parts.url = value);
		case '--header':
			return (value) => parts.headers.push(value);
		case '--bearer-token-env-var':
			return (value) => parts.headers.push(`Authorization: Bearer \${${value}}`);
		case '--env':
			return (value) => {
				const [, name, given] = VARIABLE.exec(value) ?? [];
				if (!name) throw invalid(`${where}: write each variable as --env NAME=value.`);
				parts.env.push([name, given]);
			};
		case '--scope':
			return () => {};
		default:
			return undefined;
	}
}
