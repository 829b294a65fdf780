// One server's entry in a pasted configuration, under the keys that the various clients use:
//   {"command": "npx", "args": ["-y", "pkg"], "env": {"KEY": "k1"}, "cwd": "/srv"}
//   {"type": "http", "url": "https://example.com/mcp", "headers": {"X-Key": "k1"}}
import { type CommandAddress, type RemoteAddress, type ServerAddress, parseUrl } from './address';
import { argumentsOf, splitArguments, splitCommand, toCommandLine } from './commandLine';
import { mergeHeaders, toHeaders } from './headers';
import { type JsonNode, childOf, itemsOf } from './looseJson';
import { type NamedValue, namedValuesOf, toEnvironment } from './namedValues';
import type { Fill } from './pastedVariables';
import { fillsItself } from './placeholders';
import { invalid, startsWithUrl } from './text';

const URL_KEYS = ['httpUrl', 'url', 'serverUrl', 'baseUrl', 'uri'];
const HTTP_TYPE = /^(?:http|streamable|streamablehttp|httpstream|httpstreamable)$/;

export function isEntry(node: JsonNode): boolean {
	const isText = (key: string): boolean => childOf(node, key)?.type === 'string';
	return (
		['command', ...URL_KEYS].some(isText) ||
		childOf(node, 'command')?.type === 'array' ||
		childOf(childOf(node, 'command'), 'path') !== undefined
	);
}

/** Turns one server's entry into its address. `label` names the entry in messages. */
export function readEntry(entry: JsonNode, label: string, fill: Fill): ServerAddress {
	for (const key of ['command', 'args', 'env', 'headers', 'url']) {
		const repeat = entry.entries.filter(([name]) => name === key).at(1)?.[1];
		if (repeat) throw invalid(`${label}, line ${repeat.line}: "${key}" is given twice. Keep one.`);
	}
	const transport = childOf(entry, 'transport');
	const node = transport && isEntry(transport) ? transport : entry;
	const kind = readKind(entry, label);
	const command = firstOf(node, ['command']);
	const url = firstOf(node, URL_KEYS);
	if (command && url && kind === undefined) {
		throw invalid(`${label}, line ${node.line} has both "command" and "url". Remove one of them.`);
	}
	if (command && (!url || kind === 'command')) return readCommand(node, command, label, fill);
	const remote = url && readRemote(node, url, label, fill);
	if (remote) return kind === 'http' || kind === 'sse' ? { ...remote, kind } : remote;
	throw invalid(
		`${label}, line ${node.line} has neither "command" nor "url". Copy the whole entry from the server's README.`,
	);
}

function firstOf(node: JsonNode, keys: string[]): JsonNode | undefined {
	return keys.map((key) => childOf(node, key)).find((child) => child && child.text !== '');
}

function readKind(entry: JsonNode, label: string): ServerAddress['kind'] | 'remote' | undefined {
	const given = firstOf(entry, ['type', 'transport', 'transportType']);
	const type = given?.type === 'object' ? childOf(given, 'type') : given;
	if (!type) return undefined;
	const name = type.text.toLowerCase().replace(/[\s_-]/g, '');
	if (name === 'stdio' || name === 'local') return 'command';
	if (name === 'remote' || name === 'url') return 'remote';
	if (name === 'sse' || HTTP_TYPE.test(name)) return name === 'sse' ? name : 'http';
	throw invalid(
		`${label}, line ${type.line} has a type that is not supported. Use "stdio", "http" or "sse".`,
	);
}

function readValues(node: JsonNode | undefined, label: string, fill: Fill): NamedValue[] {
	if (!node || node.text === '[]') return [];
	return namedValuesOf(node, label).map((one) => ({ ...one, value: fill(one.value, one.where) }));
}

