// The command of a stdio server: the environment that it gets, and why it gave no server.
// Each message starts with the failure, and names the credential's field to change.
import type { ChildProcess } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { CommandAddress } from '../../../settings';
import { isObject, messageOf } from '../../../util';

export const CERTIFICATE_VARIABLES =
	'NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE'.split(' ');
/** With it, n8n's image trusts /opt/custom-certificates. n8n's other options may load code or hold a key. */
const USE_OPENSSL_CA = '--use-openssl-ca';

/** What any program needs to run. The rest of n8n's environment holds its secrets. */
const BASICS = new Set(
	[
		'PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE',
		'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY',
		...CERTIFICATE_VARIABLES,
		'NODE_USE_SYSTEM_CA',
		'APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES',
		'SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR',
	].flatMap((names) => names.split(' ')),
);

/** Each look at a value is a search through the whole environment, so the names are chosen first. */
function hostVariables(isWanted: (name: string) => boolean, prefix = ''): Record<string, string> {
	const names = Object.getOwnPropertyNames(process.env).filter(isWanted);
	return Object.fromEntries(names.map((one) => [one.slice(prefix.length), process.env[one] ?? '']));
}

/** n8n's `MCP_<NAME>` variables, as `<NAME>`. */
export function forwardedVariables(): Record<string, string> {
	return hostVariables((name) => /^MCP_./.test(name), 'MCP_');
}

export function inheritedVariables(): Record<string, string> {
	const basics = hostVariables((name) => BASICS.has(name.toUpperCase()) || name.startsWith('LC_'));
	const flags = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? '').split(/\s+/)];
	if (flags.includes(USE_OPENSSL_CA)) basics.NODE_OPTIONS = USE_OPENSSL_CA;
	// An older Node refuses this one as an option, and ignores it as a variable.
	if (flags.includes('--use-system-ca')) basics.NODE_USE_SYSTEM_CA = '1';
	return { ...basics, ...forwardedVariables() };
}

/** The server's whole environment. The credential's variables come last, and so win. */
export function environmentFor(
	address: CommandAddress,
	added: Record<string, string>,
): Record<string, string> {
	const inherited = inheritedVariables();
	const env = { ...inherited, ...added, ...forwardedVariables(), ...address.env };
	const keepsTrust = inherited.NODE_OPTIONS === USE_OPENSSL_CA && !/-ca\b/.test(env.NODE_OPTIONS);
	return keepsTrust ? { ...env, NODE_OPTIONS: `${USE_OPENSSL_CA} ${env.NODE_OPTIONS}` } : env;
}

const BEYOND_NODE = /^(?:uvx?|pipx?|python[\d.]*|docker|podman|deno|bunx?|java|dotnet|go)$/;
const BARE_ADDRESS = /^(?:[\w.-]+:\d+(?:\/|$)|(?:[\w-]+\.)+[a-z]{2,}\/)/i;
const PACKAGE_NAME = /^@[\w.-]+\/[^/]+$|^[\w.-]+@[\w.]+$|^(?:[\w.]+-)*mcp(?:-[\w.]+)*$/;
const SCRIPT = /\.(?:[cm]?[jt]s|py|jar|sh)$/;
const INTERPRETER = /^(?:node|python[\d.]*|java|(?:ba)?sh)(?:\.exe)?$/;
/** Given nothing to run, these wait for a person to type, or print their help. */
const LAUNCHER = /^(?:node|npx|uvx?|python[\d.]*|deno|bunx?|docker|(?:ba)?sh)(?:\.exe|\.cmd)?$/;
const IN_DOCKER = '(in Docker: inside the n8n container)';

const OWN_FIELDS = {
	command: 'Command',
	args: 'Arguments',
	env: 'Environment Variables',
	cwd: 'Working Folder',
};
const PASTED_FIELDS = {
	command: '"command" in Configuration',
	args: '"args" in Configuration',
	env: 'Variables',
	cwd: '"cwd" in Configuration',
};

const fieldsOf = ({ isPasted }: CommandAddress) => (isPasted ? PASTED_FIELDS : OWN_FIELDS);

/** For what would fail with no cause given, or only after the whole Start Timeout. */
export function whyCannotStart(address: CommandAddress): string | undefined {
	const { command, args, cwd } = address;
	const fields = fieldsOf(address);
	if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
		return `The working folder "${cwd}" does not exist where n8n runs ${IN_DOCKER}. Correct ${fields.cwd}.`;
	if (LAUNCHER.test(basename(command)) && args.every((word) => /^(?:-y|--yes|-u)$/.test(word)))
		return `"${command}" was not told which server to run. Fill in ${fields.args} with the server's file or package, as its README shows.`;
	return undefined;
}

