// n8n (1.123 to 2.41) evaluates a tool node's expressions for the item that it handed over, and has no
// way to name another. So a value is read through a stand-in for its evaluator, which passes ours on.
// Retired when n8n runs a tool node with the agent's item, and gives a template's values one by one.
import { type JsonObject, isObject, valueAt } from '../../util';
import type { AgentInput } from '../agentItems';
import { type Capability, NO_EVALUATOR, Unavailable, methodOf, readHost } from '../host';

/**
 * n8n's evaluator, for a value as it was entered or for any part of one. Expressions see the agent's
 * input, where one is given, in place of the node's own.
 */
export type Evaluate = (entered: unknown, itemIndex: number, agent?: AgentInput) => unknown;

type Resolve = (entered: unknown, evaluate: Evaluate) => unknown;

/** `$fromAI` looks for the model's arguments at the item's index, and n8n keeps them at 0. */
function withModelInputAt(execution: unknown, node: string, run: number, index: number): unknown {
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

/** Calls a method of the context, and has `resolve` evaluate what n8n would. */
function callWithEvaluator(
	context: object,
	name: string,
	args: unknown[],
	resolve: Resolve,
): unknown {
	const { evaluator } = readHost(context);
	if (evaluator instanceof Unavailable) return undefined;
	const getParameterValue = (entered: unknown, ...given: unknown[]): unknown => {
		const [execution, run, , node, ownItems, mode, keys, ownExecuteData, ...rest] = given;
		return resolve(entered, (value, index, agent) =>
			evaluator.evaluate(
				value,
				agent ? withModelInputAt(execution, String(node), Number(run), index) : execution,
				run,
				index,
				node,
				agent?.items ?? ownItems,
				mode,
				keys,
				agent?.executeData ?? ownExecuteData,
				...rest,
			),
		);
	};
	const standIn = Object.create(evaluator.workflow, {
		expression: { value: { getParameterValue } },
	});
	return methodOf(Object.create(context, { workflow: { value: standIn } }), name)?.(...args);
}

/** A parameter as `resolve` evaluates it. n8n still checks and converts the result. */
export function resolveParameter(
	context: object,
	name: string,
	itemIndex: number,
	resolve: Resolve,
): Capability<unknown> {
	let wasAsked = false;
	const args = [name, itemIndex, null];
	const value = callWithEvaluator(context, '_getNodeParameter', args, (entered, evaluate) => {
		wasAsked = true;
		return resolve(entered, evaluate);
	});
	return wasAsked ? value : NO_EVALUATOR;
}

/** A credential's fields with their expressions still in them. Undefined where n8n did not ask. */
export async function openCredential(
	context: object,
	type: string,
): Promise<{ entered: JsonObject; evaluate: Evaluate } | undefined> {
	let opened: Awaited<ReturnType<typeof openCredential>>;
	await callWithEvaluator(context, 'getCredentials', [type, 0], (entered, evaluate) => {
		if (isObject(entered)) opened = { entered: { ...entered }, evaluate };
		return entered;
	});
	return opened;
}
