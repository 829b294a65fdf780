// The Command and Arguments fields. No shell runs, so nothing is expanded.
//   Command     npx    $ npx -y pkg    ["npx", "-y"]    cmd /c npx    /opt/My Tools/server
//   Arguments   -y "/Team Docs"    ["-y", "pkg"]    "-y", "pkg"    "args": ["-y"]    -y, pkg
//               one argument a line, or lines that end in \, ^ or a backtick
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type JsonNode, itemsOf, parseLooseJson } from './looseJson';
import { blankEnclosed, splitWords, unquote } from './quotes';
import {
	ADD_COMMAND,
	cleanField,
	configurationIn,
	invalid,
	isConfiguration,
	linesOf,
	startsWithKey,
	startsWithUrl,
	withoutFence,
} from './text';

export interface CommandLine {
	command: string;
	args: string[];
}

const MAX_PATH_LENGTH = 4096;
const WINDOWS_PROGRAM = /^[A-Za-z]:[\\/][^":]*?\.(?:exe|cmd|bat)(?=\s|$)/i;
const QUOTED_LIST =
	/^\s*(?:"(?:[^"\\\n]|\\.){0,4096}"|'[^'\n]*'|“[^”\n]*”)\s*,(?:\s*["'“\d/]|\s*$)/;
