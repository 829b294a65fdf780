import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { AgentFiles } from '../agent/agentFiles';
import { wholeText } from '../agent/fitResult';
import { readFileForm, withNamedFiles } from '../agent/namedFiles';
import { takesUnions } from '../agent/schema/takesUnions';
import type { FileForm } from '../data/fileArguments';
import {
	type Catalogue,
	type ClientSettings,
	type ConnectionScope,
	type Outcome,
	type Tool,
	askEachServer,
	callTool,
	catalogueOf,
	describeDeclined,
	listTools,
	serverOfTool,
	unknownToolFault,
} from '../mcp';
import { type CallOptions, readCallOptions } from '../n8n/callOptions';
import { toolNodeNames } from '../n8n/engineState';
import { type CallItem, callItems } from '../n8n/expressions/callItem';
import { nodeOf } from '../n8n/nodeOf';
import { isOn } from '../n8n/versionDefaults';
import { Fault, type JsonObject, capText, isObject } from '../util';
import { LongResults } from './longResults';
import { type ToolChoice, chosenTools, readChoice } from './toolChoice';
import { READER, offeredNames } from './toolNames';

/** All that the node's parameters and credential say. */
export interface Toolkit extends CallOptions {
	nodeName: string;
	/** The workflow's tool nodes, whose tools' names must differ from this one's. */
	toolNodeNames: string[];
	item: CallItem;
	client: ClientSettings;
	choice: ToolChoice;
	exposure: unknown;
	skipUnreachable: boolean;
	givesInstructions: boolean;
	files: AgentFiles;
	fileForm: FileForm;
	/** Whether the model can be offered several types in one place. */
	takesUnions: boolean;
	/** Absent where the model cannot read on in a long result. */
	results?: LongResults;
}

export async function readToolkit(
	context: IExecuteFunctions | ISupplyDataFunctions,
	itemIndex: number,
): Promise<Toolkit> {
	const item = callItems(context)(itemIndex);
	const { parameter } = item;
	const options = parameter('options');
	const { name: nodeName, typeVersion } = nodeOf(context);
	const toolNodes = toolNodeNames(context);
	const [reader] = offeredNames(nodeName, [READER], toolNodes);
	return {
		...readCallOptions(options),
		nodeName,
		toolNodeNames: toolNodes,
		item,
		client: await item.client(),
		choice: readChoice(parameter),
		exposure: parameter('exposure'),
		skipUnreachable: isObject(options) && options.skipUnreachable === true,
		givesInstructions: isOn(options, 'serverInstructions', typeVersion),
		files: new AgentFiles(context, item),
		fileForm: readFileForm(options),
		takesUnions: takesUnions(context, nodeName),
		results: isOn(options, 'readLongResults', typeVersion)
			? LongResults.of(context, reader)
			: undefined,
	};
}

/** The tools that both the credential and the node let through. */
export async function listChosen(
	scope: ConnectionScope,
	{ client, choice }: Toolkit,
	options: { skipUnreachable?: boolean; withInstructions?: boolean } = {},
): Promise<Catalogue> {
	const catalogue = await listTools(scope, client, { ...options, freshness: 'recent' });
	return { ...catalogue, tools: chosenTools(catalogue.tools, choice) };
}

/** The same, with the tools that only their pins hold back. A call of one is refused with the reason. */
export async function listChosenDespitePins(
	scope: ConnectionScope,
	{ client, choice }: Toolkit,
): Promise<Tool[]> {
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

async function resultForModel(
	scope: ConnectionScope,
	{ files, results, maxResultTokens }: Toolkit,
	tool: string,
	result: JsonObject,
): Promise<string> {
	const named = await files.namingTexts(results?.withLinks(scope, result, tool) ?? result);
	const text = await files.naming((keep) => wholeText(named, keep));
	return results?.present(scope, text, maxResultTokens) ?? capText(text, maxResultTokens);
}

/** Calls a tool that the node's choice lets through, and gives its result as the model gets it. */
export async function callChosen(
	scope: ConnectionScope,
	toolkit: Toolkit,
	name: string,
	args: JsonObject,
): Promise<string> {
	const { client, choice, answers, files, fileForm } = toolkit;
	const unknownTool = async (): Promise<Fault> =>
		unknownToolFault(name, (await listChosen(scope, toolkit)).tools);
	if (chosenTools([{ name, inputSchema: {} }], choice).length === 0) throw await unknownTool();
	try {
		const outcome = await withNamedFiles(
			{ files, form: fileForm, server: serverOfTool(client, name) },
			args,
			async (filled) => await callTool(scope, client, { name, args: filled, answers }),
		);
		return withNotes(await resultForModel(scope, toolkit, name, outcome.result), outcome);
	} catch (error) {
		// The names that it suggests may be of tools that this node leaves out.
		const suggestsOthers =
			choice.names.length > 0 && error instanceof Fault && error.code === 'unknown-tool';
		throw suggestsOthers ? await unknownTool() : error;
	}
}
