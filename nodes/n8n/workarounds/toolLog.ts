// n8n (1.123 to 2.41) lets a tool node neither add to its run in the execution's log, nor mark that
// run as failed and still answer. These write to the run itself, and only the log depends on them.
// A public method for either would retire it.
import { isDeepStrictEqual } from 'node:util';
import type { NodeOperationError } from 'n8n-workflow';
import { type CallRecord, argumentsForLog } from '../../mcp';
import { valueAt } from '../../util';
import { ifPresent, readHost } from '../host';

/**
 * The log shows a call as the model made it. Where the server got something else, that is added as a
 * second input item: in the output the model would read it, and n8n itself reads only the first.
 */
export function showAsSent(context: object, { tool, args, mask, wasSent }: CallRecord): void {
	if (!wasSent || !args || !mask) return;
	const run = ifPresent(readHost(context).ownRun);
	const isShown = ([key, value]: [string, unknown]): boolean =>
		isDeepStrictEqual(run?.input?.[key], value);
	if (!run?.input || Object.entries(args).every(isShown)) return;
	const asked = valueAt(run.task, 'inputOverride', 'ai_tool', 0, 0);
	const sent = { json: { sentToServer: { tool, arguments: argumentsForLog(args, mask) } } };
	run.task.inputOverride = { ai_tool: [[asked, sent]] };
}

/** Throwing would show it too, but ends the execution on n8n 1.x, and streams the error to a chat. */
export function showAsFailed(context: object, error: NodeOperationError): void {
	const task = ifPresent(readHost(context).ownRun)?.task;
	if (!task) return;
	task.error = error;
	// The engine writes its own status over this one when the node returns.
	Object.defineProperty(task, 'executionStatus', {
		get: () => 'error',
		set: () => {},
		enumerable: true,
		configurable: true,
	});
}
