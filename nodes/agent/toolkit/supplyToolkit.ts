// MCP Toolkit's entry points: the tools that it supplies to each kind of caller, and a call of one.
import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type SupplyData,
} from 'n8n-workflow';
import { type Catalogue, type Mask, readArguments, serverOfTool } from '../../mcp';
import { isTriedInEditor, isUnderServerTrigger, toolNodeNames } from '../../n8n/agentGraph';
import { agentInput } from '../../n8n/agentItems';
import { isNewWarning } from '../../n8n/callRecorder';
import { describeFailure, toNodeError } from '../../n8n/errors';
import { asHostToolkit } from '../../n8n/hostModules';
import { toDataObject } from '../../n8n/items';
import { nodeOf } from '../../n8n/host';
import { Fault, type JsonObject, shorten, valueAt } from '../../util';
import { Supplier, executeCall, isInN8nAgents, notCalledByAgent } from '../runtime';
import { offerWithoutSecrets, withoutSecrets } from '../hiddenValues';
import { offerSchema } from '../schema/offerSchema';
import { findOffer, offersFor, searchOrCallOffer } from './offers';
import { type Chosen, type RunnableOffer, type Toolkit, listChosen, readToolkit } from './toolkit';
import { offeredNames } from './toolNames';

/** Adds a run that is no call to the execution's log. */
function log(
	context: ISupplyDataFunctions,
	action: string,
	output: Parameters<ISupplyDataFunctions['addOutputData']>[2],
): void {
	const { index } = context.addInputData(NodeConnectionTypes.AiTool, [[{ json: { action } }]]);
	context.addOutputData(NodeConnectionTypes.AiTool, index, output);
}

function lossesIn({ despitePins, unreachable }: Chosen, { choice, client }: Toolkit): string[] {
	const losses = unreachable.map(({ server, error }) => {
		const which = client.servers.length > 1 ? `the server "${server}"` : 'this server';
		return `the tools of ${which}. ${error}`;
	});
	const lose = (names: string[], why: string, advice: string): void => {
		const list = shorten(client.mask(names.join(', ')), 2000);
		if (names.length > 0) losses.push(`these ${why}: ${list}. ${advice}`);
	};
	lose(
		despitePins.flatMap(({ offered, withheld }) => (withheld === 'changed' ? offered.name : [])),
		'tools, which have changed since they were pinned',
		'Review them with Inspect Server, and update Pinned Tools in the credential.',
	);
	const present = despitePins.flatMap(({ offered, withheld }) =>
		withheld === 'new' ? [] : offered.name,
	);
	const expected = choice.isSelection && unreachable.length === 0 ? choice.names : [];
	lose(
		expected.filter((name) => !present.includes(name)),
		'selected tools, which the server lacks or the credential withholds',
		'Update Selected Tools.',
	);
	return losses.map((loss) => `The agent went on without ${loss}`);
}

/** Once in an execution, though AI Agent 3 asks for its tools at every step. */
function reportLoss(context: ISupplyDataFunctions, message: string): void {
	if (!isNewWarning(context, message)) return;
	const node = nodeOf(context);
	// A server's words must not start a line of their own, which could pass for an audit line.
	context.logger.warn(`${node.name}: ${message}`.replace(/[\s\p{Cc}]+/gu, ' '));
	log(context, 'List tools', toNodeError(node, message, 0));
}

/** Execute step has no model to choose a call, so the node's output is what a model is offered. */
function showOffers(
	context: ISupplyDataFunctions,
	offers: RunnableOffer[],
	{ tools, unfixed }: Catalogue,
): void {
	const action =
		'Show the tools that the model is offered. To try one, run the agent, or use an MCP Client (Toolkit) node.';
	const rows: JsonObject[] = offers.map(({ name, description, inputSchema }) => ({
		name,
		description,
		parameters: structuredClone(inputSchema),
	}));
	if (rows.length === 0)
		rows.push({ note: 'The model is offered no tool. Check Tools to Include and the credential.' });
	const toolsWithoutFixedArgument = unfixed.filter((one) => tools.some(({ name }) => name === one));
	if (toolsWithoutFixedArgument.length > 0) {
		const note = 'No fixed argument covers these tools, so the model chooses all their values.';
		rows.unshift({ note, toolsWithoutFixedArgument });
	}
	log(context, action, [rows.map((row) => ({ json: toDataObject(row) }))]);
}

