// The node as a step of a workflow. As an agent's tool it runs executeForAgent.ts.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import { asOneCall } from '../n8n/callRecorder';
import { describeFailure, toNodeError } from '../n8n/errors';
import { executionScope } from '../n8n/executionScope';
import { callItems } from '../n8n/expressions/callItem';
import { toDataObject } from '../n8n/items';
import { nodeOf } from '../n8n/nodeOf';
import { LIMITS, isObject } from '../util';
import { Batch, Withdrawn } from './batch/batch';
import { ledgerOf } from './batch/earlierTries';
import { Reporter } from './batch/reporter';
import { followedBy } from './followedBy';
import { mapInOrder } from './itemLoop';
import { chosenOperation } from './operations';
import type { Row } from './operations/operation';
import { unansweredDetails } from './results/unanswered';
import { longestWaitMs, numberWithin } from './stepOptions';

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
	const scope = executionScope(context);
	const option = (name: string): unknown => context.getNodeParameter(`options.${name}`, 0, null);
	const concurrency = numberWithin(option('concurrency'), 1, 1, LIMITS.concurrency);
	const reporter = new Reporter(context);
	const ledger = ledgerOf(context);
	const batch = new Batch(scope, reporter, ledger, longestWaitMs(option('maxRateLimitWait')));
	const callsTool = operation.option.value === 'executeTool';

	const failures: Array<{ item: number; cause: unknown; client?: ClientSettings }> = [];
	const handle = async (item: number): Promise<INodeExecutionData[]> => {
		let client: ClientSettings | undefined;
		const earlier = ledger.outputs.get(item);
		if (earlier || failures.length > 0) return earlier ?? [];
		const { parameter, client: readClient } = itemAt(item);
		const perform = async (): Promise<Row[]> => {
			client = await readClient();
			const given = parameter('options');
			const options = isObject(given) ? given : {};
			const { answers, maxResultTokens } = readCallOptions(options);
			return await operation.inStep({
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
				batch,
				reporter,
			});
		};
		try {
			const rows = await (callsTool
				? asOneCall(context, { tool: () => parameter('toolName') }, perform)
				: perform());
			batch.finished(item, false);
			const output = rows.map((row) => toItem(row, item));
			ledger.outputs.set(item, output);
			return output;
		} catch (cause) {
			if (cause instanceof Withdrawn) return [];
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

	const outputs = await mapInOrder(count, concurrency, handle);
	const [failure] = failures.sort((a, b) => a.item - b.item);
	if (failure) {
		const error = toNodeError(node, failure.cause, failure.item, failure.client?.mask);
		if (callsTool && count > 1) error.message = followedBy(error.message, batch.describeFates());
		throw error;
	}
	batch.reportPauses();
	return outputs.flat();
}
