// Which of an agent's items a tool call belongs to. n8n tells a tool node nothing of it: it hands
// over the first item, or one with the model's arguments mixed in.
import type { INodeExecutionData } from 'n8n-workflow';
import { type JsonObject, objectsIn, valueAt } from '../util';
import { type Capability, Unavailable, ifPresent, isItemList, notShown, readHost } from './host';
import { sourceOfAgent } from './workarounds/resumedSource';

/** The input of the outermost agent, which no model has touched. */
export interface AgentInput {
	name: string;
	/** Which of the agent's runs this is. */
	run: number;
	items: INodeExecutionData[];
	/** n8n's record of where the items came from, which `$('Node').item` follows. */
	executeData: JsonObject;
	/** The items that the call may belong to: one where n8n knows it, else all. */
	candidates: number[];
}

/** Agent 3 waits on the engine's stack while the tools that it asked for run. */
function requestFor(
	stack: JsonObject[],
	run: JsonObject,
): { agent: JsonObject; itemIndex: unknown } | undefined {
	const name = valueAt(run, 'node', 'name');
	for (const agent of stack) {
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

const NO_ITEM = new Unavailable(
	"n8n's Agents give a tool no item, only what the model wrote. Enter a fixed value.",
);

export function readAgentInput(context: object): Capability<AgentInput> {
	const { running, runs, stack, workflow } = readHost(context);
	if (running instanceof Unavailable) return running;
	if (runs instanceof Unavailable) return runs;
	if (workflow instanceof Unavailable) return workflow;
	// They run the node in a workflow that holds nothing else.
	if (workflow.nodes().length === 1) return NO_ITEM;
	let agent = running.executeData;
	let itemIndex: unknown;
	// Only Agent 3 needs the stack. Without it no agent is found, which is refused below.
	const waiting = ifPresent(stack) ?? [];
	// A sub-agent is itself a tool, whose item the outer model wrote.
	for (let request; (request = requestFor(waiting, agent)) && request.agent !== agent;) {
		({ agent, itemIndex } = request);
	}
	const name = String(valueAt(agent, 'node', 'name'));
	// On a queue worker, the MCP Server Trigger runs the tool node itself, with a source of null.
	const isTool = workflow.children(name, 'ai_tool').length > 0 && agent.source !== null;
	const items = agent === running.executeData ? running.items : valueAt(agent, 'data', 'main', 0);
	if (isTool || !isItemList(items) || items.length === 0) return notShown("the agent's item");
	return {
		name,
		// A run is recorded when it ends.
		run: runs.count(name),
		items,
		executeData: { ...agent, source: sourceOfAgent(runs, agent, items) },
		candidates:
			typeof itemIndex === 'number' && itemIndex in items ? [itemIndex] : [...items.keys()],
	};
}

/** For what can do without the agent's input. */
export function agentInput(context: object): AgentInput | undefined {
	return ifPresent(readAgentInput(context));
}