/** The chosen tools, with the instructions of the servers that they are on. */
async function catalogueToOffer(supplier: Supplier, toolkit: Toolkit): Promise<Chosen> {
	const { skipUnreachable, givesInstructions: withInstructions, client } = toolkit;
	const catalogue = await supplier.withScope(
		async (scope) => await listChosen({ ...toolkit, scope }, { skipUnreachable, withInstructions }),
	);
	const servers = new Set(catalogue.tools.map(({ name }) => serverOfTool(client, name)?.name));
	const instructions = catalogue.instructions
		.filter(({ server }) => (server === undefined ? servers.size > 0 : servers.has(server)))
		.map((one) => ({ ...one, text: withoutSecrets(client, one.text) }));
	return { ...catalogue, instructions };
}

/** @param toolkit Absent under n8n's Agents, where the tool stands alone and a call reads the settings. */
function asTool(supplier: Supplier, runnable: RunnableOffer, toolkit?: Toolkit): object {
	const { name, description, inputSchema, answer } = offerWithoutSecrets(toolkit?.client, runnable);
	const { schema } = offerSchema(inputSchema, toolkit?.takesUnions);
	const offer = { name, description, schema, isFromToolkit: toolkit !== undefined };
	return supplier.tool<Toolkit>(offer, (input) => ({
		kind: 'toolkit',
		toolName: () => valueAt(input, 'tool_name') ?? name,
		settings: async () => toolkit ?? (await readToolkit(supplier.context, 0)),
		answer: async (settings) => await answer(settings, readArguments(input)),
	}));
}

/** n8n's Agents take one tool from a node. They ask once for its schema, and again for each call. */
async function supplyOneTool(supplier: Supplier): Promise<object> {
	const { context } = supplier;
	const isCall = context.getInputData(0, NodeConnectionTypes.Main).length > 0;
	const list = async (): Promise<Catalogue> =>
		await catalogueToOffer(supplier, await readToolkit(context, 0));
	// After a failure here n8n would offer a schema of its own. A call reports the cause.
	const catalogue = isCall ? undefined : await list().catch(() => undefined);
	return asTool(supplier, searchOrCallOffer(catalogue));
}

function unavailableTool(supplier: Supplier, cause: Fault, mask?: Mask): object {
	const { context } = supplier;
	const { name: nodeName } = nodeOf(context);
	const [name] = offeredNames(nodeName, ['unavailable'], toolNodeNames(context));
	const fault = cause.reworded(describeFailure(cause, mask));
	const { schema } = offerSchema({ type: 'object', properties: {} });
	const description = `The tools of "${nodeName}" are unavailable. ${fault.message}`;
	const refuse = async (): Promise<never> => await Promise.reject(fault);
	const handler = { kind: 'toolkit', settings: refuse, answer: refuse } as const;
	return supplier.tool({ name, description, schema, isFromToolkit: true }, () => handler);
}

export async function supplyToolkit(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	let known: Toolkit | undefined;
	const tools = async (supplier: Supplier): Promise<unknown> => {
		if (isInN8nAgents(context)) return await supplyOneTool(supplier);
		try {
			const toolkit = (known = await readToolkit(context, itemIndex));
			const catalogue = await catalogueToOffer(supplier, toolkit);
			for (const loss of lossesIn(catalogue, toolkit)) reportLoss(context, loss);
			const offers = offersFor(toolkit, catalogue);
			if (isTriedInEditor(context)) showOffers(context, offers, catalogue);
			return asHostToolkit(offers.map((offer) => asTool(supplier, offer, toolkit)));
		} catch (cause) {
			// The MCP Server Trigger answers a failure here with a bare HTTP 500, so a tool tells of it.
			const isSlip = cause instanceof Fault && cause.code === 'invalid-settings';
			if (!isSlip || !isUnderServerTrigger(context, agentInput(context)?.name)) throw cause;
			return asHostToolkit([unavailableTool(supplier, cause, known?.client.mask)]);
		}
	};
	return await new Supplier(context).supply(tools, (cause) => {
		const error = toNodeError(nodeOf(context), cause, itemIndex, known?.client.mask);
		log(context, 'List tools', error);
		return error;
	});
}

export async function executeToolkit(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	return await executeCall<Toolkit>(context, ({ tool, toolCallId: _, ...args }) => ({
		kind: 'toolkit',
		toolName: () => args.tool_name ?? tool,
		settings: async () => await readToolkit(context, 0),
		async answer(toolkit) {
			if (typeof tool !== 'string') throw notCalledByAgent();
			return await (await findOffer(toolkit, tool)).answer(toolkit, readArguments(args));
		},
	}));
}
