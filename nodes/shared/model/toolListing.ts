import { type JsonObject, type Tool, searchTools, shorten } from '../../mcp';
import { capText, fits } from './tokens';

/** Room for a few dozen ordinary tools. */
const WHOLE_CATALOGUE = { tools: 64, tokens: 15_000 };
const INDEX_TOKENS = 4000;
const MATCHES = 5;
const FURTHER_NAMES = 10;
const SUMMARY_CHARACTERS = 80;

export function describeTool({ name, description, inputSchema }: Tool): JsonObject {
	// The stand-in text is the one that workflows written for n8n-nodes-mcp get.
	return { name, description: description || `Execute the ${name} tool`, schema: inputSchema };
}

/** Whether a model can be given every schema at a fair cost. */
export function isSmallCatalogue(tools: readonly Tool[], maxTokens = Infinity): boolean {
	const budget = Math.min(WHOLE_CATALOGUE.tokens, maxTokens);
	return (
		tools.length <= WHOLE_CATALOGUE.tools && fits(JSON.stringify(tools.map(describeTool)), budget)
	);
}

function leadingThatFit<T>(entries: T[], maxTokens: number): T[] {
	let count = entries.length;
	while (count > 1 && !fits(JSON.stringify(entries.slice(0, count)), maxTokens))
		count = Math.floor(count * 0.9);
	return entries.slice(0, count);
}

/** A tool that is over the cap by itself gets half of it for its description and half for its schema. */
function describeWithin(tool: Tool, maxTokens: number): JsonObject {
	const whole = describeTool(tool);
	if (fits(JSON.stringify(whole), maxTokens)) return whole;
	const half = Math.floor(maxTokens / 2);
	const schema = JSON.stringify(tool.inputSchema);
	return {
		name: tool.name,
		description: capText(String(whole.description), half),
		schema: fits(schema, half) ? tool.inputSchema : capText(schema, half),
	};
}

/** Names with summaries where they fit, else names alone, else the first names. */
function shortIndex(tools: readonly Tool[], maxTokens: number): JsonObject {
	const budget = Math.min(INDEX_TOKENS, maxTokens);
	const summaries = tools.map(({ name, description = '' }) => ({
		name,
		description: shorten(description.trim().split('\n')[0], SUMMARY_CHARACTERS),
	}));
	const shown = fits(JSON.stringify(summaries), budget)
		? summaries
		: leadingThatFit(
				tools.map(({ name }) => ({ name })),
				budget,
			);
	const extent =
		shown.length < tools.length
			? `the first ${shown.length} of ${tools.length}`
			: `all ${tools.length}`;
	return {
		note: `This is an index of ${extent} tools, without schemas. To get schemas, call this again with a query: a tool's name, or a few words for the task.`,
		tools: shown,
	};
}

/** What a model gets when it lists or searches tools. */
export function toolListing(tools: readonly Tool[], query: string, maxTokens: number): JsonObject {
	const matches = query.trim() === '' ? undefined : searchTools(tools, query);
	if (!matches?.length) {
		const all = isSmallCatalogue(tools, maxTokens)
			? { tools: tools.map(describeTool) }
			: shortIndex(tools, maxTokens);
		return matches
			? { noMatch: 'No tool matches that query. Try other words, or pick from these.', ...all }
			: all;
	}
	const best = leadingThatFit(
		matches.slice(0, MATCHES).map((tool) => describeWithin(tool, maxTokens)),
		maxTokens,
	);
	const further = matches.slice(best.length, best.length + FURTHER_NAMES).map(({ name }) => name);
	return further.length === 0
		? { tools: best }
		: {
				tools: best,
				note: `Further matches, whose schemas a query by name gives: ${further.join(', ')}`,
			};
}
