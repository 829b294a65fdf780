// The line with which a README adds a server to Claude, Codex or Gemini. It becomes a JSON entry.
//   claude mcp add --transport http notes https://example.com/mcp --header "X-Key: k1"
//   codex mcp add notes --url https://example.com/mcp --bearer-token-env-var TOKEN
//   gemini mcp add notes -e KEY=k1 -- npx -y pkg
import { stripVTControlCharacters } from 'node:util';
import { type JsonNode, parseLooseJson } from './looseJson';
import { splitWords } from './quotes';
import { ADD_COMMAND, invalid, linesOf, startsWithUrl, withPlainSpaces } from './text';

const LONG_NAMES = new Map([
	['-t', '--transport'],
	['-e', '--env'],
	['-H', '--header'],
	['-s', '--scope'],
]);
const OPTION = /^--(?:transport|url|env|header|scope|bearer-token-env-var)$/;
/** Without `--`, only these are taken from among the options that follow a program. */
const AFTER_PROGRAM = /^--scope (?:local|user|project)$|^--env [A-Za-z_][\w.-]*=/;
/** A mark at the line's end, or an empty line after one. */
const CONTINUES = /(?:^|\s)[\\^`]$|^$/;
const ENTRIES = {
	'--env': { form: /^([A-Za-z_][\w.-]*)=(.*)$/s, advice: 'variable as --env NAME=value' },
	'--header': {
		form: /^([\w-]+):(?!\/\/)(.+)$/s,
		advice: 'header in quotes, as --header "Name: value"',
	},
};

type Option = [name: string, value: string];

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
		const mcpServers = serverOf(words, `${field}, line ${number}`);
		roots.push(parseLooseJson(JSON.stringify({ mcpServers }), field, number));
	}
	return roots;
}

function serverOf(typed: string[], where: string): Record<string, unknown> {
	const all = typed.includes('#') ? typed.slice(0, typed.indexOf('#')) : typed;
	if (all.some((word) => /^(?:&&|\|\|?|;)$/.test(word))) {
		throw invalid(`${where} holds more than one command. Give each "mcp add" a line of its own.`);
	}
	const [[name, ...rest], options] = takeOptions(all, where);
	const valueOf = (option: string): string | undefined =>
		options.findLast(([given]) => given === option)?.[1];
	const [type, token] = [valueOf('--transport'), valueOf('--bearer-token-env-var')];
	if (token) options.push(['--header', `Authorization: Bearer \${${token}}`]);
	const url = valueOf('--url') ?? (startsWithUrl(rest[0] ?? '') ? rest.shift() : undefined);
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
	const unused = isRemote ? '--env' : '--header';
	if (valueOf(unused) !== undefined) {
		const kind = isRemote ? 'a URL' : 'a command';
		throw invalid(`${where}: ${unused} has no effect on a server with ${kind}. Remove it.`);
	}
	const entries = options.flatMap(([option, text]) => {
		if (option !== '--env' && option !== '--header') return [];
		const match = ENTRIES[option].form.exec(text);
		if (!match) throw invalid(`${where}: write each ${ENTRIES[option].advice}.`);
		return [match.slice(1)];
	});
	const values = Object.fromEntries(entries);
	return { [name]: isRemote ? { type, url, headers: values } : { command: rest, env: values } };
}

/** Gives the other words, which are the name and then the URL or the program, and the options. */
function takeOptions(typed: string[], where: string): [string[], Option[]] {
	const words: string[] = [];
	const options: Option[] = [];
	let last = '';
	for (let at = 0; at < typed.length; at++) {
		const word = typed[at];
		if (word === '--') return [words.concat(typed.slice(at + 1)), options];
		const [, given = word, inline] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
		const option = LONG_NAMES.get(given) ?? given;
		const value = inline ?? typed[at + 1] ?? '';
		const hasProgram = words.length > 1 && !startsWithUrl(words[1]);
		// Docker has an -e of its own.
		const isDocker = /^(?:docker|podman)$/.test(words[1]);
		if (hasProgram ? !isDocker && AFTER_PROGRAM.test(`${option} ${value}`) : OPTION.test(option)) {
			options.push([option, value]);
			last = option;
			if (inline === undefined) at++;
		} else if ((last === '--env' || last === '--header') && ENTRIES[last].form.test(word)) {
			// One --env or --header may be followed by several entries.
			options.push([last, word]);
		} else if (hasProgram || !word.startsWith('-')) {
			words.push(word);
			last = '';
		} else {
			const name = /^--?[a-z-]{1,30}$/i.test(given) ? `the option ${given}` : 'an option';
			throw invalid(
				`${where}: ${name} is not read here. Remove it; for a server that you sign in to, choose the connection type OAuth2.`,
			);
		}
	}
	return [words, options];
}
