// MCP Toolkit's settings, the tools that they let through, and a call of one.
import {
	type Catalogue,
	type Outcome,
	SERVER_SEPARATOR,
	type Tool,
	askEachServer,
	catalogueOf,
	describeDeclined,
	listTools,
	unknownToolFault,
} from '../../mcp';
import { toolNodeNames } from '../../n8n/agentGraph';
import { conversationOf } from '../../n8n/conversation';
import type { ExecutionContext } from '../../n8n/executionState';
import { callItems } from '../../n8n/expressions/callItem';
import { nodeOf } from '../../n8n/host';
import { isOn } from '../../n8n/versionDefaults';
import { Fault, type JsonObject, capText, isObject } from '../../util';
import { wholeText } from '../fitResult';
import { ResultStore } from '../resultStore';
import { type AgentSettings, callForModel, readSettings } from '../runtime';
import { takesUnions } from '../schema/takesUnions';
import { READER, offeredNames } from './toolNames';

export interface Toolkit extends AgentSettings {
	nodeName: string;
	/** The workflow's tool nodes, whose tools' names must differ from this one's. */
	toolNodeNames: string[];
	choice: ToolChoice;
	exposure: unknown;
	skipUnreachable: boolean;
	givesInstructions: boolean;
	/** Whether the model can be offered several types in one place. */
	takesUnions: boolean;
	/** Absent where the option is off, and outside an execution, where nothing outlasts a call. */
	results?: ResultStore;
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

/** A tool gains or loses its server's prefix as servers are added or removed, and stays excluded. */
function excludes(name: string, tool: Tool): boolean {
	return (
		name === tool.name ||
		tool.name.endsWith(SERVER_SEPARATOR + name) ||
		name.endsWith(SERVER_SEPARATOR + tool.name)
	);
}

function chosenTools(tools: Tool[], { isSelection, names }: ToolChoice): Tool[] {
	if (names.length === 0) return tools;
	return tools.filter((tool) =>
		isSelection ? names.includes(tool.name) : !names.some((name) => excludes(name, tool)),
	);
}

export async function readToolkit(context: ExecutionContext, itemIndex: number): Promise<Toolkit> {
	const item = callItems(context)(itemIndex);
	const { parameter } = item;
	const options = parameter('options');
	const { name: nodeName, typeVersion } = nodeOf(context);
	const toolNodes = toolNodeNames(context);
	const [reader] = offeredNames(nodeName, [READER], toolNodes);
	const conversation = isOn(options, 'readLongResults', typeVersion) && conversationOf(context);
	return {
		...(await readSettings(context, item)),
		nodeName,
		toolNodeNames: toolNodes,
		choice: readChoice(parameter),
		exposure: parameter('exposure'),
		skipUnreachable: isObject(options) && options.skipUnreachable === true,
		givesInstructions: isOn(options, 'serverInstructions', typeVersion),
		takesUnions: takesUnions(context, nodeName),
		results: conversation ? new ResultStore(context, conversation, reader) : undefined,
	};
}

/** The tools that both the credential and the node let through. */
export async function listChosen(
	{ scope, client, choice }: Toolkit,
	options: { skipUnreachable?: boolean; withInstructions?: boolean } = {},
): Promise<Catalogue> {
	const catalogue = await listTools(scope, client, { ...options, freshness: 'recent' });
	return { ...catalogue, tools: chosenTools(catalogue.tools, choice) };
}

/** The same, with the tools that only their pins hold back. A call of one is refused with the reason. */
export async function listChosenDespitePins({ scope, client, choice }: Toolkit): Promise<Tool[]> {
	const { answers } = await askEachServer(
		scope,
		client,
		async (session) => (await catalogueOf(session, client, 'recent', scope.signal)).entries,
	);
	const entries = answers
		.flat()
		.filter(({ withheld }) => withheld !== 'blocked' && withheld !== 'not allowed');
	return chosenTools(
		entries.map(({ offered }) => offered),
		choice,
	);
}

/** The text, with what else the model should know of the call. */
export function withNotes(text: string, { declined, restarted }: Outcome): string {
	const notes = [declined.length > 0 && describeDeclined(declined), restarted];
	return [text, ...notes.filter(Boolean)].join('\n');
}

/** Calls a tool that the node's choice lets through, and gives its result as the model gets it. */
export async function callChosen(
	toolkit: Toolkit,
	name: string,
	args: JsonObject,
): Promise<string> {
	const { choice, results, maxResultTokens } = toolkit;
	const unknownTool = async (): Promise<Fault> =>
		unknownToolFault(name, (await listChosen(toolkit)).tools);
	if (chosenTools([{ name, inputSchema: {} }], choice).length === 0) throw await unknownTool();
	try {
		const { outcome, rendered } = await callForModel(toolkit, { name, args }, (result, keep) =>
			wholeText(results?.withLinks(result, name) ?? result, keep),
		);
		const text = results?.present(rendered, maxResultTokens) ?? capText(rendered, maxResultTokens);
		return withNotes(text, outcome);
	} catch (error) {
		// The names that it suggests may be of tools that this node leaves out.
		const suggestsOthers =
			choice.names.length > 0 && error instanceof Fault && error.code === 'unknown-tool';
		throw suggestsOthers ? await unknownTool() : error;
	}
}
