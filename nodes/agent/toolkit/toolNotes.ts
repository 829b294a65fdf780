// Tool Notes: the builder's own words for a tool, and the fields of its results that are kept.
import { keysOf, opened } from '../../data/fieldPath';
import { dataOf } from '../../data/resultData';
import {
	type Catalogue,
	type ClientSettings,
	SERVER_SEPARATOR,
	type Tool,
	ToolList,
	type ToolNames,
	namesOf,
	serverOfTool,
} from '../../mcp';
import { Fault, type JsonObject, asText, isObject, objectsIn, shorten, valueAt } from '../../util';
import { marked } from '../firstLook';

interface Entry {
	/** Without entries, every tool. */
	tools: ToolList;
	note: string;
	/** Each as its keys. Without any, the entry keeps all. */
	paths: string[][];
}

/** By comma, semicolon or line, bare or as a pasted list. `rows[].id` and `rows.*.id` are `rows.id`. */
function readPaths(value: unknown): string[][] {
	const text = [value ?? ''].flat().join('\n');
	const paths = text
		.replace(/^\s*\[(?=\s*["'])|(?<=["']\s*)\]\s*$|["'`]/g, '')
		.split(/[,;\r\n]/)
		.map((path) => keysOf(path.replace(/^\s*[-*•]\s/, '')).filter((key) => key !== '*'))
		.filter((keys) => keys.length > 0);
	if (paths.length > 0 || text.trim() === '') return paths;
	throw new Fault(
		'invalid-settings',
		'Fields to Keep in Tool Notes names no field. Enter names such as id, user.name, or empty it to keep all.',
	);
}

/** Undefined where no path leads to anything. A list keeps its length, so that its rows can be counted. */
function keptOf(given: unknown, paths: string[][]): unknown {
	if (paths.some(({ length }) => length === 0)) return given;
	const value = opened(given);
	if (Array.isArray(value)) {
		return value.map((entry, at) => {
			const inEntry = paths.map((keys) => (keys[0] === String(at) ? keys.slice(1) : keys));
			return keptOf(entry, inEntry) ?? {};
		});
	}
	if (!isObject(value)) return undefined;
	const members = Object.entries(value).flatMap(([name, member]) => {
		// A name may hold dots itself, as `@odata.nextLink` does.
		const { length } = name.split('.');
		const within = paths.filter((keys) => keys.slice(0, length).join('.') === name);
		const rest = within.map((keys) => keys.slice(length));
		const kept = rest.length > 0 ? keptOf(member, rest) : undefined;
		return kept === undefined ? [] : [[name, kept]];
	});
	return members.length > 0 ? Object.fromEntries(members) : undefined;
}

export class ToolNotes {
	private readonly entries: Entry[];

	constructor(
		list: unknown,
		private readonly client: ClientSettings,
	) {
		const serverNames = client.servers.flatMap(({ name }) => name ?? []);
		this.entries = objectsIn([valueAt(list, 'values')].flat()).map((entry) => ({
			tools: new ToolList([entry.tools ?? ''].flat().join('\n'), 'restricts', serverNames),
			note: asText(entry.note).trim(),
			paths: readPaths(entry.keepFields),
		}));
	}

	get keepsFields(): boolean {
		return this.entries.some(({ paths }) => paths.length > 0);
	}

	/** After a tool is renamed, its results would reach the model whole. */
	assertFit({ tools, unreachable }: Catalogue): void {
		if (!this.keepsFields || tools.length === 0) return;
		const names = tools.map(({ name }) => this.namesOf(name));
		const absent = unreachable.map(({ server }) => server.toLowerCase() + SERVER_SEPARATOR);
		const unknown = this.entries
			.flatMap(({ tools: list, paths }) => (paths.length > 0 ? list.unmatchedAmong(names) : []))
			.find((name) => !absent.some((prefix) => name.startsWith(prefix)));
		if (unknown === undefined) return;
		throw new Fault(
			'invalid-settings',
			`Tool Notes: Fields to Keep is set for "${shorten(unknown, 200)}", a tool that the server lacks or the credential withholds. Pick the tool again, or remove the entry.`,
		);
	}

	described(tools: Tool[]): Tool[] {
		return this.entries.length === 0 ? tools : tools.map((tool) => this.withNotes(tool));
	}

	private withNotes(tool: Tool): Tool {
		const entries = this.entriesFor(tool.name);
		if (entries.length === 0) return tool;
		const fields = entries.flatMap(({ paths }) => paths.map((keys) => keys.join('.'))).join(', ');
		const parts = [
			tool.description || tool.title,
			...entries.map(({ note }) => note),
			fields && `Its results hold only these fields: ${fields}`,
		];
		return { ...tool, description: parts.filter(Boolean).join('\n') };
	}

	/** With Fields to Keep, those fields of the result's data, and none of its other text, files or links. */
	narrowed(result: JsonObject, tool: string): JsonObject {
		const paths = this.entriesFor(tool).flatMap((entry) => entry.paths);
		if (paths.length === 0) return result;
		const { value, mark } = dataOf(result);
		const kept = keptOf(value, paths);
		const text = kept
			? marked(JSON.stringify(kept), mark)
			: 'The tool ran. Its result has none of the fields that the workflow keeps.';
		return { content: [{ type: 'text', text }] };
	}

	private entriesFor(name: string): Entry[] {
		return this.entries.filter(
			({ tools }) => tools.entries.length === 0 || tools.has(this.namesOf(name)),
		);
	}

	private namesOf(offered: string): ToolNames {
		const { client } = this;
		const server = serverOfTool(client, offered);
		if (!server) return { own: offered, offered };
		const prefix = client.servers.length > 1 ? server.name + SERVER_SEPARATOR : '';
		return namesOf(offered.slice(prefix.length), server, client);
	}
}
