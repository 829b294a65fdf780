import {
	Fault,
	type JsonObject,
	type Run,
	type Tool,
	describeUnreachable,
	readArguments,
	shorten,
} from '../mcp';
import { asText } from '../shared/credential/credentialAddresses';
import { isSmallCatalogue, toolListing } from '../shared/model/toolListing';
import { offerSchema } from '../shared/model/schema/offerSchema';
import { type Toolkit, callChosen, listChosen, listChosenDespitePins } from './toolkit';
import { offeredNames } from './toolNames';

/** A tool as the model is offered it. */
export interface Offer {
	name: string;
	description: string;
	inputSchema: JsonObject;
	answer(run: Run, args: JsonObject): Promise<string | JsonObject>;
}

const SEARCH_PAIR = ['search_tools', 'call_tool'];
const SAMPLE = { names: 40, characters: 1000 };
/** Agent 3 adds this to the calls that it replays to the model, which may copy it. */
const REPLAYED_KEY = 'id';

const SEARCH_SCHEMA = {
	type: 'object',
	properties: {
		query: {
			type: 'string',
			description: "A few words for one task, or a tool's name. Empty gives an index.",
		},
	},
	required: ['query'],
};

// The arguments are text, as Gemini takes no object without declared properties.
const CALL_SCHEMA = {
	type: 'object',
	properties: {
		tool_name: { type: 'string', description: 'The exact name of the tool' },
		tool_parameters: {
			type: 'string',
			description: 'The arguments, as the text of a JSON object that matches its schema',
		},
	},
	required: ['tool_name', 'tool_parameters'],
};

/** Names from all over the catalogue, so that the model knows what is worth searching for. */
function sampleOf(tools: readonly Tool[]): string {
	const step = Math.ceil(tools.length / SAMPLE.names);
	const names = tools.filter((_, index) => index % step === 0).map(({ name }) => name);
	return shorten(names.join(', '), SAMPLE.characters);
}

async function search(run: Run, toolkit: Toolkit, { query }: JsonObject): Promise<JsonObject> {
	const { tools, unreachable } = await listChosen(run, toolkit);
	return {
		...toolListing(tools, asText(query), toolkit.maxResultTokens),
		...(unreachable.length > 0 && { unreachableServers: unreachable }),
	};
}

async function callByName(run: Run, toolkit: Toolkit, input: JsonObject): Promise<string> {
	const { tool_name: name, tool_parameters: parameters, ...stray } = input;
	const isMisplaced =
		parameters === undefined && Object.keys(stray).some((key) => key !== REPLAYED_KEY);
	if (typeof name !== 'string' || name.trim() === '' || isMisplaced) {
		throw new Fault(
			'invalid-arguments',
			"Nothing was run. Give the tool's name in tool_name, and all its arguments in tool_parameters.",
		);
	}
	return await callChosen(run, toolkit, name.trim(), readArguments(parameters));
}

function searchPair(toolkit: Toolkit, tools: readonly Tool[]): Offer[] {
	const [searchName, callName] = offeredNames(toolkit.nodeName, SEARCH_PAIR, toolkit.toolNodeNames);
	return [
		{
			name: searchName,
			description: `Finds tools among the ${tools.length} of "${toolkit.nodeName}", and gives their names, descriptions and argument schemas. Search before you decide that a task cannot be done, then run a tool with ${callName}. The tools include: ${sampleOf(tools)}`,
			inputSchema: SEARCH_SCHEMA,
			answer: async (run, args) => await search(run, toolkit, args),
		},
		{
			name: callName,
			description: `Runs one tool of "${toolkit.nodeName}". Get its name and schema from ${searchName} first.`,
			inputSchema: CALL_SCHEMA,
			answer: async (run, args) => await callByName(run, toolkit, args),
		},
	];
}

/** A name that had to be respelled, such as a Chinese one, may have lost its meaning. */
function descriptionFor({ name, title, description }: Tool, offeredName: string): string {
	const text = description || title;
	if (!text) return `Execute the ${name} tool`;
	return offeredName.endsWith(name) ? text : `${shorten(name, 200)}: ${text}`;
}

function eachTool(toolkit: Toolkit, tools: readonly Tool[]): Offer[] {
	// The pair's names are always kept free, so a name means the same whichever way tools are offered.
	const names = offeredNames(
		toolkit.nodeName,
		[...SEARCH_PAIR, ...tools.map(({ name }) => name)],
		toolkit.toolNodeNames,
	).slice(SEARCH_PAIR.length);
	return tools.map((tool, index) => ({
		name: names[index],
		description: descriptionFor(tool, names[index]),
		inputSchema: tool.inputSchema,
		answer: async (run, args) =>
			await callChosen(run, toolkit, tool.name, offerSchema(tool.inputSchema).restore(args)),
	}));
}

export function offersFor(toolkit: Toolkit, tools: readonly Tool[]): Offer[] {
	if (tools.length === 0) return [];
	const { exposure } = toolkit;
	const isBySearch = exposure === 'search' || (exposure !== 'all' && !isSmallCatalogue(tools));
	return isBySearch ? searchPair(toolkit, tools) : eachTool(toolkit, tools);
}

/** The offer that the model called, though the catalogue or the way to offer it changed since. */
export async function findOffer(run: Run, toolkit: Toolkit, name: string): Promise<Offer> {
	const named = (offers: Offer[]): Offer | undefined => offers.find((offer) => offer.name === name);
	const ofPair = named(searchPair(toolkit, []));
	if (ofPair) return ofPair;
	const { tools, unreachable } = await listChosen(run, toolkit);
	const offer =
		named(eachTool(toolkit, tools)) ??
		named(eachTool(toolkit, await listChosenDespitePins(run, toolkit)));
	if (offer) return offer;
	const advice = describeUnreachable(unreachable) || 'Use one of the tools that you are offered.';
	throw new Fault(
		'unknown-tool',
		`The tool "${shorten(name, 200)}" is not available now, and was not run. ${advice}`,
	);
}
