// The tools that a model is offered: each of the server's, or those that search, call and read on.
import {
	type Catalogue,
	type Tool,
	describeUnreachable,
	readArguments,
	serverOfTool,
} from '../../mcp';
import { isBehindReview, isStartingItem } from '../../n8n/agentGraph';
import { refuseUnread } from '../../n8n/review';
import { Fault, type JsonObject, asText, shorten } from '../../util';
import { describeInputFiles } from '../agentFiles';
import {
	MAX_DESCRIPTION,
	POINTER_CHARACTERS,
	labelOf,
	quoteInstructions,
	withInstructions,
	withinDescriptionLimit,
} from '../descriptions';
import { offerWithoutSecrets } from '../hiddenValues';
import { REPLAYED_KEY } from '../runtime';
import { REPLY_TOKENS, costOf, isCheapToOffer, toolListing } from '../toolListing';
import { isSearchedBy, needingSearch, reviewedBeside, roomFor, suppliedTo } from './neighbours';
import { readerOffers, scriptOffers } from './resultTools';
import { SEARCH_PAIR, offeredNames } from './toolNames';
import {
	type Chosen,
	type RunnableOffer,
	type Toolkit,
	eachTool,
	listChosen,
	replyOf,
} from './toolkit';

/** In characters. The sample of names gives way to instructions, so that a turn costs about the same. */
const SAMPLE = { least: 200, withInstructions: 2400 };
const SAMPLED_NAMES = 40;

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

function found({ maxResultTokens }: Toolkit, tools: Tool[], { query }: JsonObject): JsonObject {
	const words = asText(query).trim();
	// Without a query, a few dozen tools would come whole.
	const room = words === '' ? REPLY_TOKENS : Infinity;
	return toolListing(tools, words, Math.min(room, maxResultTokens));
}

async function search(toolkit: Toolkit, args: JsonObject): Promise<JsonObject> {
	const { tools, unreachable } = await listChosen(toolkit);
	const lost = unreachable.length > 0 && { unreachableServers: unreachable };
	return { ...found(toolkit, tools, args), ...lost };
}

async function callByName(toolkit: Toolkit, input: JsonObject): Promise<string> {
	const { tool_name: name, tool_parameters: parameters, ...stray } = input;
	const isMisplaced =
		parameters === undefined && Object.keys(stray).some((key) => key !== REPLAYED_KEY);
	if (typeof name !== 'string' || name.trim() === '' || isMisplaced) {
		throw new Fault(
			'invalid-arguments',
			"Nothing was run. Give the tool's name in tool_name, and all its arguments in tool_parameters.",
		);
	}
	if (toolkit.client.isReviewed) refuseUnread(stray, [REPLAYED_KEY]);
	return await replyOf(toolkit, name.trim(), readArguments(parameters));
}

/** Names that show what is worth searching for: evenly spaced in the alphabet, as many as fit. */
function sampleOf(tools: readonly Tool[], characters: number): string {
	const names = tools
		.map(({ name }) => name)
		.filter(({ length }) => length <= characters / 4)
		.sort();
	for (let count = Math.min(SAMPLED_NAMES, names.length); ; count--) {
		const pick = (_: unknown, at: number): string =>
			names[Math.floor(((at + 0.5) * names.length) / count)];
		const sample = Array.from({ length: count }, pick).join(', ');
		if (count === 0 || sample.length <= characters) return sample;
	}
}

/** For n8n's Agents, which take one tool from a node, and show its schema but not its description. */
export function searchOrCallOffer(catalogue?: Catalogue): RunnableOffer {
	const paragraphs = [
		'"search" finds tools by query, and gives their argument schemas. "call" runs one, by tool_name and tool_parameters. Search before you call, and before you decide that a task cannot be done.',
	];
	if (catalogue) {
		paragraphs.push(`The tools include: ${sampleOf(catalogue.tools, MAX_DESCRIPTION)}`);
		paragraphs.push(...catalogue.instructions.map(quoteInstructions));
	}
	const action = { type: 'string', enum: ['search', 'call'], description: paragraphs.join('\n\n') };
	const properties = { action, ...SEARCH_SCHEMA.properties, ...CALL_SCHEMA.properties };
	const inputSchema = { type: 'object', properties, required: ['action'] };
	return { name: 'mcp_toolkit', description: '', inputSchema, answer: searchOrCall };
}

async function searchOrCall(
	toolkit: Toolkit,
	{ action, ...input }: JsonObject,
): Promise<string | JsonObject> {
	if (action === 'search') return await search(toolkit, input);
	// A model may fill every parameter. A query with words in it may be meant for the tool.
	const { query, ...call } = input;
	if (action === 'call') return await callByName(toolkit, query ? input : call);
	throw new Fault(
		'invalid-arguments',
		'Nothing was run. Give action as "search" or "call". If you are offered no such parameter, the node holds a $fromAI, which MCP Toolkit cannot have in n8n\'s Agents.',
	);
}

function searchForName(searcher: string, reviewed: string, toolNodeNames: string[]): string {
	return offeredNames(searcher, [`search_reviewed_${reviewed}`], toolNodeNames)[0];
}

/** The search of a toolkit behind review, which this one offers in its place. */
function searchFor({ nodeName, toolNodeNames }: Toolkit, reviewed: string): RunnableOffer {
	const [, callName] = offeredNames(reviewed, SEARCH_PAIR, toolNodeNames);
	return {
		name: searchForName(nodeName, reviewed, toolNodeNames),
		description: `Finds the tools of ${labelOf(reviewed)}, which need approval, and gives their argument schemas. Search before you decide that a task cannot be done, then run a tool with ${callName}.`,
		inputSchema: SEARCH_SCHEMA,
		async answer(toolkit, args) {
			const tools = suppliedTo(toolkit.context).get(reviewed)?.searched;
			return tools ? found(toolkit, tools, args) : 'You are offered each of those tools by itself.';
		},
	};
}

