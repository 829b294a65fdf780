// The node as a step of a workflow. As an agent's tool it runs agentTool/supplyTool.ts.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { chosenReadAs } from '../data/readAsField';
import type { Row } from '../data/rows';
import type { Mask } from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import { CallAttempt } from '../n8n/callRecorder';
import { describeFailure, toNodeError } from '../n8n/errors';
import { executionState } from '../n8n/executionState';
import { callItems } from '../n8n/expressions/callItem';
import { nodeOf } from '../n8n/host';
import { toDataObject } from '../n8n/items';
import { keptAsSuccess } from '../n8n/workarounds/errorLikeRow';
import {
	Fault,
	type JsonObject,
	LIMITS,
	describeDuration,
	followedBy,
	isObject,
	numberWithin,
} from '../util';
import { Batch, BatchStopped } from './batch/batch';
import { inGroups } from './batch/groups';
import { Reporter } from './batch/reporter';
import { chosenOperation } from './operations';
import { executeToolInStep } from './operations/executeToolInStep';
import { itemsParameterIn } from './operations/stepArguments';
import { DEFAULT_ITEMS_PER_CALL, DEFAULT_WAIT_SECONDS, MOST_WAIT_SECONDS } from './options';

const PARTLY_TAKEN =
	'The server may have taken some items of the call that failed, so Retries never repeats it.';

/** n8n 1 sends an error item out as a success if it has any key but `error` and `message`. */
function errorJson(cause: unknown, output: unknown, mask?: Mask): JsonObject {
	const declined = cause instanceof Fault && output === 'data' ? cause.facts.declined : undefined;
	const message = declined && { declinedQuestions: declined };
	return { error: describeFailure(cause, mask), message };
}

export async function executeStep(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const { option, withoutServer, inStep = executeToolInStep } = chosenOperation(context);
	if (withoutServer) return withoutServer(context);

	const node = nodeOf(context);
	const count = context.getInputData().length;
	const itemAt = callItems(context);
	const { scope } = executionState(context);
	const numberOption = (name: string, fallback: number, least: number, most: number): number =>
		numberWithin(context.getNodeParameter(`options.${name}`, 0, null), fallback, least, most);
	const concurrency = numberOption('concurrency', 1, 1, LIMITS.concurrency);
	const wait = numberOption('maxRateLimitWait', DEFAULT_WAIT_SECONDS, 0, MOST_WAIT_SECONDS);
	const reporter = new Reporter(context);
	const batch = new Batch(scope, reporter, 1000 * wait);
	const shared = { context, scope, batch, reporter, entered: node.parameters };
	const callsTool = option.value === 'executeTool';

	const failures: Array<{ item: number; cause: unknown; mask?: Mask }> = [];
	const handle = async (items: number[]): Promise<INodeExecutionData[]> => {
		const [item] = items;
		let mask: Mask | undefined;
		const { parameter, client: readClient } = itemAt(item);
		const attempt = callsTool ? new CallAttempt(context, () => parameter('toolName')) : undefined;
		const pairedItem = items.length > 1 ? items.map((one) => ({ item: one })) : { item };
		const toItem = ({ json, binary }: Row): INodeExecutionData => ({
			json: keptAsSuccess(node, toDataObject(json)),
			pairedItem,
			...(binary && { binary }),
		});
		try {
			const settings = await readClient();
			const client = attempt?.watch(settings) ?? settings;
			mask = client.mask;
			const given = parameter('options');
			const options = isObject(given) ? given : {};
			const { answers } = readCallOptions(options);
			const splitField = String(options.splitField ?? '').trim();
			const reading = { splitField, readAs: chosenReadAs(options.readAs) };
			const request = { ...shared, ...reading, item, items, client, parameter, options, answers };
			const output = (await inStep(request)).map(toItem);
			batch.succeeded(items, output);
			return output;
		} catch (error) {
			if (error instanceof BatchStopped) return [];
			const isPartial =
				items.length > 1 && error instanceof Fault && error.facts.effect === 'failed';
			const cause = isPartial ? error.reworded(followedBy(error.message, PARTLY_TAKEN)) : error;
			attempt?.recordRefusal(cause);
			if (context.continueOnFail() && !scope.signal.aborted) {
				const json = errorJson(cause, node.parameters.output, mask);
				items.forEach(() => reporter.countItem());
				return items.map((one) => ({ json: toDataObject(json), pairedItem: { item: one } }));
			}
			failures.push({ item, cause, mask });
			batch.stop();
			return [];
		}
	};

	const outputs = Array.from({ length: count }, (_, item) => reporter.items.outputs.get(item));
	const open = [...outputs.keys()].filter((item) => !outputs[item]);
	const takesMany = callsTool && itemsParameterIn(node.parameters.options) !== '';
	const size = takesMany
		? numberOption('itemsPerCall', DEFAULT_ITEMS_PER_CALL, 1, LIMITS.itemsPerCall)
		: 1;
	const groups = await inGroups(open, size, itemAt, node.parameters);

	// After a failure no new item starts. Those under way finish, as a cancelled call may have run.
	let next = 0;
	const work = async (): Promise<void> => {
		while (next < groups.length && failures.length === 0) {
			const items = groups[next++];
			outputs[items[0]] = await handle(items);
		}
	};
	await Promise.all(Array.from({ length: Math.min(concurrency, count) }, work));

	const [failure] = failures.sort((a, b) => a.item - b.item);
	if (failure) {
		const error = toNodeError(node, failure.cause, failure.item, failure.mask);
		if (callsTool && count > 1) error.message = followedBy(error.message, reporter.describeItems());
		throw error;
	}
	const paused = `This step waited ${describeDuration(Math.round(reporter.pausedMs))} for the server's rate limit.`;
	if (reporter.pausedMs > 0) reporter.hint('rate limit', paused, 'info');
	return outputs.flatMap((output) => output ?? []);
}
