import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ADD_COMMAND } from './addCommands';
import { BRACKETED_LIST, argumentsOf, configurationIn, splitArguments } from './argumentList';
import { TOML_TABLE } from './codexToml';
import { parseLooseJson, startsWithKey } from './looseJson';
import { cleanField, invalid, startsWithUrl, withoutFence } from './text';
import { splitWords } from './words';

export { splitArguments };

export interface CommandLine {
	command: string;
	args: string[];
}

const MAX_PATH_LENGTH = 4096;
const WINDOWS_PROGRAM = /^[A-Za-z]:[\\/][^":]*?\.(?:exe|cmd|bat)(?=\s|$)/i;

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

/** Whether the text is of the kind that Pasted Configuration reads. */
export function isConfiguration(text: string): boolean {
	return (
		text.trimStart().startsWith('{') ||
		startsWithKey(text) ||
		TOML_TABLE.test(text) ||
		ADD_COMMAND.test(text)
	);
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
	return [...line.slice(0, MAX_PATH_LENGTH).matchAll(/\S+/g)]
		.map((word) => line.slice(0, word.index + word[0].length))
		.findLast((path) => isFile(resolve(cwd, path)));
}

function isFile(path: string): boolean {
	try {
		return statSync(path).isFile();
	} catch {
		return false;
	}
}

function quote(word: string): string | undefined {
	if (/^[\p{L}\w@+=:,./\\*~-]+$/u.test(word) && !/^:|[\\,]$/.test(word)) return word;
	if (/[\p{C}\u2028\u2029]/u.test(word)) return undefined;
	if (!word.includes('"') && !word.endsWith('\\')) return `"${word}"`;
	return word.includes("'") ? undefined : `'${word}'`;
}
