import {
	type ILoadOptionsFunctions,
	type INodeListSearchItems,
	type INodeListSearchResult,
	type INodePropertyOptions,
	NodeApiError,
} from 'n8n-workflow';
import { type Mask, type Tool, listTools, searchTools } from '../../mcp';
import { type JsonObject, messageOf, textOrNothing } from '../../util';
import { descriptionLists } from './descriptions';
import { couldBecomeExpression, inert, labelOf } from './inertText';
import { type Lookup, listOfChosenServer, lookUp } from './lookUp';

const PAGE_SIZE = 1000;

interface Choice {
	value: string;
	/** Shown before a value that says little. */
	title?: string;
	description?: string;
}

/** A list takes the hyphens out of an error's message, and shows only a NodeApiError's description. */
async function lookUpForList<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	try {
		return await lookUp(context, task);
	} catch (error) {
		const texts = { message: 'The server could not be asked.', description: messageOf(error) };
		throw new NodeApiError(context.getNode(), {}, texts);
	}
}

function containing(choices: Choice[], filter: string): Choice[] {
	const words = filter.toLowerCase().split(/\s+/);
	return choices.filter(({ value, title = '', description = '' }) => {
		const text = `${title} ${value} ${description}`.toLowerCase();
		return words.every((word) => text.includes(word));
	});
}

/** n8n saves the chosen label in the workflow, so its description is masked. */
function pageOf(choices: Choice[], mask: Mask, token?: string): INodeListSearchResult {
	const safe = choices.filter(
		({ value }) => value !== '' && !couldBecomeExpression(value) && inert(value) === value,
	);
	const start = Number(token ?? 0);
	const end = start + PAGE_SIZE;
	const results: INodeListSearchItems[] = safe
		.slice(start, end)
		.map(({ value, title, description = '' }) => ({
			name: labelOf(title ? labelOf(mask(title), value) : value, mask(description)),
			value,
		}));
	return { results, paginationToken: end < safe.length ? String(end) : undefined };
}

function matchingTools(tools: readonly Tool[], filter: string): Choice[] {
	const choices = new Map(
		tools.map((tool) => [tool, { value: tool.name, description: tool.description ?? tool.title }]),
	);
	// Whole words rank best; a word that is still being typed matches as a part.
	const ranked = searchTools(tools, filter).flatMap((tool) => choices.get(tool) ?? []);
	return [...new Set([...ranked, ...containing([...choices.values()], filter)])];
}

async function findTools(
	this: ILoadOptionsFunctions,
	filter = '',
	token?: string,
): Promise<INodeListSearchResult> {
	return await lookUpForList(this, async ({ scope, client }) => {
		const { tools } = await listTools(scope, client);
		return pageOf(matchingTools(tools, filter), client.mask, token);
	});
}

function finderOf(list: 'resources' | 'prompts', toChoice: (entry: JsonObject) => Choice) {
	return async function find(
		this: ILoadOptionsFunctions,
		filter = '',
		token?: string,
	): Promise<INodeListSearchResult> {
		return await lookUpForList(this, async (lookup) => {
			const entries = await listOfChosenServer(lookup, list);
			return pageOf(containing(entries.map(toChoice), filter), lookup.client.mask, token);
		});
	};
}

const findResources = finderOf('resources', ({ uri, title, name, description }) => ({
	value: textOrNothing(uri) ?? '',
	title: [title, name].map(textOrNothing).find((text) => text && text !== uri),
	description: textOrNothing(description),
}));

const findPrompts = finderOf('prompts', ({ name, title, description }) => ({
	value: textOrNothing(name) ?? '',
	description: textOrNothing(description ?? title),
}));

/** Reads the names from the credential, and starts no server. */
async function getServers(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { servers } = await lookUp(this, async ({ client }) => client);
	const names = servers.flatMap(({ name }) => name ?? []);
	return [
		{ name: 'All Servers', value: '' },
		...names.filter((name) => !couldBecomeExpression(name)).map((name) => ({ name, value: name })),
	];
}

export const listSearch = { findTools, findResources, findPrompts };
export const loadOptions = { getServers, ...descriptionLists };
