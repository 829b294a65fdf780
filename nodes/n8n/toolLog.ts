// What the execution's log shows of a tool node.
import {
	type INode,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type NodeOperationError,
} from 'n8n-workflow';
import type { Mask } from '../mcp';
import { type JsonObject, isObject, shorten, valueAt } from '../util';
import { runIndexOf } from './engineState';
import { toNodeError } from './errors';
import { toDataObject } from './items';

/** Opens an entry in the log, and gives the function that completes it. */
export function logEntry(
	context: ISupplyDataFunctions,
	input: JsonObject,
): { (outcome: JsonObject[] | NodeOperationError): void; index: number } {
	const { AiTool } = NodeConnectionTypes;
	const { index } = context.addInputData(AiTool, [[{ json: toDataObject(input) }]]);
	const complete = (outcome: JsonObject[] | NodeOperationError): void =>
		context.addOutputData(
			AiTool,
			index,
			Array.isArray(outcome) ? [outcome.map((json) => ({ json: toDataObject(json) }))] : outcome,
		);
	return Object.assign(complete, { index });
}

/** n8n calls each row of the log by the node's name, so the error has to name the tool. */
export function failureInLog(
	node: INode,
	tool: unknown,
	cause: unknown,
	mask?: Mask,
): NodeOperationError {
	const error = toNodeError(node, cause, 0, mask);
	if (typeof tool === 'string' && !error.message.includes(tool))
		error.message = `${shorten(tool, 200)}: ${error.message}`;
	return error;
}

/**
 * Shows this run of a tool node as failed, though it returns an answer for the model. Throwing
 * would show it too, but ends the execution on n8n 1.x, and streams the error to a chat.
 */
export function showAsFailed(context: object, error: NodeOperationError): void {
	const name = String(valueAt(context, 'node', 'name'));
	const runs = valueAt(context, 'runExecutionData', 'resultData', 'runData', name);
	const task = valueAt(runs, runIndexOf(context));
	if (!isObject(task)) return;
	task.error = error;
	// The engine writes its own status over this one when the node returns.
	Object.defineProperty(task, 'executionStatus', {
		get: () => 'error',
		set: () => {},
		enumerable: true,
		configurable: true,
	});
}
