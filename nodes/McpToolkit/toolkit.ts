import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import {
	type Catalogue,
	type ClientSettings,
	Fault,
	type JsonObject,
	type Run,
	type Tool,
	askEachServer,
	callTool,
	catalogueOf,
	describeDeclined,
	isObject,
	listTools,
	unknownToolFault,
} from '../mcp';
import { type CallOptions, readCallOptions } from '../shared/callOptions';
import { toolNodeNames } from '../shared/host/engineState';
import { resultText } from '../shared/model/fitResult';
import { type CallItem, callItems } from '../shared/item/callItem';
import { type ToolChoice, chosenTools, readChoice } from './toolChoice';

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
}

export async function readToolkit(
	context: IExecuteFunctions | ISupplyDataFunctions,
	itemIndex: number,
): Promise<Toolkit> {
	const item = callItems(context)(itemIndex);
	const { parameter } = item;
	const options = parameter('options');
	return {
		...readCallOptions(options),
		nodeName: context.getNode().name,
		toolNodeNames: toolNodeNames(context),
		item,
		client: await item.client(),
		choice: readChoice(parameter),
		exposure: parameter('exposure'),
		skipUnreachable: isObject(options) && options.skipUnreachable === true,
	};
}

/** The tools that both the credential and the node let through. */
export async function listChosen(
	run: Run,
	{ client, choice }: Toolkit,
	options: { skipUnreachable?: boolean; withInstructions?: boolean } = {},
): Promise<Catalogue> {
	const catalogue = await listTools(run, client, { ...options, freshness: 'recent' });
	return { ...catalogue, tools: chosenTools(catalogue.tools, choice) };
}

/** The same, with the tools that only their pins hold back. A call of one is refused with the reason. */
export async function listChosenDespitePins(
	run: Run,
	{ client, choice }: Toolkit,
): Promise<Tool[]> {
	const { answers } = await askEachServer(
		run,
		client,
		async (session) => (await catalogueOf(session, client, 'recent', run.signal)).entries,
	);
	const entries = answers
		.flat()
		.filter(({ withheld }) => withheld !== 'blocked' && withheld !== 'not allowed');
	return chosenTools(
		entries.map(({ offered }) => offered),
		choice,
	);
}

/** Calls a tool that the node's choice lets through, and gives its result as the model gets it. */
export async function callChosen(
	run: Run,
	toolkit: Toolkit,
	name: string,
	args: JsonObject,
): Promise<string> {
	const { client, choice, answers, maxResultTokens } = toolkit;
	const unknownTool = async (): Promise<Fault> =>
		unknownToolFault(name, (await listChosen(run, toolkit)).tools);
	if (chosenTools([{ name, inputSchema: {} }], choice).length === 0) throw await unknownTool();
	try {
		const { result, declined } = await callTool(run, client, { name, args, answers });
		const text = resultText(result, maxResultTokens);
		return declined.length > 0 ? `${text}\n${describeDeclined(declined)}` : text;
	} catch (error) {
		// The names that it suggests may be of tools that this node leaves out.
		const suggestsOthers =
			choice.names.length > 0 && error instanceof Fault && error.code === 'unknown-tool';
		throw suggestsOthers ? await unknownTool() : error;
	}
}
