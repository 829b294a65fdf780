// Tool Notes: the builder's own words for a tool, and the fields of its results that are kept.
import { keysOf, opened } from '../../data/fieldPath';
import { dataOf, plainTextOf } from '../../data/resultData';
import { type ClientSettings, type Tool, ToolList, namesOn, serverOfTool } from '../../mcp';
import { Fault, type JsonObject, asText, isObject, objectsIn, valueAt } from '../../util';
import { exactJson, withLongNumbers } from '../exactNumbers';
import { marked } from '../firstLook';
import { textsIn } from '../resultStore';

/** Where a failed result says why, which a model needs in order to do better. */
const REASONS = ['error', 'errors', 'message', 'detail', 'code'].map((key) => [key]);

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

/** Its words stay. Its data may hold rows, as when a batch fails half-way. */
function narrowedFailure(result: JsonObject, paths: string[][]): JsonObject {
	const said = dataOf({ content: result.content });
	const { value, headings, isText } = said.value === undefined ? dataOf(result) : said;
	const kept = isText ? plainTextOf(value) : keptOf(value, [...paths, ...REASONS]);
	return { content: [{ type: 'text', text: [...headings, asText(kept)].join('\n') }] };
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

	get narrowedTools(): ToolList[] {
		return this.entries.flatMap(({ tools, paths }) => (paths.length > 0 ? tools : []));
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
		if (result.isError === true) return narrowedFailure(result, paths);
		const { value, mark } = dataOf(result);
		const kept = keptOf(withLongNumbers(value, textsIn(result)), paths);
		const text = kept
			? marked(exactJson(kept), mark)
			: 'The tool ran. Its result has none of the fields that the workflow keeps.';
		return { content: [{ type: 'text', text }] };
	}

	private entriesFor(name: string): Entry[] {
		const server = serverOfTool(this.client, name);
		const names = server ? namesOn(server, this.client, name) : { own: name, offered: name };
		return this.entries.filter(({ tools }) => tools.entries.length === 0 || tools.has(names));
	}
}
