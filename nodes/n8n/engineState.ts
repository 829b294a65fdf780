// The workflow and its run data, for which n8n has no public method.
import { type JsonObject, isObject, valueAt } from '../util';
import { need, readHost } from './host';

/** One run of a tool node or a review node. */
export interface ToolRun {
	input?: JsonObject;
	output?: JsonObject;
	/** The node that it was run for, and that node's latest run at the time. */
	source: { node: unknown; run: number };
}

function runData(context: object): JsonObject {
	const data = valueAt(context, 'runExecutionData', 'resultData', 'runData');
	return isObject(data) ? data : {};
}

function readRun(task: unknown): ToolRun {
	const json = (side: string): JsonObject | undefined => {
		const value = valueAt(task, side, 'ai_tool', 0, 0, 'json');
		return isObject(value) ? value : undefined;
	};
	return {
		input: json('inputOverride'),
		output: json('data'),
		source: {
			node: valueAt(task, 'source', 0, 'previousNode'),
			run: Number(valueAt(task, 'source', 0, 'previousNodeRun') ?? 0),
		},
	};
}

export function runsOf(context: object, nodeName: string): ToolRun[] {
	const tasks = runData(context)[nodeName];
	return Array.isArray(tasks) ? tasks.map(readRun) : [];
}

export function nodesThatRan(context: object): string[] {
	return Object.keys(runData(context));
}

export function runIndexOf(context: object): number {
	return Number(valueAt(context, 'runIndex'));
}

/** The model's arguments alone. The node's input item has the agent's own item mixed in. */
export function modelInput(context: object): JsonObject {
	return need(readHost(context).modelArguments, "a model's call");
}

/** The nodes that this node's tools are connected to. */
export function toolConsumers(context: object, nodeName: string): string[] {
	const links = valueAt(context, 'workflow', 'connectionsBySourceNode', nodeName, 'ai_tool', 0);
	return Array.isArray(links) ? links.map((link) => String(valueAt(link, 'node'))) : [];
}

export function isWorkflowReadable(context: object): boolean {
	return ['nodes', 'connectionsBySourceNode'].every((key) =>
		isObject(valueAt(context, 'workflow', key)),
	);
}

export function toolNodeNames(context: object): string[] {
	const sources = valueAt(context, 'workflow', 'connectionsBySourceNode');
	return Object.keys(isObject(sources) ? sources : {}).filter(
		(name) => toolConsumers(context, name).length > 0,
	);
}

export function nodeTypeOf(context: object, nodeName: string): string {
	return String(valueAt(context, 'workflow', 'nodes', nodeName, 'type'));
}
