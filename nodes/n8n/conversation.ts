// An agent talks with its model once for each item of each of its runs.
import type { IExecuteFunctions } from 'n8n-workflow';
import { type JsonObject, isObject, valueAt } from '../util';
import { agentInput } from './agentItems';
import { toolConsumers } from './engineState';
import { hostChanged } from './expressions/evaluator';

export interface Conversation {
	/** The outermost agent. Its sub-agents take part in its conversation. */
	agent: string;
	run: number;
	/** Absent where the agent has several items, and n8n does not say which one a call is for. */
	item?: number;
}

function tasksOf(context: object, nodeName: string): unknown[] {
	const tasks = valueAt(context, 'runExecutionData', 'resultData', 'runData', nodeName);
	return Array.isArray(tasks) ? tasks : [];
}

export function conversationOf(context: object): Conversation | undefined {
	const input = agentInput(context);
	if (!input) return undefined;
	const agent = String(valueAt(input.executeData, 'node', 'name'));
	const item = input.candidates.length === 1 ? input.candidates[0] : undefined;
	// A run is recorded when it ends.
	return { agent, run: tasksOf(context, agent).length, item };
}

export function isSameRun(a: Conversation, b: Conversation): boolean {
	return a.agent === b.agent && a.run === b.run;
}

/** Whether what was made in the first conversation may be used in the second. */
export function isOpenTo(owner: Conversation, user: Conversation): boolean {
	return isSameRun(owner, user) && (owner.item === undefined || owner.item === user.item);
}

/** Whether the agent has had no other conversation so far. */
export function isOnlyConversation(context: object, { agent }: Conversation): boolean {
	const tasks = tasksOf(context, agent);
	return tasks.length === 1 && valueAt(tasks, 0, 'data', 'main', 0, 'length') === 1;
}

/**
 * Each node's run and input item that a step's item stems from, as `$('Node').item` follows them.
 * `isWhole` is false where a node on the way did not say.
 */
export function originsOf(
	context: IExecuteFunctions,
	itemIndex: number,
): { origins: Conversation[]; isWhole: boolean } {
	const origins: Conversation[] = [];
	const queue: Array<[unknown, number]> = [[context.getInputSourceData(), itemIndex]];
	const seen = new Set<string>();
	let isWhole = true;
	for (const [source, index] of queue) {
		if (!isObject(source)) continue;
		const agent = String(source.previousNode);
		const [run, output] = [source.previousNodeRun, source.previousNodeOutput].map((n) =>
			Number(n ?? 0),
		);
		const key = JSON.stringify([agent, run, output, index]);
		if (seen.has(key)) continue;
		seen.add(key);
		const task = tasksOf(context, agent)[run];
		const paired = valueAt(task, 'data', 'main', output, index, 'pairedItem');
		if (paired === undefined && valueAt(task, 'source', 0)) isWhole = false;
		for (const link of [paired ?? []].flat()) {
			const item = Number(isObject(link) ? link.item : link);
			const input = Number(valueAt(link, 'input') ?? 0);
			origins.push({ agent, run, item });
			queue.push([valueAt(link, 'sourceOverwrite') ?? valueAt(task, 'source', input), item]);
		}
	}
	return { origins, isWhole };
}

/** Notes that last as long as the execution, through waits too. n8n saves them with its data. */
export function executionNotes(context: object, topic: string): JsonObject {
	// In `supplyData` the method is there, though its type lacks it.
	const getContext = valueAt(context, 'getContext');
	const flow: unknown = typeof getContext === 'function' && getContext.call(context, 'flow');
	if (!isObject(flow)) throw hostChanged();
	const key = `mcpToolkit.${topic}`;
	const notes = flow[key];
	return isObject(notes) ? notes : (flow[key] = {});
}

/** Whether the model may not have been told of the subject yet. From now on it has. */
export function isFirstMention(context: object, subject: string): boolean {
	const conversation = conversationOf(context);
	const consumers = toolConsumers(context, String(valueAt(context, 'node', 'name')));
	// Of a sub-agent's conversations, or of several items', one cannot be told from another.
	if (conversation?.item === undefined || consumers.join() !== conversation.agent) return true;
	const told = executionNotes(context, 'told');
	const key = JSON.stringify([conversation, subject]);
	const isFirst = !told[key];
	told[key] = true;
	return isFirst;
}