function whyNotFound(address: CommandAddress): string {
	const { command, cwd = '' } = address;
	const fields = fieldsOf(address);
	const isPath = basename(command) !== command;
	if (isPath && existsSync(resolve(cwd, command))) {
		return `The command "${command}" exists, but the program that should run it was not found. Check its first line (#!) and that it has no Windows line endings; a binary must be built for the system where n8n runs (in Docker: Alpine Linux).`;
	}
	if (BARE_ADDRESS.test(command)) {
		return `${fields.command} seems to hold a web address, and no such program was found. For a server with a URL, use the HTTP Streamable credential, and start the URL with https:// or http://.`;
	}
	const failure = `The command "${command}" was not found.`;
	if (PACKAGE_NAME.test(command)) {
		return `${failure} If that is the name of a package, change ${fields.command} to npx, and start ${fields.args} with: -y ${command} (for a Python package: uvx, and no -y). Else check the spelling of ${fields.command}.`;
	}
	if (/^[~$]/.test(command)) {
		return `${failure} Write its full path in ${fields.command}: ~ and $NAME have no special meaning there.`;
	}
	if (BEYOND_NODE.test(command)) {
		return `${failure} It must be installed where n8n runs, and n8n's standard Docker image does not have it. Add it to the image, or write its full path in ${fields.command}.`;
	}
	if (!isPath && SCRIPT.test(command)) {
		return `${failure} To run a script, change ${fields.command} to node or python3, and put the script's full path in ${fields.args}.`;
	}
	return `${failure} Check the spelling of ${fields.command}. If that is right, the program is missing where n8n runs ${IN_DOCKER}.`;
}

export function describeFailedStart(error: unknown, address: CommandAddress): string {
	const code = isObject(error) ? error.code : undefined;
	if (code === 'ENOENT') return whyNotFound(address);
	const fields = fieldsOf(address);
	const reason =
		code === 'EACCES'
			? `n8n may not run it as a program. If it is a script, change ${fields.command} to node or python3, and put the script's path in ${fields.args}. Else check the file's permissions`
			: messageOf(error);
	return `The command "${address.command}" could not be started: ${reason}.`;
}

export function describeSlowStart(address: CommandAddress, waited: string): string {
	return `The server "${address.command}" did not answer within ${waited} of starting. On its first run, npx or uvx downloads it, which can take longer: raise Start Timeout in the credential. Else compare ${fieldsOf(address).args} with its README, as some servers need an option such as --stdio. An old server can hang on the request server/discover: to skip that, set Protocol Revision to 2025-11-25 in the credential.`;
}

/** The file that an interpreter is to run. */
export function scriptOf({ command, args }: CommandAddress): string | undefined {
	const script = args.find((word) => !/^(?:-u|-jar|--[\w-]+=.*)$/.test(word)) ?? '';
	const isScript = SCRIPT.test(script) || /^~?\//.test(script);
	return INTERPRETER.test(basename(command)) && isScript ? script : undefined;
}

export function describeExit(
	{ exitCode, signalCode }: ChildProcess,
	address: CommandAddress,
	{ hasAnswered, lastOutput }: { hasAnswered: boolean; lastOutput: string },
): string {
	const fields = fieldsOf(address);
	const script = hasAnswered ? undefined : scriptOf(address);
	const exists = (file: string): boolean => existsSync(resolve(address.cwd ?? '', file));
	// Node finds a file without its extension too.
	if (script !== undefined && !exists(script) && !exists(`${script}.js`)) {
		return `The file "${script}" was not found where n8n runs ${IN_DOCKER}. Correct it in ${fields.args}, and write its full path.`;
	}
	let ending = 'closed its output';
	if (exitCode !== null) ending = `exited with code ${exitCode}`;
	if (signalCode !== null) ending = `was ended by the signal ${signalCode}`;
	let advice = hasAnswered
		? 'Its settings had worked, so the fault is likely in the server.'
		: `Compare ${fields.args} and ${fields.env} with its README.`;
	if (signalCode === 'SIGKILL' || exitCode === 137) {
		advice = 'The system does that when memory runs out: check the memory that n8n may use.';
	}
	const failure = hasAnswered ? 'stopped while it was in use' : 'stopped before it was ready';
	return `The server "${address.command}" ${failure}: it ${ending}. ${advice}${lastOutput || ' It printed nothing.'}`;
}
