import { type Tool, readSchema, searchTools } from '../mcp';
import { type JsonObject, capText, fits, pieceFrom, shorten } from '../util';
import { offeredSize, outlineOf } from './schema/size';

/** Room for a few dozen ordinary tools. */
const WHOLE_CATALOGUE = { tools: 64, tokens: 15_000 };
/** The same, for all of an agent's toolkits together. */
export const CATALOGUE_CHARACTERS = WHOLE_CATALOGUE.tokens * 4;
/** What a provider's format and n8n add to each tool. */
const WRAPPING_CHARACTERS = 150;
export const REPLY_TOKENS = 4000;
/** A tool that is asked for by name gets a little more, and the reply stays under 20,000 characters. */
const NAMED_TOKENS = 4600;
const MATCHES = 5;
const FURTHER_NAMES = 10;
const SUMMARY_CHARACTERS = 80;
const SHORTENED = { characters: 200, parameters: 12 };
const PART_QUERY = /^(.+) part (\d{1,6})$/is;

function isWithin(value: unknown, maxTokens: number): boolean {
	return fits(JSON.stringify(value), maxTokens);
}

export function describeTool({ name, description, inputSchema }: Tool): JsonObject {
	// The stand-in text is the one that workflows written for n8n-nodes-mcp get.
	return { name, description: description || `Execute the ${name} tool`, schema: inputSchema };
}

/** Whether a model can be given every schema at a fair cost. */
export function isSmallCatalogue(tools: readonly Tool[], maxTokens = Infinity): boolean {
	const budget = Math.min(WHOLE_CATALOGUE.tokens, maxTokens);
	return tools.length <= WHOLE_CATALOGUE.tools && isWithin(tools.map(describeTool), budget);
}

/** The characters of a tool that is offered by itself, where a reference is written out at each use. */
export function costOf({ name, description = '', inputSchema }: Tool): number {
	return name.length + description.length + offeredSize(inputSchema) + WRAPPING_CHARACTERS;
}

export function isCheapToOffer(tools: readonly Tool[], characters = CATALOGUE_CHARACTERS): boolean {
	let room = characters;
	return isSmallCatalogue(tools) && tools.every((tool) => (room -= costOf(tool)) >= 0);
}

/** The tool's whole definition as JSON text, in pieces that fit a reply each. */
function partsOf(tool: Tool, budget: number): string[] {
	const text = JSON.stringify(describeTool(tool));
	const parts: string[] = [];
	for (let start = 0; start < text.length; start += parts[parts.length - 1].length)
		parts.push(pieceFrom(text, start, budget * 0.9));
	return parts;
}

function partOf(tools: readonly Tool[], query: string, budget: number): JsonObject | undefined {
	const [, name, number] = PART_QUERY.exec(query) ?? [];
	const tool = tools.find((candidate) => candidate.name === name);
	if (!tool) return undefined;
	const parts = partsOf(tool, budget);
	return { name, part: Number(number), parts: parts.length, text: parts[Number(number) - 1] ?? '' };
}

/** For a tool that is too large for a reply by itself. */
function outlined(tool: Tool, budget: number): JsonObject {
	const { name, inputSchema } = tool;
	const room = Math.floor(budget * 0.6);
	const parts = partsOf(tool, budget).length;
	return {
		name,
		description: capText(String(describeTool(tool).description), Math.floor(budget * 0.2)),
		schema: isWithin(inputSchema, room) ? inputSchema : outlineOf(inputSchema, room),
		shortened: `Too large for one reply, so required and top-level parameters come first. The queries "${name} part 1" to "${name} part ${parts}" give all of it, as JSON text.`,
	};
}

function shortened({ name, description = '', inputSchema }: Tool): JsonObject {
	const { required, properties } = readSchema(inputSchema);
	const keys = [...new Set([...required, ...properties.keys()])];
	return {
		name,
		description: shorten(description.trim(), SHORTENED.characters),
		parameters: keys.slice(0, SHORTENED.parameters).map((key) => shorten(key, SUMMARY_CHARACTERS)),
		shortened: 'A query that is its name gives its schema.',
	};
}

/** The best match whole where it fits, and the others whole as far as the budget goes. */
function matchListing(matches: Tool[], query: string, maxTokens: number): JsonObject {
	const budget = Math.min(REPLY_TOKENS, maxTokens);
	const isNamed = ({ name }: Tool): boolean => name.toLowerCase() === query.toLowerCase();
	const roomFor = (tool: Tool): number =>
		isNamed(tool) ? Math.min(NAMED_TOKENS, maxTokens) : budget;
	const reply = (tools: JsonObject[], names = FURTHER_NAMES): JsonObject => {
		const further = matches.slice(tools.length, tools.length + names).map(({ name }) => name);
		const note = `Further matches, whose schemas a query by name gives: ${further.join(', ')}`;
		return further.length === 0 ? { tools } : { tools, note };
	};

	const [best, ...others] = matches.slice(0, MATCHES);
	const whole = describeTool(best);
	const shown = [isWithin(whole, roomFor(best)) ? whole : outlined(best, budget)];
	if (!isWithin(reply(shown), roomFor(best))) return reply(shown, 0);
	for (const tool of others) {
		if (!isWithin(reply([...shown, shortened(tool)]), roomFor(tool))) break;
		shown.push(shortened(tool));
	}
	for (let at = 1; at < shown.length; at++) {
		const tool = describeTool(matches[at]);
		if (isWithin(reply(shown.with(at, tool)), roomFor(matches[at]))) shown[at] = tool;
	}
	return reply(shown);
}

/** Names with summaries where they fit, else names alone, else the first names. */
function shortIndex(tools: readonly Tool[], budget: number): JsonObject {
	const summaries = tools.map(({ name, description = '' }) => ({
		name,
		description: shorten(description.trim().split('\n')[0], SUMMARY_CHARACTERS),
	}));
	let shown = isWithin(summaries, budget) ? summaries : tools.map(({ name }) => ({ name }));
	while (shown.length > 1 && !isWithin(shown, budget))
		shown = shown.slice(0, Math.floor(shown.length * 0.9));
	const extent = shown.length < tools.length ? `the first ${shown.length} of` : 'all';
	return {
		note: `This is an index of ${extent} ${tools.length} tools, without schemas. To get schemas, call this again with a query: a tool's name, or a few words for the task.`,
		tools: shown,
	};
}

/** What a model gets when it lists or searches tools. */
export function toolListing(tools: readonly Tool[], given: string, maxTokens: number): JsonObject {
	const query = given.trim();
	const budget = Math.min(REPLY_TOKENS, maxTokens);
	const everything = (tokens: number): JsonObject =>
		isSmallCatalogue(tools, tokens)
			? { tools: tools.map(describeTool) }
			: shortIndex(tools, budget);
	if (query === '') return everything(maxTokens);
	const part = partOf(tools, query, budget);
	if (part) return part;
	const matches = searchTools(tools, query);
	if (matches.length > 0) return matchListing(matches, query, maxTokens);
	return {
		noMatch: 'No tool matches that query. Try other words, or pick from these.',
		...everything(budget),
	};
}
