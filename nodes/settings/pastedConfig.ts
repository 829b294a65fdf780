// The Configuration field: Codex's TOML, "mcp add" lines, or JSON with any prose and fences around it.
//   {"mcpServers": {"notes": …}}    {"servers": …}    {"mcp": {"notes": …}}    {"context_servers": …}
//   "notes": {"command": …}    [{"name": "notes", "url": …}]    {"command": …}    a registry's server.json
import { parseJson } from '../util';
import { readAddCommands } from './addCommands';
import type { ServerAddress } from './address';
import { readCodexToml } from './codexToml';
import { type JsonNode, childOf, itemsOf, parseLooseJson } from './looseJson';
import { type PastedLimits, isEntry, pastedLimitsOf, readEntry } from './pastedEntry';
import { PastedVariables, SERVER_SEPARATOR, ownVariableName } from './pastedVariables';
import { asVariableName } from './placeholders';
import { findPairs } from './quotes';
import { isRegistryEntry, readRegistryEntry } from './registryEntry';
import { ADD_COMMAND, TOML_TABLE, cleanField, invalid, lineAt, startsWithKey } from './text';

export interface NamedServer {
	name: string;
	address: ServerAddress;
	limits?: PastedLimits;
}

type Entry = [name: string, node: JsonNode];

