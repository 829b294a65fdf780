import { isDeepStrictEqual } from 'node:util';
import { Fault } from '../fault';
import { parseJson } from '../json';
import type { CommandAddress } from './address';
import { formatCommandLine, splitArguments } from './commandLine';
import type { Mask } from './settings';

const COMMANDS = 'N8N_NODES_MCP_ALLOWED_COMMANDS';
const VARIABLES = 'N8N_NODES_MCP_ALLOWED_VARIABLES';

/**
 * A comma or semicolon separates two command lines only where both sides look like one.
 * Else `server --shells sh,bash` would allow a bare `bash`.
 */
function splitOneLine(line: string): string[] {
	const pieces = line.match(/(?:"[^"]*"|'[^']*'|[^,;])+/g) ?? [];
	return pieces.every((piece) => /^\s*[^\s-]\S*\s+\S/.test(piece)) ? pieces : [line];
}

function listedCommandLines(setting: string): string[][] {
	const text = setting.trim();
	if (/^(none)?$/i.test(text)) return [];
	const json = parseJson(text);
	const lines = text.includes('\n') ? text.split('\n') : splitOneLine(text);
	try {
		return (Array.isArray(json) ? json.map(String) : lines).map((line) => splitArguments(line));
	} catch {
		throw new Fault(
			'not-allowed',
			`No command may start, because ${COMMANDS} cannot be read. Ask the admin of this n8n to check its quotes.`,
		);
	}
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

	const words = [address.command, ...address.args];
	if (!listedCommandLines(setting).some((listed) => isDeepStrictEqual(listed, words))) {
		const line = mask(formatCommandLine(address.command, address.args));
		throw new Fault(
			'not-allowed',
			`This n8n does not allow the command line: ${line}\nAsk its admin to add exactly that line to ${COMMANDS} (one command line per line).`,
		);
	}
	if (address.cwd !== undefined) {
		throw new Fault(
			'not-allowed',
			`A working folder is not allowed while ${COMMANDS} is set, because it can change what a command runs. Remove it from the credential.`,
		);
	}
	const allowedNames = (hostEnv[VARIABLES] ?? '').split(/[\s,;]+/);
	const refused = Object.keys(address.env).filter((name) => !allowedNames.includes(name));
	if (refused.length > 0) {
		throw new Fault(
			'not-allowed',
			`The credential sets ${refused.join(', ')}, which is not allowed while ${COMMANDS} is set, because a variable can change what a command runs. Remove it, or ask the admin of this n8n to add the name to ${VARIABLES}.`,
		);
	}
}