function searchPair(toolkit: Toolkit, tools: readonly Tool[], notes = ''): RunnableOffer[] {
	const { context, nodeName, toolNodeNames, reader } = toolkit;
	const [searchName, callName] = offeredNames(nodeName, SEARCH_PAIR, toolNodeNames);
	const label = labelOf(nodeName);
	const searcher =
		reader && !reader.isOwn && isSearchedBy(context, reader.nodeName) && reader.nodeName;
	const call = {
		name: callName,
		description: `Runs one tool of ${label}. Get its name and schema from ${searcher ? searchForName(searcher, nodeName, toolNodeNames) : searchName} first.`,
		inputSchema: CALL_SCHEMA,
		answer: callByName,
	};
	if (searcher) return [call];
	const lead = `Finds tools among the ${tools.length} of ${label}, and gives their argument schemas. Search before you decide that a task cannot be done, then run a tool with ${callName}. The tools include: `;
	const room = Math.min(
		MAX_DESCRIPTION - POINTER_CHARACTERS - lead.length,
		Math.max(SAMPLE.least, SAMPLE.withInstructions - notes.length),
	);
	const description = lead + sampleOf(tools, room);
	return [{ name: searchName, description, inputSchema: SEARCH_SCHEMA, answer: search }, call];
}

/** What the agent gets from this toolkit, within what its other tools leave. */
export function offersFor(toolkit: Toolkit, catalogue: Chosen): RunnableOffer[] {
	const { context, client, nodeName, exposure, reader, scriptCalls } = toolkit;
	const { tools, allowed } = catalogue;
	if (isStartingItem(context)) toolkit.results?.dropAll();
	const room = roomFor(context);
	const searchesFor = reader?.isOwn ? needingSearch(context, () => !isCheapToOffer(allowed)) : [];
	const offersReader = reader?.isOwn && (tools.length > 0 || reader.isShared);
	const offersScript = offersReader || (scriptCalls && tools.length > 0);
	const forAll = [
		...searchesFor.map((reviewed) => searchFor(toolkit, reviewed)),
		...(offersReader ? readerOffers(toolkit) : []),
		...(offersScript ? scriptOffers(toolkit) : []),
	];
	const isAffordable = (): boolean =>
		tools.length <= Math.max(room.count - forAll.length, SEARCH_PAIR.length) &&
		isCheapToOffer(tools, room.characters);
	const isBySearch = exposure === 'search' || (exposure !== 'all' && !isAffordable());
	const instructions = catalogue.instructions.filter(({ pin }) => !room.givenPins.includes(pin));
	const own = tools.length > 0 ? ownOffers(toolkit, { tools, instructions }, isBySearch) : [];
	const offers = [...own, ...forAll];
	suppliedTo(context).set(nodeName, {
		count: offers.length,
		characters: offers.reduce((sum, offer) => sum + costOf(offer), 0),
		pins: instructions.map(({ pin }) => pin),
		// Another toolkit may show them, which does not know this credential's secrets.
		searched:
			isBySearch && isBehindReview(context)
				? tools.map((tool) => offerWithoutSecrets(client, tool))
				: undefined,
		searchesFor,
	});
	return offers;
}

function ownOffers(
	toolkit: Toolkit,
	{ tools, instructions }: Pick<Catalogue, 'tools' | 'instructions'>,
	isBySearch: boolean,
): RunnableOffer[] {
	const { client, context } = toolkit;
	const notes = instructions.map(quoteInstructions);
	let offers = isBySearch
		? searchPair(toolkit, tools, notes.join(''))
		: eachTool(toolkit, tools).map(withinDescriptionLimit);
	for (const [at, { server }] of instructions.entries()) {
		const isOfServer = ({ tool }: RunnableOffer): boolean =>
			tool === undefined || server === undefined || serverOfTool(client, tool)?.name === server;
		offers = withInstructions(offers, notes[at], isOfServer);
	}
	const inputFiles = describeInputFiles(context);
	return inputFiles
		? withInstructions(offers, inputFiles, ({ answer }) => answer !== search)
		: offers;
}

/** The offer that the model called, though the catalogue or the way to offer it changed since. */
export async function findOffer(toolkit: Toolkit, name: string): Promise<RunnableOffer> {
	const named = (offers: RunnableOffer[]): RunnableOffer | undefined =>
		offers.find((offer) => offer.name === name);
	const searches = reviewedBeside(toolkit.context).map((node) => searchFor(toolkit, node.name));
	const own = named([
		...searchPair(toolkit, []),
		...searches,
		...readerOffers(toolkit),
		...scriptOffers(toolkit),
	]);
	if (own) return own;
	const { tools, despitePins, unreachable } = await listChosen(toolkit);
	// A call of a tool that its pin holds back is refused with that reason.
	const known = despitePins.map(({ offered }) => offered);
	const offer = named(eachTool(toolkit, tools)) ?? named(eachTool(toolkit, known));
	if (offer) return offer;
	const advice = describeUnreachable(unreachable) || 'Use one of the tools that you are offered.';
	throw new Fault(
		'unknown-tool',
		`The tool "${shorten(name, 200)}" is not available now, and was not run. ${advice}`,
	);
}
