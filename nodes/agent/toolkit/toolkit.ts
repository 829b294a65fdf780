// MCP Toolkit's settings, the tools that they let through, and a call of one.
import { dataOf } from '../../data/resultData';
import {
	type Catalogue,
	type Outcome,
	type Tool,
	excludes,
	listTools,
	serverOfTool,
	unknownToolFault,
} from '../../mcp';
import { isBehindReview, toolNodeNames } from '../../n8n/agentGraph';
import type { ExecutionContext } from '../../n8n/executionState';
import { callItems } from '../../n8n/expressions/callItem';
import { nodeOf } from '../../n8n/host';
import { isOn } from '../../n8n/versionDefaults';
import { Fault, type JsonObject, capText, isObject, objectsIn, shorten } from '../../util';
import { type Offer, leadFor } from '../descriptions';
import { present } from '../firstLook';
import { wholeText } from '../fitResult';
import { storedFormOf } from '../resultStore';
import { type AgentSettings, callForModel, readSettings, withNotes } from '../runtime';
import { offerSchema } from '../schema/offerSchema';
import { takesUnions } from '../schema/takesUnions';
import type { Keep } from '../withoutBase64';
import { withoutIndentation } from '../withoutIndentation';
import { type Reader, chooseReader } from './neighbours';
import { READER, SCRIPT, SEARCH_PAIR, offeredNames } from './toolNames';
import { ToolNotes } from './toolNotes';

export interface Toolkit extends AgentSettings {
	nodeName: string;
	/** The workflow's tool nodes, whose tools' names must differ from this one's. */
	toolNodeNames: string[];
	choice: ToolChoice;
	notes: ToolNotes;
	exposure: unknown;
	skipUnreachable: boolean;
	givesInstructions: boolean;
	/** Whether the model can be offered several types in one place. */
	takesUnions: boolean;
	/** Absent where the option is off, and outside an execution, where nothing outlasts a call. */
	reader?: Reader;
	/** Never behind human review, where a reviewer would approve code and not the calls. */
	scriptCalls: boolean;
}

export interface Chosen extends Catalogue {
	/** All that the credential lets through, whatever the node chooses. */
	allowed: Tool[];
}

export interface RunnableOffer extends Offer {
	/** The server's tool behind it. Absent for the toolkit's own. */
	tool?: string;
	answer(toolkit: Toolkit, args: JsonObject): Promise<string | JsonObject>;
}

interface ToolChoice {
	/** Whether the names are the only tools, or those left out. */
	isSelection: boolean;
	names: string[];
}

function readChoice(parameter: (name: string) => unknown): ToolChoice {
	const include = parameter('include') ?? 'all';
	if (include === 'all') return { isSelection: false, names: [] };
	const isSelection = include !== 'except';
	const value = parameter(isSelection ? 'includeTools' : 'excludeTools') ?? [];
	// An expression may give the names as text.
	const names = (Array.isArray(value) ? value : String(value).split(/[,\n]/))
		.map((name) => String(name).trim())
		.filter((name) => name !== '');
	if (isSelection && names.length === 0) {
		throw new Fault(
			'invalid-settings',
			'No tool is selected. Pick some under Selected Tools, or set Tools to Include to All.',
		);
	}
	return { isSelection, names };
}

function isChosen(tool: string, { isSelection, names }: ToolChoice): boolean {
	return isSelection ? names.includes(tool) : !names.some((name) => excludes(name, tool));
}

export async function readToolkit(context: ExecutionContext, itemIndex: number): Promise<Toolkit> {
	const item = callItems(context)(itemIndex);
	const { parameter } = item;
	const options = parameter('options');
	const { name: nodeName, typeVersion } = nodeOf(context);
	const toolNodes = toolNodeNames(context);
	const settings = await readSettings(context, item);
	const readsOn = settings.results && isOn(options, 'readLongResults', typeVersion);
	const choice = readChoice(parameter);
	const notes = new ToolNotes(parameter('toolNotes'), settings.client);
	const excluded = choice.isSelection ? [] : choice.names;
	return {
		...settings,
		client: { ...settings.client, excluded, narrowed: notes.narrowedTools },
		nodeName,
		toolNodeNames: toolNodes,
		choice,
		notes,
		exposure: parameter('exposure'),
		skipUnreachable: isObject(options) && options.skipUnreachable === true,
		givesInstructions: isOn(options, 'serverInstructions', typeVersion),
		takesUnions: takesUnions(context, nodeName),
		reader: readsOn ? chooseReader(context) : undefined,
		scriptCalls: isObject(options) && options.scriptCalls === true && !isBehindReview(context),
	};
}

