// The admin's list of the command lines that a credential may start.
import { isDeepStrictEqual } from 'node:util';
import {
	type CommandAddress,
	type CommandLine,
	formatCommandLine,
	parseCommandLine,
} from '../../settings';
import { Fault, parseJson } from '../../util';
import type { Mask } from '../settings';

const COMMANDS = 'N8N_NODES_MCP_ALLOWED_COMMANDS';
const VARIABLES = 'N8N_NODES_MCP_ALLOWED_VARIABLES';

/**
 * A comma or semicolon ends a command line only before a space or before the first line's program.
 * Else `server --tools read,list --read-only` would allow `server --tools read`.
 */
function splitOneLine(text: string): string[] {
	const [program] = text.split(/\s/, 1);
	const lines = [''];
	for (const { 0: piece, index } of text.matchAll(/"[^"]*"|'[^']*'|[^]/g)) {
		const rest = text.slice(index + 1, index + program.length + 2);
		const endsLine = /^[,;]$/.test(piece) && (/^(\s|$)/.test(rest) || rest === `${program} `);
		if (endsLine) lines.push('');
		else lines[lines.length - 1] += piece;
	}
	return lines;
}

/** An env file and a Compose list keep the quotes around a value. */
function unquoted(text: string): string {
	return text.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2');
}

function linesIn(setting: string): string[] {
	const text = unquoted(setting);
	if (/^none$/i.test(text)) return [];
	const json = parseJson(text);
	if (Array.isArray(json)) {
		return json.map((line) => (typeof line === 'string' ? line : JSON.stringify(line)));
	}
	const lines = text.includes('\n') ? text.split('\n') : splitOneLine(text);
	return lines.map((line) => unquoted(line.trim().replace(/[,;]$/, '')));
}

/** The words of a text, whatever stands between them, each with a space on both sides. */
function spaced(text: string): string {
	return ` ${text} `.replaceAll('\\n', ' ').replace(/[\s,;|&"'[\]]+/g, ' ');
}

/** Asking the admin to add a line that seems to be there already would hide the cause. */
function adviceOn({ command, args }: CommandLine, setting: string): string {
	return spaced(setting).includes(spaced([command, ...args].join(' ')))
		? `${COMMANDS} has it only as part of a longer entry. If that is meant as several command lines, ask the admin of this n8n to separate them with a comma and a space, or to put one on each line.`
		: `Ask its admin to add exactly that line to ${COMMANDS} (one command line per line). A program's name alone or a * does not cover its arguments.`;
}

/** Read as a credential's Command is, so that the same text means the same in both. */
function listedCommandLines(setting: string): CommandLine[] {
	const lines = linesIn(setting).filter((line) => !/^\s*(#|$)/.test(line));
	return lines.map((line, index) => {
		const unreadable = new Fault(
			'not-allowed',
			`No command may start, because entry ${index + 1} of ${COMMANDS} is not a whole command line. Ask the admin of this n8n to correct it.`,
		);
		// One command line has been cut up, and its first piece must not count as a whole one.
		if (/^\s*-/.test(line)) throw unreadable;
		try {
			return parseCommandLine(line, '');
		} catch {
			throw unreadable;
		}
	});
}

/**
 * Enforces the admin's switch. Which variables change what a program runs depends on the program,
 * so a credential may set only those that the admin has named.
 */
export function assertCommandAllowed(
	address: CommandAddress,
	mask: Mask,
	hostEnv: NodeJS.ProcessEnv = process.env,
): void {
	const setting = hostEnv[COMMANDS];
	if (setting === undefined) return;

	const { command, args } = address;
	if (!listedCommandLines(setting).some((listed) => isDeepStrictEqual(listed, { command, args }))) {
		const line = formatCommandLine(mask(command), args.map(mask));
		throw new Fault(
			'not-allowed',
			`This n8n does not allow the command line: ${line}\n${adviceOn(address, setting)}`,
		);
	}
	if (address.cwd !== undefined) {
		throw new Fault(
			'not-allowed',
			`A working folder is not allowed while ${COMMANDS} is set, because it can change what a command runs. Remove it from the credential.`,
		);
	}
	const allowedNames = (hostEnv[VARIABLES] ?? '').match(/[^\s,;"'[\]]+/g);
	const refused = Object.keys(address.env).filter((name) => !allowedNames?.includes(name));
	if (refused.length > 0) {
		throw new Fault(
			'not-allowed',
			`The credential sets ${refused.join(', ')}, which is not allowed while ${COMMANDS} is set, because a variable can change what a command runs. Remove it, or ask the admin of this n8n to add the name to ${VARIABLES}.`,
		);
	}
}
