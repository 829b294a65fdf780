// AI Agent 3 (n8n 1.123 to 2.41) sorts only the latest turn's results by item. It passes earlier turns
// on as one list, `previousRequests`, which is the first item's. So from the third turn on, each
// model reads that item's results, loses its own and repeats its calls. And once a reviewer approves
// a call, every item is given that call.
// Retired when buildSteps and processHitlResponses, in n8n's LangChain nodes, filter both by item.
import type { ISupplyDataFunctions } from 'n8n-workflow';
import { Fault, type JsonObject, isObject, objectsIn, valueAt } from '../../util';
import { isReviewNode } from '../agentGraph';
import { agentInput } from '../agentItems';
import { ifPresent, readHost } from '../host';

const CANNOT_MEND = "n8n would show one item's tool results to the model of another";
const CANNOT_REVIEW = "n8n's human review mixes up the calls of several items";

/** The calls that a waiting agent asked for. `entry` is its place on the engine's stack. */
function requestIn(entry: unknown): JsonObject | undefined {
	const request = valueAt(entry, 'metadata', 'subNodeExecutionData');
	return isObject(request) ? request : undefined;
}

/** Whether the request holds every call so far, and n8n will give each item its own. */
function isWhole(request: JsonObject | undefined): boolean {
	const { actions, metadata } = request ?? {};
	if (!Array.isArray(actions) || !isObject(metadata)) return false;
	return (
		valueAt(metadata.previousRequests, 'length') === 0 &&
		(metadata.iterationCount === 1 || metadata.hasEarlierCalls === true) &&
		actions.every((call) => valueAt(call, 'action', 'metadata', 'itemIndex') !== undefined)
	);
}

/** Puts the earlier calls among the latest ones, in place of the shared list. None runs again. */
function carryOver(earlier: JsonObject | undefined, next: JsonObject): void {
	const { actions, metadata } = next;
	if (!isWhole(earlier) || !Array.isArray(actions) || !isObject(metadata)) return;
	if (metadata.iterationCount === 1 || !Array.isArray(metadata.previousRequests)) return;
	next.actions = [...objectsIn(earlier?.actions), ...actions];
	Object.assign(metadata, { previousRequests: [], hasEarlierCalls: true });
}

/**
 * A turn may run none of our tools, and the next history is built before we are asked again. So each
 * request is mended as the engine puts the agent back on its stack. This lasts until a wait.
 */
function mendComingRequests(stack: JsonObject[], agent: string, current?: JsonObject): void {
	let earlier = current;
	const unshift = (...entries: JsonObject[]): number => {
		const request = requestIn(entries.find(({ node }) => valueAt(node, 'name') === agent));
		if (request && request !== earlier) {
			carryOver(earlier, request);
			earlier = request;
		}
		return Array.prototype.unshift.apply(stack, entries);
	};
	Object.defineProperty(stack, 'unshift', { value: unshift, configurable: true });
}

/** Call before each turn. Throws where an agent's items cannot each keep their own history. */
export function keepHistoriesApart(context: ISupplyDataFunctions): void {
	const agent = agentInput(context);
	const { node, metadata } = agent?.executeData ?? {};
	const refusal = (reason: string): Fault => {
		const message = `The agent was stopped, because ${reason}. Put a Loop Over Items node with Batch Size 1 before the agent, so that it gets one item at a time.`;
		// A sub-agent's failure is only a result to the agent that waits for it. This fails that one too.
		if (isObject(metadata)) metadata.resumeError = { message };
		return new Fault('not-allowed', message);
	};
	if (!agent || !isObject(node)) {
		const items = context.getInputData(0, 'main');
		// The item of a sub-agent has this key, and its lead may have several.
		if (items.length > 1 || items[0]?.json.toolCallId) throw refusal(CANNOT_MEND);
		return;
	}
	const isAgent3 = String(node.type).endsWith('.agent') && Number(node.typeVersion) >= 3;
	if (!isAgent3 || agent.items.length === 1 || node.executeOnce === true) return;

	const host = readHost(context);
	const [workflow, stack] = [ifPresent(host.workflow), ifPresent(host.stack)];
	const request = requestIn(agent.executeData);
	const hasAsked = request !== undefined || valueAt(metadata, 'nodeWasResumed') === true;
	if (!workflow || !stack || (hasAsked && !isWhole(request))) throw refusal(CANNOT_MEND);
	const tools = workflow.parents(agent.name, 'ai_tool');
	if (tools.some((name) => isReviewNode(context, name) && !workflow.node(name)?.disabled))
		throw refusal(CANNOT_REVIEW);
	mendComingRequests(stack, agent.name, request);
}