const FIELD = 'Configuration';
const UNNAMED = 'server';
const MAX_SERVERS = 100;
/** Also with an editor's prefix, as in "amp.mcpServers". */
const SERVER_LIST = /(?:^|\.)(?:mcp[_-]?servers|servers|context_servers)$/i;
/** A manifest's addresses of this kind are no servers. */
const ABOUT_A_PROJECT = /^(?:repository|author|bugs|funding)$/;
const JSON_ENTRY = /(?:command|url|uri|servers)["'“”’]?\s*:\s*["'“”„‘[{]/i;
const FENCE_ON_ITS_LINE = /^[ \t]*(?:```+|~~~+)(?=[ \t]*(?:[\w-]+[ \t]*)?$)/m;
const KEY = /["'“”]\s*:|\b(?:command|url):/;
const SERVER_KEY = /(?:command|url|Url|Servers|servers|packages)["'“”]?\s*:/;
const JSON_START =
	/^[ \t\u00A0]*(?:\[\s*\{|["'“][^"'“”\n]*["'”]\s*:)|\{\s*(?:["'“”„‘}]|\/[/*]|\.{3}|\w+:|#)/m;

/** Reads the servers in a block from a README or a desktop client, in the order they are written. */
export function parsePastedConfig(
	config: string,
	values: Record<string, string>,
	warn: (warning: string) => void = () => {},
): NamedServer[] {
	const typed = cleanField(config, FIELD);
	// An export or an expression may deliver the block as one JSON string.
	const decoded = typed.startsWith('"') ? parseJson(typed) : undefined;
	const text = typeof decoded === 'string' ? decoded : typed;
	const roots = readRoots(text);
	const entries = roots.flatMap(findEntries);
	if (entries.length === 0) {
		throw invalid(
			`${FIELD} names no server. It needs an entry with "command" or "url", as in {"mcpServers": {"name": {"url": "https://example.com/mcp"}}}.`,
		);
	}
	const enabled = entries.filter(([, node]) => !isDisabled(node));
	checkChoice(enabled);
	const names = entries.map(([name]) => name);
	const variables = new PastedVariables(values, names);
	// A disabled server keeps its Variables for when it is turned on again.
	const disabled = entries.flatMap(([name, node]) => (isDisabled(node) ? [[name, node.text]] : []));
	for (const [name, entry] of disabled) variables.reserve(name, entry);
	const defaults = new Map(roots.flatMap(inputDefaults));
	const servers = enabled
		.map(([name, node]) => {
			const label = `${FIELD}, server "${name}"`;
			if (node.type !== 'object') {
				throw invalid(`${label}, line ${node.line} must be an object with "command" or "url".`);
			}
			const fill = variables.references(name, defaults);
			return { name, address: readEntry(node, label, fill), limits: pastedLimitsOf(node) };
		})
		.map((one) => ({ ...one, address: variables.fill(one.name, one.address) }));
	for (const { name } of variables.unused()) {
		const word = asVariableName(name.split(SERVER_SEPARATOR)[0]);
		if (!asVariableName(disabled.join()).includes(word)) warn(describeUnused(name, servers));
	}
	return servers;
}

function describeUnused(variable: string, servers: NamedServer[]): string {
	const local = servers.find(({ address }) => address.kind === 'command');
	const asHeader =
		servers.length > 1 ? ownVariableName(servers[0].name, 'Authorization') : 'Authorization';
	const rename = local
		? `To give it to one server, put that server's name before it, as in ${ownVariableName(local.name, variable)}.`
		: `If it is a token, name it ${asHeader}, and write "Bearer" and a space before its value.`;
	return `No server uses the Variable ${variable}. ${rename} Or write \${${variable}} in ${FIELD} where it belongs, or empty its name.`;
}

/** A README often gives one server in several notations, of which the first of these counts. */
function readRoots(text: string): JsonNode[] {
	if (!JSON_ENTRY.test(text)) {
		if (TOML_TABLE.test(text)) return readCodexToml(text, FIELD);
		if (ADD_COMMAND.test(text)) return readAddCommands(text, FIELD);
	}
	const isJson = text.trimStart().startsWith('{') || startsWithKey(text);
	const blocks = isJson ? [text.replace(/```\s*$/, '')] : fencedBlocks(text);
	const roots = blocks.flatMap(withoutProse).map((json) => parseLooseJson(json, FIELD));
	if (roots.length > 0) return roots;
	const example = '{"mcpServers": {"name": {"command": "npx", "args": ["-y", "package"]}}}';
	throw invalid(
		text.trim() === ''
			? `${FIELD} is empty. Paste the block from the server's README: ${example}`
			: `${FIELD} holds no block of settings. Paste the one that the README gives for Claude, Cursor, VS Code or Codex, such as ${example}. For a command alone, use the Command Line credential, and for a URL alone the HTTP Streamable credential. YAML is not read.`,
	);
}

/** The code blocks that name a server, padded so that their line numbers stay; or else the text. */
function fencedBlocks(text: string): string[] {
	const parts = text.split(FENCE_ON_ITS_LINE.test(text) ? FENCE_ON_ITS_LINE : /```+/);
	const blocks: string[] = [];
	let line = 1;
	for (const [index, part] of parts.entries()) {
		if (index % 2 === 1 && SERVER_KEY.test(part)) blocks.push('\n'.repeat(line - 1) + part);
		if (blocks.length > 20) {
			throw invalid(
				`${FIELD} holds more than the limit of 20 code blocks. Paste only those you need.`,
			);
		}
		line += lineAt(part, part.length) - 1;
	}
	return blocks.length > 0 ? blocks : [text];
}

function withoutProse(block: string): string[] {
	const text = block
		.replace(/^[ \t]*(?:\/\/|#)[^\n]*\n/gm, '\n')
		.replace(/^\s*\/\*[^]*?\*\//, (comment) => comment.replace(/[^\n]/g, ''));
	const start = text.search(JSON_START);
	if (start === -1) return [];
	const body = text.slice(start).trimStart();
	const end = startsWithKey(body) ? undefined : findPairs(body).get(0);
	// What follows is dropped only when it cannot be more settings.
	const json = end !== undefined && !KEY.test(body.slice(end)) ? body.slice(0, end + 1) : body;
	return ['\n'.repeat(lineAt(text, start) - 1) + json];
}

function findEntries(node: JsonNode): Entry[] {
	if (isRegistryEntry(node) && !holdsServer(node)) return [readRegistryEntry(node, FIELD)];
	if (node.type === 'array') return itemsOf(node).some(holdsServer) ? listed(node) : [];
	const lists = node.entries.filter(([key, value]) => SERVER_LIST.test(key) && !holdsServer(value));
	if (lists.length > 0) {
		refuseStrays(node);
		return lists.flatMap(([, list]) => listed(list));
	}
	const entry = childOf(node, 'mcpServers') ?? node;
	if (holdsServer(entry)) return [[nameOf(entry), entry]];
	// A wrapper, such as "mcp", stands among an editor's other settings, and these are no servers.
	const wrapper = childOf(node, 'mcp');
	if (wrapper && !holdsServer(wrapper)) return findEntries(wrapper);
	const members = listed(node).filter(
		([name, value]) => value.type === 'object' && !ABOUT_A_PROJECT.test(name),
	);
	if (members.some(([, value]) => holdsServer(value))) return members;
	return members.flatMap(([, value]) => findEntries(value));
}

/** A server added after the list's closing brace would otherwise go missing without a word. */
function refuseStrays(settings: JsonNode): void {
	for (const [name, node] of settings.entries) {
		if (!isEntry(node) || !(childOf(node, 'args') ?? childOf(node, 'url') ?? childOf(node, 'env')))
			continue;
		throw invalid(
			`${FIELD}, line ${node.line}: "${name}" stands outside the list of servers. Move it inside, beside the others.`,
		);
	}
}

function holdsServer(node: JsonNode): boolean {
	const transport = childOf(node, 'transport');
	return isEntry(node) || (transport !== undefined && isEntry(transport));
}

function listed(list: JsonNode): Entry[] {
	if (list.type === 'array') return itemsOf(list).map((item) => [nameOf(item), item]);
	return list.entries
		.filter(([name]) => !/^(?:\/\/|[_$]comment|\$schema)/.test(name))
		.map(([name, node]) => [name.trim() || UNNAMED, node]);
}

function nameOf(node: JsonNode): string {
	const name = childOf(node, 'name');
	return (name?.type === 'string' && name.text.trim()) || UNNAMED;
}

function isDisabled(node: JsonNode): boolean {
	return childOf(node, 'disabled')?.text === 'true' || childOf(node, 'enabled')?.text === 'false';
}

function checkChoice(enabled: Entry[]): void {
	if (enabled.length === 0) {
		throw invalid(
			`${FIELD}: every server is disabled. Remove "disabled": true or "enabled": false from one.`,
		);
	}
	if (enabled.length > MAX_SERVERS) {
		throw invalid(
			`${FIELD} has more than the limit of ${MAX_SERVERS} servers. Spread them over several credentials.`,
		);
	}
	const lines = new Map<string, number>();
	for (const [name, { line }] of enabled) {
		if (lines.has(name)) {
			throw invalid(
				`${FIELD}, lines ${lines.get(name)} and ${line}: two servers are named "${name}". Keep one, or rename one.`,
			);
		}
		const prefix = name + SERVER_SEPARATOR;
		if (enabled.some(([other]) => other !== name && prefix.startsWith(other + SERVER_SEPARATOR))) {
			throw invalid(
				`The server name "${name}" starts with another server's name and an underscore, so their tools could not be told apart. Rename it in ${FIELD}.`,
			);
		}
		lines.set(name, line);
	}
}

/** VS Code's "inputs" may give a value to use when the user enters none. */
function inputDefaults(root: JsonNode): Array<[string, string]> {
	const inputs = childOf(childOf(root, 'mcp') ?? root, 'inputs');
	return (inputs?.entries ?? []).flatMap(([, input]): Array<[string, string]> => {
		const [id, preset] = [childOf(input, 'id'), childOf(input, 'default')];
		return id && preset ? [[id.text, preset.text]] : [];
	});
}
