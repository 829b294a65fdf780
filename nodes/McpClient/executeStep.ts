// The node as a step of a workflow. As an agent's tool it runs executeForAgent.ts.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { type ClientSettings, LIMITS } from '../mcp';
import { readCallOptions } from '../shared/callOptions';
import { describeFailure, toNodeError } from '../shared/errors';
import { executionRun } from '../shared/host/executionRun';
import { toDataObject } from '../shared/output/items';
import { mapInOrder } from './itemLoop';
import { chosenOperation } from './operations';
import { parametersByItem, settingsByItem } from './parameters';

function concurrencyIn(value: unknown): number {
	const wanted = Math.floor(Number(value)) || 1;
	return Math.min(Math.max(wanted, 1), LIMITS.concurrency);
}

export async function executeStep(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const operation = chosenOperation(context);
	if ('withoutServer' in operation) return await operation.withoutServer(context);

	const node = context.getNode();
	const itemCount = context.getInputData().length;
	const parameter = parametersByItem(context);
	const settingsFor = settingsByItem(context, itemCount, parameter);
	const run = executionRun(context);
	const concurrency = concurrencyIn(context.getNodeParameter('options.concurrency', 0, 1));

	const outputs = await mapInOrder<INodeExecutionData[]>(itemCount, concurrency, async (item) => {
		let client: ClientSettings | undefined;
		try {
			client = await settingsFor(item);
			const rows = await operation.inStep({
				...readCallOptions(parameter('options', item)),
				context,
				item,
				run,
				client,
				parameter: (name) => parameter(name, item),
				entered: node.parameters,
			});
			return rows.map(({ json, binary }) => ({
				json: toDataObject(json),
				...(binary && { binary }),
				pairedItem: { item },
			}));
		} catch (cause) {
			if (!context.continueOnFail() || run.signal.aborted)
				throw toNodeError(node, cause, item, client?.mask);
			return [{ json: { error: describeFailure(cause, client?.mask) }, pairedItem: { item } }];
		}
	});
	return outputs.flat();
}
