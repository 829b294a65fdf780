// n8n (1.123 to 2.41) lets a tool node neither add to its run in the execution's log, nor mark that
// run as failed and still answer. These write to the run itself, and only the log depends on them.
// A public method for either would retire it.
import { isDeepStrictEqual } from 'node:util';
import type { NodeOperationError } from 'n8n-workflow';
import { type CallRecord, argumentsForLog } from '../../mcp';
import { valueAt } from '../../util';
import { ifPresent, readHost } from '../host';

/**
 * The log shows a call as the model made it. Where the server got something else, or a script made the
 * call, that is a further input item: in the output the model would read it, and n8n reads only the first.
 */
export function showAsSent(context: object, call: CallRecord): void {
	const { tool, args, mask, wasSent, isScripted, outcome } = call;
	if (!wasSent || !args || !mask) return;
	const run = ifPresent(readHost(context).ownRun);
	const isShown = ([key, value]: [string, unknown]): boolean =>
		isDeepStrictEqual(run?.input?.[key], value);
	if (!run?.input || (!isScripted && Object.entries(args).every(isShown))) return;
	const shown = [valueAt(run.task, 'inputOverride', 'ai_tool', 0)].flat();
	const sentToServer = {
		tool,
		arguments: argumentsForLog(args, mask),
		...(isScripted && { outcome }),
	};
	run.task.inputOverride = { ai_tool: [[...shown, { json: { sentToServer } }]] };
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
