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
export function requestFor(
	stack: JsonObject[],
	nodeName: unknown,
	runIndex: unknown,
): { agent: JsonObject; action: unknown } | undefined {
	for (const agent of stack) {
		const calls = objectsIn(valueAt(agent, 'metadata', 'subNodeExecutionData', 'actions'));
		const call = calls.find((one) => one.nodeName === nodeName && one.runIndex === runIndex);
		if (call) return { agent, action: call.action };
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
	let action: unknown;
	// Only Agent 3 needs the stack. Without it no agent is found, which is refused below.
	const waiting = ifPresent(stack) ?? [];
	// A sub-agent is itself a tool, whose item the outer model wrote.
	for (;;) {
		const request = requestFor(waiting, valueAt(agent, 'node', 'name'), agent.runIndex);
		if (!request || request.agent === agent) break;
		({ agent, action } = request);
	}
	// After a review, n8n gives an approved call the index of whichever item it looks at next.
	const isReviewed = valueAt(action, 'metadata', 'parentNodeName') !== undefined;
	const itemIndex = isReviewed ? undefined : valueAt(action, 'metadata', 'itemIndex');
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
