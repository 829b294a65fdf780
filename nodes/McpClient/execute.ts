import { type IExecuteFunctions, type INodeExecutionData, NodeOperationError } from 'n8n-workflow';
import { type ClientSettings, type JsonObject, LIMITS } from '../mcp';
import { binaryOf } from '../shared/output/binary';
import { type CallOptions, readCallOptions } from '../shared/callOptions';
import { describeFailure, toNodeError } from '../shared/errors';
import { executionRun } from '../shared/host/executionRun';
import { toDataObject } from '../shared/output/items';
import { fitText } from '../shared/model/fitResult';
import { assertAsReviewed } from '../shared/host/review';
import { mapInOrder } from './itemLoop';
import { operations } from './operations';
import { parametersByItem, settingsByItem } from './parameters';

function concurrencyIn(value: unknown): number {
	const wanted = Math.floor(Number(value)) || 1;
	return Math.min(Math.max(wanted, 1), LIMITS.concurrency);
}

export async function executeItems(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const node = context.getNode();
	const itemCount = context.getInputData().length;
	const parameter = parametersByItem(context);
	const operation = operations.find(({ option }) => option.value === parameter('operation', 0));
	if (!operation)
		throw new NodeOperationError(node, 'Choose an Operation from the list in the node.');

	// `isToolExecution` is false under Agent 3.
	const servesAgent = node.type.endsWith('Tool');
	const settingsFor = settingsByItem(context, itemCount, parameter);
	const run = executionRun(context);
	const concurrency = concurrencyIn(context.getNodeParameter('options.concurrency', 0, 1));

	return await mapInOrder(itemCount, concurrency, async (item) => {
		let client: ClientSettings | undefined;
		let options: CallOptions | undefined;
		try {
			if (servesAgent) assertAsReviewed(context);
			client = await settingsFor(item);
			options = readCallOptions(parameter('options', item));
			const { json, blocks } = await operation.execute({
				...options,
				run,
				client,
				servesAgent,
				parameter: (name) => parameter(name, item),
				entered: node.parameters,
			});
			const binary = blocks && !servesAgent ? await binaryOf(context, blocks) : undefined;
			// A list is kept for later executions, and the next node may change its input in place.
			const own: JsonObject = blocks ? json : JSON.parse(JSON.stringify(json));
			return { json: toDataObject(own), ...(binary && { binary }), pairedItem: { item } };
		} catch (cause) {
			// Under Agent 2, a thrown error reaches the model as an empty reply.
			const continues = servesAgent || context.continueOnFail();
			if (!continues || run.signal.aborted) throw toNodeError(node, cause, item, client?.mask);
			const failure = describeFailure(cause, client?.mask);
			const message = servesAgent ? fitText(failure, options?.maxResultTokens) : failure;
			return { json: { error: message }, pairedItem: { item } };
		}
	});
}