function readCommand(entry: JsonNode, given: JsonNode, label: string, fill: Fill): CommandAddress {
	const envFile = firstOf(entry, ['envFile']);
	if (envFile) {
		throw invalid(
			`${label}, line ${envFile.line}: "envFile" is not read. Put its variables under "env" instead.`,
		);
	}
	// Zed once nested the program, its arguments and its variables under "command".
	const node = given.type === 'object' ? given : entry;
	const program = childOf(given, 'path') ?? given;
	const env = toEnvironment(readValues(firstOf(node, ['env', 'environment']), label, fill));
	const folder = firstOf(entry, ['cwd', 'workingDirectory', 'working_directory']);
	const cwd = folder && fill(folder.text, `${label}, line ${folder.line}`);
	const field = `${label}, line ${program.line}: "command"`;
	const list = firstOf(node, ['args']);
	const text = program.text.trim();
	// Beside "args", a path is one program even where it has spaces and does not exist here.
	const isPath = list && /^(?:[A-Za-z]:)?[\\/]/.test(text) && !/\s[-/]/.test(text);
	let words = [text];
	if (program.type === 'array') words = argumentsOf(program, label);
	else if (!isPath) words = splitCommand(text, field, cwd);
	if (list?.type === 'string') words = words.concat(splitArguments(list.text, `${label}, "args"`));
	else if (list) words = words.concat(argumentsOf(list, label));
	const own = new Map(Object.entries(env));
	const where = `${label}, line ${(list ?? program).line}`;
	const filled = words.map((word, at) =>
		fillsItself(words, at, env) ? word : fill(word, where, own),
	);
	if (startsWithUrl(filled[0] ?? '')) {
		throw invalid(`${field} holds a URL. For a server with a URL, write "url" in its place.`);
	}
	return { kind: 'command', ...toCommandLine(filled, field), env, ...(cwd ? { cwd } : {}) };
}

function readRemote(entry: JsonNode, given: JsonNode, label: string, fill: Fill): RemoteAddress {
	const where = `${label}, line ${given.line}`;
	const url = parseUrl(fill(given.text, where), `${where}: the URL`);
	const holders = [childOf(entry, 'requestInit'), childOf(entry, 'requestOptions'), entry];
	const token = firstOf(entry, ['authorization_token']);
	const value = token && `Bearer ${fill(token.text, `${label}, line ${token.line}`)}`;
	const headers = holders
		.map((holder) => toHeaders(readValues(childOf(holder, 'headers'), label, fill)))
		.reduce(mergeHeaders, value ? toHeaders([{ name: 'Authorization', value, where: label }]) : {});
	const isSse = given !== childOf(entry, 'httpUrl') && /\/sse\/?$/.test(new URL(url).pathname);
	return { kind: isSse ? 'sse' : 'http', url, headers };
}

/** The lists of tools in a server's pasted entry, by the key that holds each. */
export interface PastedLimits {
	allowed: Array<{ key: string; names: string[] }>;
	blocked: Array<{ key: string; names: string[] }>;
	/** The keys that promise a limit which this package cannot keep. */
	unobeyed: string[];
}

const BLOCK_LIST = /^(?:disabled|excluded?|blocked|denied|disallowed)[_-]?tools$/i;
const ALLOW_LIST = /^(?:(?:enabled|included?|allowed)[_-]?)?tools$/i;
const PROMISES_SAFETY = /sandbox|read[_-]?only|approval|confirm|permission|tool[_-]?filter/i;
/** Nothing, or no limit. An empty list of allowed tools is what a template holds. */
const ASKS_NOTHING = /^(?:|false|null|never|auto|\{\}|\[\])$/;
/** No limit either, except in a list of blocked tools. */
const EVERYTHING = '["*"]';

/** Reads the keys with which a desktop client limits what the server may do. */
export function pastedLimitsOf(entry: JsonNode): PastedLimits | undefined {
	const nested = childOf(entry, 'tool_configuration');
	const limits: PastedLimits = { allowed: [], blocked: [], unobeyed: [] };
	for (const [key, node] of [...entry.entries, ...(nested?.entries ?? [])]) {
		const kind = BLOCK_LIST.test(key) ? 'blocked' : ALLOW_LIST.test(key) && 'allowed';
		if (ASKS_NOTHING.test(node.text) || (node.text === EVERYTHING && kind !== 'blocked')) continue;
		const items = node.type === 'array' ? itemsOf(node) : [node];
		const names = items.map(({ text }) => text);
		if (kind && items.every(({ type }) => type === 'string')) limits[kind].push({ key, names });
		else if (kind || PROMISES_SAFETY.test(key)) limits.unobeyed.push(key);
	}
	return Object.values(limits).some(({ length }) => length > 0) ? limits : undefined;
}
