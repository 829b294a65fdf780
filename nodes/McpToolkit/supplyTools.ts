import {
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type NodeOperationError,
	type SupplyData,
} from 'n8n-workflow';
import { type Catalogue, type JsonObject, type Run, isObject, readArguments } from '../mcp';
import { failureForModel, toNodeError } from '../shared/errors';
import { toDataObject } from '../shared/output/items';
import { fitText } from '../shared/model/fitResult';
import { asHostToolkit } from '../shared/host/hostToolkit';
import { type Offer, offersFor } from './offers';
import { type RunLease, leaseRun } from './runLease';
import { offerSchema } from '../shared/model/schema/offerSchema';
import { missingTools } from './toolChoice';
import { type Toolkit, listChosen, readToolkit } from './toolkit';

/** The MCP Server Trigger marks a result that starts with these words as an error. */
const FAILURE_LEAD = 'There was an error: ';

/** Opens an entry in the execution's log, and gives the function that completes it. */
function logEntry(
	context: ISupplyDataFunctions,
	input: JsonObject,
): (outcome: JsonObject | NodeOperationError) => void {
	const { AiTool } = NodeConnectionTypes;
	const { index } = context.addInputData(AiTool, [[{ json: toDataObject(input) }]]);
	return (outcome) =>
		context.addOutputData(
			AiTool,
			index,
			isNodeError(outcome) ? outcome : [[{ json: toDataObject(outcome) }]],
		);
}

function isNodeError(outcome: object): outcome is NodeOperationError {
	return outcome instanceof Error;
}

function lossesIn({ tools, unreachable }: Catalogue, { choice, client }: Toolkit): string[] {
	if (unreachable.length > 0) {
		return unreachable.map(({ server, error }) => {
			const which = client.servers.length > 1 ? `the server "${server}"` : 'this server';
			return `The agent went on without the tools of ${which}. ${error}`;
		});
	}
	const missing = missingTools(tools, choice);
	return missing.length === 0
		? []
		: [
				`The agent went on without these selected tools, which the server lacks or the credential withholds: ${missing.join(', ')}. Update Selected Tools.`,
			];
}

/** Agent 3 asks for its tools at every step, and a loss is worth one entry. */
const reported = new WeakMap<Run, Set<string>>();

function reportLoss(context: ISupplyDataFunctions, run: Run, message: string): void {
	const node = context.getNode();
	const line = `${node.name}: ${message}`;
	const known = reported.get(run) ?? new Set();
	if (known.has(line)) return;
	reported.set(run, known.add(line));
	context.logger.warn(line);
	logEntry(context, { action: 'List tools' })(toNodeError(node, message, 0));
}

/** As much of a LangChain tool as n8n's agents and the MCP Server Trigger use. */
function asAgentTool(
	context: ISupplyDataFunctions,
	lease: RunLease,
	toolkit: Toolkit,
	{ name, description, inputSchema, answer }: Offer,
): object {
	const invoke = async (input: unknown): Promise<string> => {
		const complete = logEntry(context, { ...(isObject(input) ? input : { input }), tool: name });
		try {
			const response = await lease.use(async (run) => await answer(run, readArguments(input)));
			complete({ response });
			return typeof response === 'string' ? response : JSON.stringify(response);
		} catch (cause) {
			const { mask } = toolkit.client;
			complete(toNodeError(context.getNode(), cause, 0, mask));
			// Under Agent 2, a thrown error reaches the model as an empty reply.
			return FAILURE_LEAD + fitText(failureForModel(cause, mask), toolkit.maxResultTokens);
		}
	};
	return {
		name,
		description,
		schema: offerSchema(inputSchema).schema,
		invoke,
		call: invoke,
		lc_namespace: [],
		metadata: { isFromToolkit: true, sourceNodeName: toolkit.nodeName },
	};
}

export async function supplyTools(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	const lease = leaseRun(context);
	let known: Toolkit | undefined;
	try {
		const toolkit = (known = await readToolkit(context, itemIndex));
		const tools = await lease.use(async (run) => {
			const { skipUnreachable } = toolkit;
			const catalogue = await listChosen(run, toolkit, { skipUnreachable });
			for (const loss of lossesIn(catalogue, toolkit)) reportLoss(context, run, loss);
			return catalogue.tools;
		});
		const supplied = offersFor(toolkit, tools).map((offer) =>
			asAgentTool(context, lease, toolkit, offer),
		);
		return { response: asHostToolkit(supplied), closeFunction: lease.close };
	} catch (cause) {
		await lease.close();
		const error = toNodeError(context.getNode(), cause, itemIndex, known?.client.mask);
		// n8n rewords any other kind to "Error in sub-node".
		error.functionality = 'configuration-node';
		logEntry(context, { action: 'List tools' })(error);
		throw error;
	}
}
