// `$fromAI` looks for the model's arguments at the item's index, and n8n keeps them at 0. So an
// expression for any other item is given a copy of the run data that has them there.
// Seen in n8n 2.41.1. Retire it when n8n runs a tool node with the agent's item and its index.
import { isObject, valueAt } from '../../util';

export function withModelInputAt(
	execution: unknown,
	node: string,
	run: number,
	index: number,
): unknown {
	const resultData = valueAt(execution, 'resultData');
	const runData = valueAt(resultData, 'runData');
	const input = valueAt(runData, node, run, 'inputOverride', 'ai_tool', 0, 0);
	if (index === 0 || !input || !isObject(execution)) return execution;
	if (!isObject(resultData) || !isObject(runData)) return execution;
	const at = (position: number, value: unknown): unknown[] =>
		Object.assign([], { [position]: value });
	const runs = at(run, { inputOverride: { ai_tool: [at(index, input)] } });
	return { ...execution, resultData: { ...resultData, runData: { ...runData, [node]: runs } } };
}
