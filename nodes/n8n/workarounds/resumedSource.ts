// When Agent 3 waits for its tools, n8n notes the right node as the source of its items, but always
// that node's first output, and the agent's own run for that node's. `$('Node').item` then finds
// another item. So the output is found by the items that it holds.
// Seen in n8n 2.41.1. Retire it when `handleRequest` in n8n-core resumes a node with its own source.
import type { INodeExecutionData } from 'n8n-workflow';
import { type JsonObject, valueAt } from '../../util';
import type { RunData } from '../host';

/** Null where no output holds the items, which makes `$('Node').item` fail. */
export function sourceOfAgent(
	runs: RunData,
	agent: JsonObject,
	items: INodeExecutionData[],
): unknown {
	if (valueAt(agent, 'metadata', 'nodeWasResumed') !== true) return agent.source;
	const previousNode = String(valueAt(agent, 'source', 'main', 0, 'previousNode'));
	const outputs = runs.of(previousNode).flatMap(({ task }, previousNodeRun) => {
		const main = valueAt(task, 'data', 'main');
		return (Array.isArray(main) ? main : []).flatMap((output, previousNodeOutput) =>
			Array.isArray(output) && output.length > 0
				? [{ output, source: { previousNode, previousNodeOutput, previousNodeRun } }]
				: [],
		);
	});
	if (outputs.length === 0) return agent.source;
	const holdsItems = ({ output }: { output: unknown[] }): boolean =>
		items.every(({ json }, index) => valueAt(output, index, 'json') === json);
	const found = outputs.length === 1 ? outputs[0] : outputs.findLast(holdsItems);
	return found ? { main: [found.source] } : null;
}