/** The tools that both the credential and the node let through. */
export async function listChosen(
	{ scope, client, choice, notes }: Toolkit,
	options: { skipUnreachable?: boolean; withInstructions?: boolean } = {},
): Promise<Chosen> {
	const catalogue = await listTools(scope, client, { ...options, freshness: 'recent' });
	const tools = notes.described(catalogue.tools.filter(({ name }) => isChosen(name, choice)));
	const despitePins = catalogue.despitePins.filter(({ offered }) => isChosen(offered.name, choice));
	return { ...catalogue, tools, despitePins, allowed: catalogue.tools };
}

/** Calls a tool that the node's choice lets through. `render` gets as much of its result as a model may. */
export async function callChosen<T>(
	toolkit: Toolkit,
	call: { name: string; args: JsonObject },
	render: (result: JsonObject, keep: Keep) => T,
): Promise<{ outcome: Outcome; rendered: T }> {
	const { choice } = toolkit;
	const unknownTool = async (): Promise<Fault> =>
		unknownToolFault(call.name, (await listChosen(toolkit)).tools);
	if (!isChosen(call.name, choice)) throw await unknownTool();
	try {
		return await callForModel(toolkit, call, render);
	} catch (error) {
		// The names that it suggests may be of tools that this node leaves out.
		const suggestsOthers =
			choice.names.length > 0 && error instanceof Fault && error.code === 'unknown-tool';
		throw suggestsOthers ? await unknownTool() : error;
	}
}

/** The result, with each of its links made readable: from the server whose tool gave it, never over the web. */
function withLinks(toolkit: Toolkit, result: JsonObject, tool: string): JsonObject {
	const { results, reader, client, answers } = toolkit;
	const isLink = ({ type, uri }: JsonObject): boolean =>
		type === 'resource_link' && typeof uri === 'string';
	const server = serverOfTool(client, tool);
	if (!results || !reader || !server || !objectsIn(result.content).some(isLink)) return result;
	const content = objectsIn(result.content).map((block) => {
		const uri = String(block.uri);
		const id = isLink(block) && results.addLink({ uri, server, client, answers });
		const read = `Give ${id === uri ? 'the uri' : id} to ${reader.name} as result_id`;
		return id ? { ...block, read } : block;
	});
	return { ...result, content };
}

/** A call, as the model's reply. */
export async function replyOf(toolkit: Toolkit, name: string, args: JsonObject): Promise<string> {
	const { results, reader, maxResultTokens } = toolkit;
	const { outcome, rendered: text } = await callChosen(toolkit, { name, args }, (result, keep) =>
		wholeText(withLinks(toolkit, withoutIndentation(result, args), name), keep),
	);
	const { result } = outcome;
	if (!results || !reader) return withNotes(capText(text, maxResultTokens), outcome);
	const limits = { reader: reader.name, maxResultTokens };
	return withNotes(
		present(results, storedFormOf(result, text), limits, () => dataOf(result)),
		outcome,
	);
}

/** A name that had to be respelled, such as a Chinese one, may have lost its meaning. */
function descriptionFor({ name, title, description }: Tool, offeredName: string): string {
	const text = description || title;
	if (!text) return `Execute the ${name} tool`;
	return offeredName.endsWith(name) ? text : `${shorten(name, 200)}: ${text}`;
}

export function eachTool(toolkit: Toolkit, tools: readonly Tool[]): RunnableOffer[] {
	// The pair's names are always kept free, so a name means the same whichever way tools are offered.
	const own = [...SEARCH_PAIR];
	if (toolkit.reader) own.push(READER);
	if (toolkit.reader || toolkit.scriptCalls) own.push(SCRIPT);
	const names = offeredNames(
		toolkit.nodeName,
		[...own, ...tools.map(({ name }) => name)],
		toolkit.toolNodeNames,
	).slice(own.length);
	const lead = leadFor(toolkit.nodeName, toolkit.toolNodeNames);
	return tools.map((tool, index) => ({
		name: names[index],
		tool: tool.name,
		description: lead(names[index]) + descriptionFor(tool, names[index]),
		inputSchema: tool.inputSchema,
		answer: async (call, args) => {
			const { restore } = offerSchema(tool.inputSchema, toolkit.takesUnions);
			return await replyOf(call, tool.name, restore(args));
		},
	}));
}
