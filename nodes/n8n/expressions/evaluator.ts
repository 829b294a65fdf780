// n8n evaluates a node's expressions for the item that it handed over, and offers no way to name
// another. So a value is read through a stand-in for its evaluator, which passes our item on.
import type { INodeExecutionData } from 'n8n-workflow';
import { Fault, type JsonObject, isObject, valueAt } from '../../util';

/** What expressions see in place of the node's own input. */
export interface ItemView {
	index: number;
	agent?: { items: INodeExecutionData[]; executeData: JsonObject };
}

/** n8n's evaluator, for a value as it was entered or for any part of one. */
export type Evaluate = (entered: unknown, view: ItemView) => unknown;

export function hostChanged(): Fault {
	return new Fault(
		'not-allowed',
		'Nothing was run, because this version of n8n does not let the node check its expressions. Update this package in Settings > Community Nodes.',
	);
}

function callMethod(owner: unknown, name: string, args: unknown[]): unknown {
	const method = valueAt(owner, name);
	if (typeof method !== 'function') throw hostChanged();
	return Reflect.apply(method, owner, args);
}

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

function withEvaluator(
	context: object,
	resolve: (entered: unknown, evaluate: Evaluate) => unknown,
): object {
	const workflow = valueAt(context, 'workflow');
	if (!isObject(workflow)) throw hostChanged();
	const getParameterValue = (entered: unknown, ...given: unknown[]): unknown => {
		const [execution, run, , node, ownItems, mode, keys, ownExecuteData, ...rest] = given;
		return resolve(entered, (value, { index, agent }) =>
			callMethod(workflow.expression, 'getParameterValue', [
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
			]),
		);
	};
	const standIn = Object.create(workflow, { expression: { value: { getParameterValue } } });
	return Object.create(context, { workflow: { value: standIn } });
}

/** A parameter as `resolve` evaluates it. n8n still checks and converts the result. */
export function resolveParameter(
	context: object,
	name: string,
	itemIndex: number,
	resolve: (entered: unknown, evaluate: Evaluate) => unknown,
): unknown {
	let wasAsked = false;
	const view = withEvaluator(context, (entered, evaluate) => {
		wasAsked = true;
		return resolve(entered, evaluate);
	});
	const value = callMethod(view, '_getNodeParameter', [name, itemIndex, null]);
	if (!wasAsked) throw hostChanged();
	return value;
}

/** A credential's fields with their expressions still in them, and the evaluator for those. */
export interface OpenCredential {
	entered: JsonObject;
	evaluate: Evaluate;
}

/** Undefined where n8n did not hand the fields to the workflow's evaluator. */
export async function openCredential(
	context: object,
	type: string,
): Promise<OpenCredential | undefined> {
	let opened: OpenCredential | undefined;
	const view = withEvaluator(context, (entered, evaluate) => {
		if (isObject(entered)) opened = { entered: { ...entered }, evaluate };
		return entered;
	});
	await callMethod(view, 'getCredentials', [type, 0]);
	return opened;
}
