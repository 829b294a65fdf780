// A tool node's neighbours in the workflow.
import type { INode } from 'n8n-workflow';
import { valueAt } from '../util';
import { type WorkflowGraph, type WorkflowNode, ifPresent, need, nodeOf, readHost } from './host';

function workflowOf(context: object): WorkflowGraph {
	return need(readHost(context).workflow, "this node as an agent's tool");
}

export function isReviewNode(context: object, name: string): boolean {
	return workflowOf(context).node(name)?.type.endsWith('HitlTool') === true;
}

/** The nodes that this node's tools are connected to. */
export function toolConsumers(context: object, name: string): string[] {
	return workflowOf(context).children(name, 'ai_tool');
}

/** The agents that get this node's tools, also through a review node. */
export function agentsOf(context: object, name: string): string[] {
	return toolConsumers(context, name).flatMap((consumer) =>
		isReviewNode(context, consumer) ? toolConsumers(context, consumer) : [consumer],
	);
}

export function toolNodeNames(context: object): string[] {
	const names = workflowOf(context)
		.nodes()
		.map(({ name }) => name);
	return names.filter((name) => toolConsumers(context, name).length > 0);
}

/** The node that asks for tools or, where the engine runs a call, the one that the call came from. */
function callerOf(context: object): string {
	const host = readHost(context);
	return ifPresent(host.parentNode)?.name ?? ifPresent(host.ownRun)?.source?.node ?? '';
}

export function isBehindReview(context: object): boolean {
	return isReviewNode(context, callerOf(context));
}

/** The agent that is asking for tools, or for a call. n8n's Agents are no node, and have no name. */
export function askingAgent(context: object): string {
	const caller = callerOf(context);
	return isBehindReview(context) ? (toolConsumers(context, caller)[0] ?? caller) : caller;
}

/** Whether the asking agent gets another node's tools only through a review. */
export function isReviewedTool(context: object, name: string): boolean {
	return !toolConsumers(context, name).includes(askingAgent(context));
}

/** An agent with an output parser offers its model one more tool, for the answer. */
export function hasAnswerTool(context: object): boolean {
	return workflowOf(context).node(askingAgent(context))?.parameters.hasOutputParser === true;
}

/** The other enabled nodes whose tools the asking agent gets. */
export function toolsBeside(context: object, nodeName: string): WorkflowNode[] {
	const agent = askingAgent(context);
	return workflowOf(context)
		.nodes()
		.filter(({ name, disabled }) => name !== nodeName && !disabled && !isReviewNode(context, name))
		.filter(({ name }) => agentsOf(context, name).includes(agent));
}

/** For Execute step on a tool node, n8n puts a node of its own in the agent's place. */
export function isTriedInEditor(context: object): boolean {
	return ifPresent(readHost(context).parentNode)?.type.endsWith('.toolExecutor') === true;
}

/**
 * Whether the node's tools reach an MCP Server Trigger, also through sub-agents. A node may serve an
 * agent as well, so `runningFor` tells the two apart where n8n shows it.
 */
export function isUnderServerTrigger(context: { getNode(): INode }, runningFor?: string): boolean {
	const workflow = ifPresent(readHost(context).workflow);
	const reached = new Set([runningFor ?? nodeOf(context).name]);
	for (const one of reached)
		for (const next of workflow?.children(one, 'ai_tool') ?? []) reached.add(next);
	return [...reached].some((one) => workflow?.node(one)?.type.endsWith('.mcpTrigger'));
}

/** Agent 3 takes only the list from `supplyData`, and has the engine run the node for each call. */
export function isOnlyListing(context: object): boolean {
	const parent = ifPresent(readHost(context).parentNode);
	if (!parent) return false;
	const isAgent3 = parent.type.endsWith('.agent') && parent.typeVersion >= 3;
	return isAgent3 || isReviewNode(context, parent.name);
}

/** Agent 2 asks for its tools anew for each item. Without batches, the item before has ended by then. */
export function isStartingItem(context: object): boolean {
	const parent = ifPresent(readHost(context).parentNode);
	if (!parent?.type.endsWith('.agent') || isOnlyListing(context)) return false;
	return (valueAt(parent.parameters, 'options', 'batching', 'batchSize') ?? 1) === 1;
}

/** The chat model nodes of the agents that get this node's tools. */
export function modelsBehind(context: object, nodeName: string): unknown[] {
	const workflow = workflowOf(context);
	return agentsOf(context, nodeName)
		.flatMap((agent) => workflow.parents(agent, 'ai_languageModel'))
		.map((name) => workflow.node(name));
}
