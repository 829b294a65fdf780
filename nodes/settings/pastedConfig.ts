import { parseJson } from '../util';
import { ADD_COMMAND, readAddCommands } from './addCommands';
import type { ServerAddress } from './address';
import { TOML_TABLE, readCodexToml } from './codexToml';
import { findJsonBlocks } from './jsonBlocks';
import { type JsonNode, type ObjectNode, childOf, parseLooseJson, textOf } from './looseJson';
import { isEntry, readEntry } from './pastedEntry';
import { type PastedLimits, pastedLimitsOf } from './pastedLimits';
import { createFill } from './placeholders';
import { cleanField, invalid } from './text';

export interface NamedServer {
	name: string;
	address: ServerAddress;
	/** A desktop client's keys that a user may count on, and that do nothing here. */
	ignoredKeys?: string[];
	limits?: PastedLimits;
}

type Entry = [name: string, node: JsonNode];

const FIELD = 'Configuration';
const UNNAMED = 'server';
export const MAX_SERVERS = 100;
/** Also with an editor's prefix, as in "amp.mcpServers". */
const SERVER_LIST = /(?:^|\.)(?:mcp[_-]?servers|servers|context_servers)$/i;
const JSON_ENTRY = /(?:command|url|uri|servers)["'“”’]?\s*:\s*["'“”„‘[{]/i;
const CLIENT_KEY = /timeout/i;

/** Reads the servers in a block from a README or a desktop client, in the order they are written. */
export function parsePastedConfig(
	config: string,
	variables: Record<string, string>,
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
	const fill = createFill(variables, new Map(roots.flatMap(inputDefaults)));
	return enabled.map(([name, node]) => {
		const label = `${FIELD}, server "${name}"`;
		if (node.type === 'object') {
			const address = readEntry(node, label, fill);
			return { name, address, ignoredKeys: ignoredKeysOf(node), limits: pastedLimitsOf(node) };
		}
		throw invalid(`${label}, line ${node.line} must be an object with "command" or "url".`);
	});
}

/** A README often gives one server in several notations, of which the first of these counts. */
function readRoots(text: string): JsonNode[] {
	if (!JSON_ENTRY.test(text)) {
		if (TOML_TABLE.test(text)) return readCodexToml(text, FIELD);
		if (ADD_COMMAND.test(text)) return readAddCommands(text, FIELD);
	}
	return findJsonBlocks(text, FIELD).map((block) => parseLooseJson(block, FIELD));
}

function ignoredKeysOf({ entries }: ObjectNode): string[] | undefined {
	const ignored = entries.map(([key]) => key).filter((key) => CLIENT_KEY.test(key));
	return ignored.length > 0 ? ignored : undefined;
}

function findEntries(node: JsonNode): Entry[] {
	if (node.type === 'array') return node.items.some(holdsServer) ? listed(node) : [];
	if (node.type !== 'object') return [];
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
	if (node.entries.some(([, value]) => holdsServer(value))) {
		return listed(node).filter(([, value]) => value.type === 'object');
	}
	return node.entries.flatMap(([, value]) => (value.type === 'object' ? findEntries(value) : []));
}

/** A server added after the list's closing brace would otherwise go missing without a word. */
function refuseStrays(settings: ObjectNode): void {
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
	if (list.type === 'array') return list.items.map((item) => [nameOf(item), item]);
	if (list.type !== 'object') return [];
	return list.entries
		.filter(([name]) => !/^(?:\/\/|[_$]comment|\$schema)/.test(name))
		.map(([name, node]) => [name.trim() || UNNAMED, node]);
}

function nameOf(node: JsonNode): string {
	const name = childOf(node, 'name');
	return (name?.type === 'string' && name.text.trim()) || UNNAMED;
}

function isDisabled(node: JsonNode): boolean {
	const is = (key: string, value: string): boolean => {
		const child = childOf(node, key);
		return child !== undefined && textOf(child) === value;
	};
	return is('disabled', 'true') || is('enabled', 'false');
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
		lines.set(name, line);
	}
}

/** VS Code's "inputs" may give a value to use when the user enters none. */
function inputDefaults(root: JsonNode): Array<[string, string]> {
	const inputs = childOf(childOf(root, 'mcp') ?? root, 'inputs');
	if (inputs?.type !== 'array') return [];
	return inputs.items.flatMap((input): Array<[string, string]> => {
		const id = childOf(input, 'id');
		const preset = childOf(input, 'default');
		return id && preset ? [[textOf(id), textOf(preset)]] : [];
	});
}
