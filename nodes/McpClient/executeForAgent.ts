// The node as an agent's tool. As a step of a workflow it runs executeStep.ts.
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { type ClientSettings, Fault, type JsonObject } from '../mcp';
import { type CallOptions, readCallOptions } from '../shared/callOptions';
import { failureForModel, toNodeError } from '../shared/errors';
import { executionRun } from '../shared/host/executionRun';
import { assertAsReviewed } from '../shared/host/review';
import { callItems } from '../shared/item/callItem';
import { asOneCall } from '../shared/item/ledger';
import { fitText } from '../shared/model/fitResult';
import { toDataObject } from '../shared/output/items';
import { mapInOrder } from './itemLoop';
import { chosenOperation } from './operations';
import { detached } from './operations/operation';

export async function executeForAgent(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const operation = chosenOperation(context);
	const node = context.getNode();
	const itemCount = context.getInputData().length;
	const itemAt = callItems(context);
	const run = executionRun(context);

	return await mapInOrder(itemCount, 1, async (item) => {
		let client: ClientSettings | undefined;
		let options: CallOptions | undefined;
		const { parameter, client: readClient } = itemAt(item);
		const answer = async (): Promise<JsonObject> => {
			assertAsReviewed(context);
			if (!('forAgent' in operation) || !operation.forAgent) {
				throw new Fault(
					'not-allowed',
					`${operation.option.name} is not available to an agent. Run it as a step of a workflow.`,
				);
			}
			client = await readClient();
			options = readCallOptions(parameter('options'));
			return await operation.forAgent({
				...options,
				context,
				item,
				run,
				client,
				parameter,
				entered: node.parameters,
			});
		};
		try {
			const json = await (operation.option.value === 'executeTool'
				? asOneCall(context, { tool: () => parameter('toolName'), logEntry: 'own' }, answer)
				: answer());
			return { json: toDataObject(detached(json)), pairedItem: { item } };
		} catch (cause) {
			// Under Agent 2, a thrown error reaches the model as an empty reply.
			if (run.signal.aborted) throw toNodeError(node, cause, item, client?.mask);
			const error = fitText(failureForModel(cause, client?.mask), options?.maxResultTokens);
			return { json: { error }, pairedItem: { item } };
		}
	});
}
