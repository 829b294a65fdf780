// An agent talks with its model once for each item of each of its runs.
import type { IExecuteFunctions } from 'n8n-workflow';
import { isObject, valueAt } from '../util';
import { toolConsumers } from './agentGraph';
import { readAgentInput } from './agentItems';
import { type ExecutionContext, executionNotes, executionOf } from './executionState';
import { type RunData, need, nodeOf, readHost } from './host';

export interface Conversation {
	/** The outermost agent. Its sub-agents take part in its conversation. */
	agent: string;
	run: number;
	/** Absent where the agent has several items, and n8n does not say which one a call is for. */
	item?: number;
}

function runsIn(context: object): RunData {
	return need(readHost(context).runs, 'Get Agent Files');
}

/** Undefined outside an execution, where nothing outlasts a call. */
export function conversationOf(context: ExecutionContext): Conversation | undefined {
	if (!executionOf(context)) return undefined;
	const { name, run, candidates } = need(
		readAgentInput(context),
		"keeping each item's files and results apart",
	);
	return { agent: name, run, item: candidates.length === 1 ? candidates[0] : undefined };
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
	const runs = runsIn(context).of(agent);
	return runs.length === 1 && valueAt(runs[0].task, 'data', 'main', 0, 'length') === 1;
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
	const runs = runsIn(context);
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
		const task = runs.at(agent, run)?.task;
		const paired = valueAt(task, 'data', 'main', output, index, 'pairedItem');
		// A trigger's run has an empty list of sources, and only its items stem from no other.
		if (!Array.isArray(task?.source) || (paired === undefined && task.source[0])) isWhole = false;
		for (const link of [paired ?? []].flat()) {
			const item = Number(isObject(link) ? link.item : link);
			const input = Number(valueAt(link, 'input') ?? 0);
			origins.push({ agent, run, item });
			queue.push([valueAt(link, 'sourceOverwrite') ?? valueAt(task, 'source', input), item]);
		}
	}
	return { origins, isWhole };
}

/** Whether the model may not have been told of the subject yet. From now on it has. */
export function isFirstMention(context: ExecutionContext, subject: string): boolean {
	const conversation = conversationOf(context);
	const consumers = toolConsumers(context, nodeOf(context).name);
	// Of a sub-agent's conversations, or of several items', one cannot be told from another.
	if (conversation?.item === undefined || consumers.join() !== conversation.agent) return true;
	const told = executionNotes(context, 'told');
	const key = JSON.stringify([conversation, subject]);
	const isFirst = !told[key];
	told[key] = true;
	return isFirst;
}