const BRACKETED_LIST = /^\s*\[\s*(?:["'“‘\]]|\/\/)/;
const ARGS_KEY = /^\s*(?:\{\s*)?(?:["'“]args["'”]|args)\s*[:=]\s*(?=\[)/;

/** Reads the Command and Arguments fields. A relative program is looked for in `cwd`. */
export function parseCommandLine(command: string, args: string, cwd = ''): CommandLine {
	const text = withoutFence(cleanField(command, 'Command'))
		.replace(/^[ \t]*#.*\n/gm, '\n')
		.replace(/^(\s*)(?:[$>%]|PS>)\s/, '$1')
		.replace(/^(\s*"[^"]*"),\s*$/, '$1');
	if (isConfiguration(text) || ADD_COMMAND.test(`${text.trim()} ${args.slice(0, 20).trim()} `)) {
		throw configurationIn('Command');
	}
	const words = BRACKETED_LIST.test(text)
		? argumentsOf(parseLooseJson(text, 'Command'), 'Command')
		: splitCommand(text, 'Command', cwd);
	return toCommandLine(words.length > 0 ? [...words, ...splitArguments(args)] : [], 'Command');
}

export function splitArguments(text: string, field = 'Arguments'): string[] {
	const body = withoutFence(cleanField(text, field));
	const list = body.replace(ARGS_KEY, (key) => key.replace(/[^\n]/g, ''));
	if (startsWithKey(list) || /^\s*\{\s*["“](?:mcpServers|servers|command)["”]\s*:/.test(list)) {
		throw configurationIn(field);
	}
	if (BRACKETED_LIST.test(list)) return argumentsOf(parseLooseJson(list, field), field);
	if (QUOTED_LIST.test(list)) return argumentsOf(parseLooseJson(`[${list}\n]`, field), field);
	const lines = linesOf(body).filter((line) => line.text.trim() !== '');
	const hasValueOverLines = linesOf(blankEnclosed(body)).length < linesOf(body).length;
	const isContinued = lines.some((line) => /\s[\\^`]$/.test(line.text.trimEnd()));
	const words =
		lines.length < 2 || hasValueOverLines || isContinued
			? splitWords(body, field)
			: lines.flatMap((line) => argumentsOnLine(line.text.trim(), field, line.number));
	// `-y, pkg` and `[-y, pkg]` are lists: every word but the last ends in a comma.
	const isList = words.length > 1 && words.slice(0, -1).every((word) => word.endsWith(','));
	if (!isList || /["'“‘]/.test(body)) return words;
	const bare = words.join('\n').replace(/^\[(.*)\]$/s, '$1');
	return bare.replace(/,$/gm, '').split('\n');
}

export function argumentsOf(node: JsonNode, field: string): string[] {
	if (node.type !== 'array') {
		throw invalid(`${field}, line ${node.line}: write the arguments as a list: ["-y", "package"].`);
	}
	return itemsOf(node).map((item) => {
		if (item.type !== 'null' && item.type !== 'array') return item.text;
		throw invalid(`${field}, line ${item.line}: each argument must be text in double quotes.`);
	});
}

/** A line is one argument, spaces and all, unless it shows options or quotes of its own. */
function argumentsOnLine(line: string, field: string, number: number): string[] {
	if (/^#\s/.test(line)) return [];
	if (/^-\s/.test(line)) return [unquote(line.slice(1).trim())];
	const option = line.replace(/^-+/, '-');
	const hasWords = /^[-–—]+[\w-]*\w\s|\s--?[A-Za-z]|(?:^|[\s=])["'“‘]/.test(option);
	return hasWords && !/^[{[]/.test(line) ? splitWords(line, field, number) : [line];
}

/** Prints a line that `parseCommandLine` reads back the same: a JSON list where quotes cannot. */
export function formatCommandLine(command: string, args: string[]): string {
	const words = [command, ...args];
	const quoted = words.map(quote);
	if (!quoted.includes(undefined)) return quoted.join(' ');
	return JSON.stringify(words).replace(/[^ -~\p{L}]/gu, (character) =>
		character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
	);
}

/** Splits a command that may bring its arguments, without cutting a path that has spaces. */
export function splitCommand(text: string, field: string, cwd = ''): string[] {
	const line = text.trim();
	const program = findProgram(line, cwd) ?? WINDOWS_PROGRAM.exec(line)?.[0];
	if (program === undefined) return splitWords(text, field);
	return [program, ...splitWords(line.slice(program.length), field)];
}

export function toCommandLine(words: string[], field: string): CommandLine {
	const [command = '', ...args] = withoutWindowsShell(words, field);
	if (command.trim() === '') {
		throw invalid(`${field} is empty. Enter the program that starts the server, such as npx.`);
	}
	if (startsWithUrl(command)) {
		throw invalid(
			`${field} holds a URL, but must name a program. For a server with a URL, use the HTTP Streamable credential.`,
		);
	}
	if (/^[A-Za-z_]\w*=/.test(command) || command === 'export') {
		throw invalid(
			`${field} starts by setting a variable, which only a shell can do. Move each NAME=value to Environment Variables, and start with the program.`,
		);
	}
	if (command === 'cd' || command === 'source') {
		throw invalid(
			`${field} starts with "${command}", but no shell runs here. Start with the program, by its full path if need be, and enter its folder as Working Folder.`,
		);
	}
	if (words.some((word) => word.includes('\0'))) {
		throw invalid(`${field} or its arguments hold a null character. Type them again.`);
	}
	return { command, args };
}

/** READMEs wrap npx in `cmd /c` for Windows. It starts without that there, and only so elsewhere. */
function withoutWindowsShell(words: string[], field: string): string[] {
	if (!/(?:^|\\)cmd(?:\.exe)?$/i.test(words[0] ?? '')) return words;
	const start = words.findIndex((word, index) => index > 0 && !/^\/[cdks]$/i.test(word));
	if (start < 2 || words.some((word) => /&&|^[&|<>]/.test(word))) return words;
	return start === words.length - 1 ? splitCommand(words[start], field) : words.slice(start);
}

function findProgram(line: string, cwd: string): string | undefined {
	if (!/[\\/]/.test(line)) return undefined;
	const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
	return [...line.slice(0, MAX_PATH_LENGTH).matchAll(/\S+/g)]
		.map((word) => line.slice(0, word.index + word[0].length))
		.findLast((path) => isFile(resolve(cwd, path)));
}

function quote(word: string): string | undefined {
	if (/^[\p{L}\w@+=:,./\\*~-]+$/u.test(word) && !/^:|[\\,]$/.test(word)) return word;
	if (/[\p{C}\u2028\u2029]/u.test(word)) return undefined;
	if (!word.includes('"') && !word.endsWith('\\')) return `"${word}"`;
	return word.includes("'") ? undefined : `'${word}'`;
}
