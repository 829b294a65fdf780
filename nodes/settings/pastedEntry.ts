import type { CommandAddress, RemoteAddress, ServerAddress } from './address';
import { argumentsOf, splitArguments } from './argumentList';
import { splitCommand, toCommandLine } from './commandLine';
import { toEnvironment } from './environment';
import { mergeHeaders, toHeaders } from './headers';
import { type JsonNode, type ObjectNode, childOf, textOf } from './looseJson';
import { type NamedValue, namedValuesOf } from './namedValues';
import { type Fill, fillsItself } from './placeholders';
import { invalid, startsWithUrl } from './text';
import { parseUrl } from './url';

const URL_KEYS = ['httpUrl', 'url', 'serverUrl', 'baseUrl', 'uri'];
const KINDS = new Map<string, ServerAddress['kind'] | 'remote'>([
	['stdio', 'command'],
	['local', 'command'],
	['http', 'http'],
	['streamable', 'http'],
	['streamablehttp', 'http'],
	['httpstream', 'http'],
	['httpstreamable', 'http'],
	['sse', 'sse'],
	['remote', 'remote'],
	['url', 'remote'],
]);

export function isEntry(node: JsonNode): boolean {
	const isText = (key: string): boolean => childOf(node, key)?.type === 'string';
	return (
		['command', ...URL_KEYS].some(isText) ||
		childOf(node, 'command')?.type === 'array' ||
		childOf(childOf(node, 'command'), 'path') !== undefined
	);
}

/** Turns one server's entry into its address. `label` names the entry in messages. */
export function readEntry(entry: ObjectNode, label: string, fill: Fill): ServerAddress {
	refuseRepeatedKeys(entry, label);
	const transport = childOf(entry, 'transport');
	const node = transport && isEntry(transport) ? transport : entry;
	const kind = readKind(entry, label);
	const command = firstOf(node, ['command']);
	const url = firstOf(node, URL_KEYS);
	if (command && url && kind === undefined) {
		throw invalid(`${label}, line ${node.line} has both "command" and "url". Remove one of them.`);
	}
	if (command && (!url || kind === 'command')) return readCommand(node, command, label, fill);
	if (url) return readRemote(node, url, kind, label, fill);
	throw invalid(
		`${label}, line ${node.line} has neither "command" nor "url". Copy the whole entry from the server's README.`,
	);
}

function firstOf(node: JsonNode, keys: string[]): JsonNode | undefined {
	return keys.map((key) => childOf(node, key)).find((child) => child && textOf(child) !== '');
}

function refuseRepeatedKeys(entry: ObjectNode, label: string): void {
	for (const key of ['command', 'args', 'env', 'headers', 'url']) {
		const repeat = entry.entries.filter(([name]) => name === key).at(1)?.[1];
		if (repeat) throw invalid(`${label}, line ${repeat.line}: "${key}" is given twice. Keep one.`);
	}
}

function readKind(entry: JsonNode, label: string): ServerAddress['kind'] | 'remote' | undefined {
	const given = firstOf(entry, ['type', 'transport', 'transportType']);
	const type = given?.type === 'object' ? childOf(given, 'type') : given;
	if (!type) return undefined;
	const kind = KINDS.get(
		textOf(type)
			.toLowerCase()
			.replace(/[\s_-]/g, ''),
	);
	if (kind) return kind;
	throw invalid(
		`${label}, line ${type.line} has a type that is not supported. Use "stdio", "http" or "sse".`,
	);
}

function readValues(node: JsonNode | undefined, label: string, fill: Fill): NamedValue[] {
	if (!node || textOf(node) === '[]') return [];
	return namedValuesOf(node, label).map((named) => ({
		...named,
		value: fill(named.value, `${label}, line ${named.line}`),
	}));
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
	const values = readValues(firstOf(node, ['env', 'environment']), label, fill);
	const env = toEnvironment(values, label);
	const folder = firstOf(entry, ['cwd', 'workingDirectory', 'working_directory']);
	const cwd = folder && fill(textOf(folder), `${label}, line ${folder.line}`);
	const field = `${label}, line ${program.line}: "command"`;
	const list = firstOf(node, ['args']);
	const words = [
		...(program.type === 'array'
			? argumentsOf(program, label)
			: readProgram(program, list, field, cwd)),
		...(list ? readArguments(list, label) : []),
	];
	const own = new Map(Object.entries(env));
	const filled = words.map((word, index) =>
		fillsItself(words, index, env)
			? word
			: fill(word, `${label}, line ${(list ?? program).line}`, (key) => own.get(key)),
	);
	if (startsWithUrl(filled[0] ?? '')) {
		throw invalid(`${field} holds a URL. For a server with a URL, write "url" in its place.`);
	}
	return { kind: 'command', ...toCommandLine(filled, field), env, ...(cwd ? { cwd } : {}) };
}

/** Beside "args", a path is one program even where it has spaces and does not exist here. */
function readProgram(
	program: JsonNode,
	list: JsonNode | undefined,
	field: string,
	cwd?: string,
): string[] {
	const text = textOf(program).trim();
	const isPath = /^(?:[A-Za-z]:)?[\\/]/.test(text) && !/\s[-/]/.test(text);
	return list && isPath ? [text] : splitCommand(text, field, cwd);
}

function readArguments(list: JsonNode, label: string): string[] {
	if (list.type !== 'string') return argumentsOf(list, label);
	return splitArguments(list.text, `${label}, "args"`);
}

function readRemote(
	entry: JsonNode,
	given: JsonNode,
	kind: string | undefined,
	label: string,
	fill: Fill,
): RemoteAddress {
	const where = `${label}, line ${given.line}`;
	const url = parseUrl(fill(textOf(given), where), `${where}: the URL`);
	const holders = [childOf(entry, 'requestInit'), childOf(entry, 'requestOptions'), entry];
	const token = firstOf(entry, ['authorization_token']);
	const headers = holders
		.map((holder) => toHeaders(readValues(childOf(holder, 'headers'), label, fill), label))
		.reduce(mergeHeaders, token ? bearer(token, label, fill) : {});
	if (kind === 'http' || kind === 'sse') return { kind, url, headers };
	const isSse = given !== childOf(entry, 'httpUrl') && /\/sse\/?$/.test(new URL(url).pathname);
	return { kind: isSse ? 'sse' : 'http', url, headers };
}

function bearer(token: JsonNode, label: string, fill: Fill): Record<string, string> {
	const value = `Bearer ${fill(textOf(token), `${label}, line ${token.line}`)}`;
	return toHeaders([{ name: 'Authorization', value, line: token.line }], label);
}
