// Which of an agent's items a tool call belongs to. n8n tells a tool node nothing of it: it hands
// over the first item, or one with the model's arguments mixed in.
import type { INodeExecutionData } from 'n8n-workflow';
import { type JsonObject, isObject, objectsIn, valueAt } from '../util';
import { toolConsumers } from './engineState';

/** The input of the outermost agent, which no model has touched. */
export interface AgentInput {
	items: INodeExecutionData[];
	/** n8n's record of where the items came from, which `$('Node').item` follows. */
	executeData: JsonObject;
	/** The items that the call may belong to: one where n8n knows it, else all. */
	candidates: number[];
}

function isItem(value: unknown): value is INodeExecutionData {
	return isObject(value) && isObject(value.json);
}

function itemsIn(value: unknown): INodeExecutionData[] {
	return Array.isArray(value) && value.every(isItem) ? value : [];
}

/** Agent 3 waits on the engine's stack while the tools that it asked for run. */
function requestFor(
	context: object,
	run: JsonObject,
): { agent: JsonObject; itemIndex: unknown } | undefined {
	const stack = valueAt(context, 'runExecutionData', 'executionData', 'nodeExecutionStack');
	const name = valueAt(run, 'node', 'name');
	for (const agent of objectsIn(stack)) {
		const request = objectsIn(valueAt(agent, 'metadata', 'subNodeExecutionData', 'actions')).find(
			({ nodeName, runIndex }) => nodeName === name && runIndex === run.runIndex,
		);
		if (!request) continue;
		const metadata = valueAt(request, 'action', 'metadata');
		// After a review, n8n gives an approved call the index of whichever item it looks at next.
		const isReviewed = valueAt(metadata, 'parentNodeName') !== undefined;
		return { agent, itemIndex: isReviewed ? undefined : valueAt(metadata, 'itemIndex') };
	}
	return undefined;
}

/**
 * A waiting agent's record names the right node, but always its first output, and the agent's own
 * run for that node's. So the output is found by the items that it holds.
 */
function trueSource(context: object, agent: JsonObject, items: INodeExecutionData[]): unknown {
	if (valueAt(agent, 'metadata', 'nodeWasResumed') !== true) return agent.source;
	const previousNode = String(valueAt(agent, 'source', 'main', 0, 'previousNode'));
	const runs = valueAt(context, 'runExecutionData', 'resultData', 'runData', previousNode);
	const outputs = objectsIn(runs).flatMap((run, previousNodeRun) => {
		const main = valueAt(run, 'data', 'main');
		return (Array.isArray(main) ? main : []).flatMap((output, previousNodeOutput) =>
			Array.isArray(output) && output.length > 0
				? [{ output, source: { previousNode, previousNodeOutput, previousNodeRun } }]
				: [],
		);
	});
	if (outputs.length === 0) return agent.source;
	const holdsItems = ({ output }: { output: unknown[] }): boolean =>
		items.every(({ json }, index) => valueAt(output, index, 'json') === json);
	const found = outputs.length === 1 ? outputs[0] : outputs.findLast(holdsItems);
	return found ? { main: [found.source] } : null;
}

/** Undefined on an n8n that no longer shows it. */
export function agentInput(context: object): AgentInput | undefined {
	const own = valueAt(context, 'executeData');
	if (!isObject(own)) return undefined;
	let agent = own;
	let itemIndex: unknown;
	// A sub-agent is itself a tool, whose item the outer model wrote.
	for (let request; (request = requestFor(context, agent)) && request.agent !== agent;) {
		({ agent, itemIndex } = request);
	}
	// On a queue worker, the MCP Server Trigger runs the tool node itself, with no source.
	const isTool = toolConsumers(context, String(valueAt(agent, 'node', 'name'))).length > 0;
	if (isTool && agent.source) return undefined;

	const items = itemsIn(
		agent === own ? valueAt(context, 'connectionInputData') : valueAt(agent, 'data', 'main', 0),
	);
	if (items.length === 0) return undefined;
	return {
		items,
		executeData: { ...agent, source: trueSource(context, agent, items) },
		candidates:
			typeof itemIndex === 'number' && itemIndex in items ? [itemIndex] : [...items.keys()],
	};
}

/** Agent 3 takes only the list from `supplyData`, and has the engine run the node for each call. */
export function isOnlyListing(context: object): boolean {
	const type = String(valueAt(context, 'parentNode', 'type'));
	const isAgent3 =
		type.endsWith('.agent') && Number(valueAt(context, 'parentNode', 'typeVersion')) >= 3;
	return isAgent3 || type.endsWith('HitlTool');
}
