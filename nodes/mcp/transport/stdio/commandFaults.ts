import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { CommandAddress } from '../../settings/address';
import { Fault, messageOf } from '../../fault';
import { isObject } from '../../json';

const BEYOND_NODE = /^(?:uvx?|pipx?|python[\d.]*|docker|podman|deno|bunx?|java|dotnet|go)$/;
const BARE_ADDRESS = /^(?:[\w.-]+:\d+(?:\/|$)|(?:[\w-]+\.)+[a-z]{2,}\/)/i;

function whyNotFound({ command, cwd = '' }: CommandAddress): string {
	if (basename(command) !== command && existsSync(resolve(cwd, command))) {
		return `The command "${command}" exists, but the program that should run it was not found. Check its first line (#!) and that it has no Windows line endings; a binary must be built for the system where n8n runs (in Docker: Alpine Linux).`;
	}
	if (BARE_ADDRESS.test(command)) {
		return 'Command seems to hold a web address, and no such program was found. For a server with a URL, use the HTTP Streamable credential, and start the URL with https:// or http://.';
	}
	let advice = 'Install it there, or enter its full path.';
	if (BEYOND_NODE.test(command)) {
		advice += " The standard image does not have it: see this package's troubleshooting page.";
	} else if (/^[~$]/.test(command)) {
		advice = 'No shell runs, so ~ and variables are not expanded: enter its full path.';
	}
	return `The command "${command}" was not found. It must be installed where n8n runs (in Docker: in the n8n image, not on the host). ${advice}`;
}

export function startFault(error: unknown, address: CommandAddress): Fault {
	const code = isObject(error) ? error.code : undefined;
	if (code === 'ENOENT') return new Fault('start-failed', whyNotFound(address));
	const reason =
		code === 'EACCES'
			? 'it is not a program that the user who runs n8n may execute. Check the path and its permissions, or put its interpreter (node, python) in Command'
			: messageOf(error);
	return new Fault(
		'start-failed',
		`The command "${address.command}" could not be started: ${reason}.`,
	);
}

/** Counts as an exit, so that the server is started again without the probe. */
export function stallFault({ command }: CommandAddress, lastOutput: string): Fault {
	return new Fault(
		'server-exited',
		`The server "${command}" stopped answering during the MCP handshake.${lastOutput}`,
	);
}

export function exitFault(
	{ exitCode, signalCode }: ChildProcess,
	{ command }: CommandAddress,
	lastOutput: string,
): Fault {
	let ending = 'closed its output';
	if (exitCode !== null) ending = `exited with code ${exitCode}`;
	if (signalCode !== null) ending = `was ended by the signal ${signalCode}`;
	let advice = '';
	if (signalCode === 'SIGKILL' || exitCode === 137) {
		advice = ' The system does that when memory runs out: check the memory that n8n may use.';
	} else if (lastOutput === '') {
		advice =
			' It printed nothing. Check its arguments and variables, and that it is an MCP server that speaks over stdio.';
	}
	return new Fault('server-exited', `The server "${command}" ${ending}.${advice}${lastOutput}`);
}
