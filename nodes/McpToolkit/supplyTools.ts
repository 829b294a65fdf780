import type { ISupplyDataFunctions, SupplyData } from 'n8n-workflow';
import { describeInputFiles } from '../agent/agentFiles';
import { fitText } from '../agent/fitResult';
import { padded, paddedText } from '../agent/fitResult';
import { offerSchema } from '../agent/schema/offerSchema';
import { type Catalogue, type ConnectionScope, readArguments, serverOfTool } from '../mcp';
import { isTriedInEditor } from '../n8n/agentGraph';
import { asOneCall } from '../n8n/callRecorder';
import { failureForModel, toNodeError } from '../n8n/errors';
import { asHostToolkit } from '../n8n/hostToolkit';
import { failureInLog, logEntry } from '../n8n/toolLog';
import { keepHistoriesApart } from '../n8n/workarounds/sharedHistory';
import { isObject } from '../util';
import { agentShare } from './agentShare';
import { type RunnableOffer, offersFor } from './offers';
import { type RunLease, leaseRun } from './runLease';
import { missingTools } from './toolChoice';
import { type Toolkit, listChosen, readToolkit } from './toolkit';

/** The MCP Server Trigger marks a result that starts with these words as an error. */
const FAILURE_LEAD = 'There was an error: ';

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
const reported = new WeakMap<ConnectionScope, Set<string>>();

function reportLoss(context: ISupplyDataFunctions, scope: ConnectionScope, message: string): void {
	const node = context.getNode();
	const line = `${node.name}: ${message}`;
	const known = reported.get(scope) ?? new Set();
	if (known.has(line)) return;
	reported.set(scope, known.add(line));
	// A server's words must not start a line of their own, which could pass for an audit line.
	context.logger.warn(line.replace(/[\s\p{Cc}]+/gu, ' '));
	logEntry(context, { action: 'List tools' })(toNodeError(node, message, 0));
}

/** As much of a LangChain tool as n8n's agents and the MCP Server Trigger use. */
function asAgentTool(
	context: ISupplyDataFunctions,
	lease: RunLease,
	toolkit: Toolkit,
	{ name, description, inputSchema, answer }: RunnableOffer,
): object {
	const invoke = async (input: unknown): Promise<string> => {
		const given = isObject(input) ? input : { input };
		const complete = logEntry(context, { ...given, tool: name });
		try {
			const response = await asOneCall(
				context,
				{ tool: () => given.tool_name ?? name, logEntry: complete.index },
				async () => await lease.use(async (scope) => await answer(scope, readArguments(input))),
			);
			complete([{ response }]);
			return typeof response === 'string' ? paddedText(response) : JSON.stringify(padded(response));
		} catch (cause) {
			const { mask } = toolkit.client;
			complete(failureInLog(context.getNode(), given.tool_name ?? name, cause, mask));
			// Under Agent 2, a thrown error reaches the model as an empty reply.
			return paddedText(
				FAILURE_LEAD + fitText(failureForModel(cause, mask), toolkit.maxResultTokens),
			);
		}
	};
	return {
		name,
		description,
		schema: offerSchema(inputSchema, toolkit.takesUnions).schema,
		invoke,
		call: invoke,
		lc_namespace: [],
		metadata: { isFromToolkit: true, sourceNodeName: toolkit.nodeName },
	};
}

async function offersOf(
	context: ISupplyDataFunctions,
	scope: ConnectionScope,
	toolkit: Toolkit,
): Promise<RunnableOffer[]> {
	const { skipUnreachable, givesInstructions: withInstructions, client } = toolkit;
	const catalogue = await listChosen(scope, toolkit, { skipUnreachable, withInstructions });
	for (const loss of lossesIn(catalogue, toolkit)) reportLoss(context, scope, loss);
	const { tools } = catalogue;
	const { room, given, record } = agentShare(context, scope);
	const instructions = catalogue.instructions.filter(
		({ pin, server }) =>
			!given.has(pin) &&
			tools.some(({ name }) => server === undefined || serverOfTool(client, name)?.name === server),
	);
	const inputFiles = describeInputFiles(context);
	const offers = offersFor(toolkit, { tools, instructions }, { room, inputFiles });
	record({ count: offers.length, instructions: instructions.map(({ pin }) => pin) });
	return offers;
}

/** Execute step has no model to choose a call, so the node's output is what a model is offered. */
function showOffers(context: ISupplyDataFunctions, offers: RunnableOffer[]): void {
	const action =
		'Show the tools that the model is offered. To try one, run the agent, or use an MCP Client (Toolkit) node.';
	const rows = offers.map(({ name, description, inputSchema }) => ({
		name,
		description,
		parameters: structuredClone(inputSchema),
	}));
	const none = { note: 'The model is offered no tool. Check Tools to Include and the credential.' };
	logEntry(context, { action })(rows.length > 0 ? rows : [none]);
}

export async function supplyTools(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	const lease = leaseRun(context);
	let known: Toolkit | undefined;
	try {
		keepHistoriesApart(context);
		const toolkit = (known = await readToolkit(context, itemIndex));
		const offers = await lease.use(async (scope) => await offersOf(context, scope, toolkit));
		if (isTriedInEditor(context)) showOffers(context, offers);
		const supplied = offers.map((offer) => asAgentTool(context, lease, toolkit, offer));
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
