// The node as a step of a workflow. As an agent's tool it runs agentTool/supplyTool.ts.
import { LRUCache } from 'lru-cache';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import type { Row } from '../data/outputItems';
import type { ClientSettings } from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import { CallAttempt } from '../n8n/callRecorder';
import { describeFailure, toNodeError } from '../n8n/errors';
import { executionState } from '../n8n/executionState';
import { callItems } from '../n8n/expressions/callItem';
import { toDataObject } from '../n8n/items';
import { nodeOf } from '../n8n/host';
import { LIMITS, followedBy, isObject, numberWithin } from '../util';
import { Batch, BatchStopped } from './batch/batch';
import { batchProgress } from './batch/batchProgress';
import { Reporter } from './batch/reporter';
import { chosenOperation } from './operations';
import { executeToolInStep } from './operations/executeToolInStep';
import type { StepCache } from './operations/operation';
import { unansweredDetails } from './operations/output';
import { longestWaitMs } from './options';

const CACHED_TOOLS = 100;

function toItem({ json, binary }: Row, item: number): INodeExecutionData {
	const output = { json: toDataObject(json), pairedItem: { item } };
	return binary ? { ...output, binary } : output;
}

export async function executeStep(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const operation = chosenOperation(context);
	if ('withoutServer' in operation) return await operation.withoutServer(context);

	const node = nodeOf(context);
	const count = context.getInputData().length;
	const itemAt = callItems(context);
	const scope = executionState(context).scope;
	const option = (name: string): unknown => context.getNodeParameter(`options.${name}`, 0, null);
	const concurrency = numberWithin(option('concurrency'), 1, 1, LIMITS.concurrency);
	const reporter = new Reporter(context);
	const progress = batchProgress(context);
	const batch = new Batch(scope, reporter, progress, longestWaitMs(option('maxRateLimitWait')));
	const cache: StepCache = { toolFields: new LRUCache({ max: CACHED_TOOLS }) };
	const callsTool = operation.option.value === 'executeTool';
	const { inStep = executeToolInStep } = operation;

	const failures: Array<{ item: number; cause: unknown; client?: ClientSettings }> = [];
	const handle = async (item: number): Promise<INodeExecutionData[]> => {
		let client: ClientSettings | undefined;
		const { parameter, client: readClient } = itemAt(item);
		const attempt = callsTool && new CallAttempt(context, () => parameter('toolName'));
		try {
			client = await readClient();
			if (attempt) client = attempt.watch(client);
			const given = parameter('options');
			const options = isObject(given) ? given : {};
			const { answers, maxResultTokens } = readCallOptions(options);
			const rows = await inStep({
				answers,
				maxResultTokens,
				context,
				item,
				scope,
				client,
				parameter,
				entered: node.parameters,
				options,
				retries: numberWithin(options.retries, 0, 0, LIMITS.retries),
				splitField: String(options.splitField ?? '').trim(),
				batch,
				cache,
				reporter,
			});
			batch.finished(item, false);
			const output = rows.map((row) => toItem(row, item));
			progress.outputs.set(item, output);
			return output;
		} catch (cause) {
			if (cause instanceof BatchStopped) return [];
			if (attempt) attempt.recordRefusal(cause);
			if (context.continueOnFail() && !scope.signal.aborted) {
				batch.finished(item, true);
				const error = describeFailure(cause, client?.mask);
				const details = unansweredDetails(cause, node.parameters.output);
				return [{ json: toDataObject({ error, ...details }), pairedItem: { item } }];
			}
			failures.push({ item, cause, client });
			batch.stop();
			return [];
		}
	};

	// After a failure no new item starts. Those under way finish, as a cancelled call may have run.
	const outputs: INodeExecutionData[][] = [];
	let next = 0;
	const work = async (): Promise<void> => {
		while (next < count && failures.length === 0) {
			const item = next++;
			outputs[item] = progress.outputs.get(item) ?? (await handle(item));
		}
	};
	await Promise.all(Array.from({ length: Math.min(concurrency, count) }, work));

	const [failure] = failures.sort((a, b) => a.item - b.item);
	if (failure) {
		const error = toNodeError(node, failure.cause, failure.item, failure.client?.mask);
		if (callsTool && count > 1) error.message = followedBy(error.message, progress.describe());
		throw error;
	}
	batch.reportPauses();
	return outputs.flat();
}
