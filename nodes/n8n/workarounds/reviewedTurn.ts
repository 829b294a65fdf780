// When a reviewer approves a call, n8n forgets the other calls that the model made in that turn.
import { type JsonObject, isObject, objectsIn, valueAt } from '../../util';
import { isReviewNode } from '../agentGraph';
import { nodesThatRan, runIndexOf } from '../engineState';

/** One of them, as the log has it. */
export interface LostCall {
	node: string;
	input: JsonObject;
	/** Absent where the call waited for a review, and did not get its approval. */
	output?: unknown[];
}

interface Task {
	node: string;
	task: JsonObject;
}

function isApproval({ task }: Task): boolean {
	const json = valueAt(task, 'data', 'ai_tool', 0, 0, 'json');
	return (valueAt(json, 'approved') ?? valueAt(json, 'data', 'approved')) === true;
}

/** Empty unless this is the first call that runs on the turn's approvals. */
export function lostCalls(context: object): LostCall[] {
	const tasksOf = (node: string): JsonObject[] =>
		objectsIn(valueAt(context, 'runExecutionData', 'resultData', 'runData', node));
	const sourceOf = (task: unknown): JsonObject => {
		const source = valueAt(task, 'source', 0);
		return isObject(source) ? source : {};
	};
	const runs = tasksOf(String(valueAt(context, 'node', 'name')));
	const source = sourceOf(runs[runIndexOf(context)]);
	const review = String(source.previousNode);
	if (!isReviewNode(context, review)) return [];
	const isSameApproval = (task: JsonObject): boolean =>
		sourceOf(task).previousNode === review &&
		sourceOf(task).previousNodeRun === source.previousNodeRun;
	if (runs.slice(0, runIndexOf(context)).some(isSameApproval)) return [];

	const agent = sourceOf(tasksOf(review).at(-1)).previousNode;
	const ofAgent = nodesThatRan(context)
		.flatMap((node) => tasksOf(node).map((task) => ({ node, task })))
		.filter(({ task }) => sourceOf(task).previousNode === agent);
	const turnStart = ofAgent
		.filter(({ task }) => valueAt(task, 'data', 'ai_languageModel') !== undefined)
		.reduce((latest, { task }) => Math.max(latest, Number(task.startTime)), -1);
	if (turnStart === -1) return [];

	return ofAgent.flatMap(({ node, task }) => {
		const input = valueAt(task, 'inputOverride', 'ai_tool', 0, 0, 'json');
		if (!isObject(input) || Number(task.startTime) < turnStart) return [];
		if (isReviewNode(context, node)) return isApproval({ node, task }) ? [] : [{ node, input }];
		const output = objectsIn(valueAt(task, 'data', 'ai_tool', 0)).map(({ json }) => json);
		return [{ node, input, output }];
	});
}
