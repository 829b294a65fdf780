// What is kept of tool calls in an execution's data.
import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, isObject, valueAt } from '../util';
import { runIndexOf } from './engineState';

const COUNTS = 'mcpToolkitCalls';

/** Shared by all nodes of the execution, and saved over a wait. Undefined outside an execution. */
export function executionCounts(context: object): JsonObject | undefined {
	const getContext = valueAt(context, 'getContext');
	if (typeof getContext !== 'function') return undefined;
	// The MCP Server Trigger runs its tools before their execution has data.
	const execution = valueAt(context, 'runExecutionData');
	if (isObject(execution) && !execution.executionData) return undefined;
	const shared: JsonObject = Reflect.apply(getContext, context, ['flow']);
	return isObject(shared[COUNTS]) ? shared[COUNTS] : (shared[COUNTS] = {});
}

/**
 * The log shows a call as the model made it. Where the server got something else, that is added as a
 * second input item: in the output the model would read it, and n8n itself reads only the first.
 */
export function showAsSent(
	context: object,
	entry: number | 'own',
	tool: string,
	args: JsonObject,
	forLog: () => unknown,
): void {
	const name = String(valueAt(context, 'node', 'name'));
	const index = entry === 'own' ? runIndexOf(context) : entry;
	const task = valueAt(context, 'runExecutionData', 'resultData', 'runData', name, index);
	const asked = valueAt(task, 'inputOverride', 'ai_tool', 0, 0);
	if (!isObject(task) || !asked) return;
	const isShown = ([key, value]: [string, unknown]): boolean =>
		isDeepStrictEqual(valueAt(asked, 'json', key), value);
	if (Object.entries(args).every(isShown)) return;
	const sent = { json: { sentToServer: { tool, arguments: forLog() } } };
	task.inputOverride = { ai_tool: [[asked, sent]] };
}
