import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { Fault, readArguments } from '../mcp';
import { modelInput } from '../shared/host/engineState';
import { failureForModel, toNodeError } from '../shared/errors';
import { executionRun } from '../shared/host/executionRun';
import { toDataObject } from '../shared/output/items';
import { fitText } from '../shared/model/fitResult';
import { assertAsReviewed } from '../shared/host/review';
import { findOffer } from './offers';
import { type Toolkit, readToolkit } from './toolkit';

/** One call by Agent 3. A failure is the model's to read, so it is returned and not thrown. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData> {
	const pairedItem = { item: 0 };
	let toolkit: Toolkit | undefined;
	try {
		const { tool, toolCallId: _, ...args } = modelInput(context) ?? {};
		if (typeof tool !== 'string') {
			throw new Fault(
				'invalid-arguments',
				'No tool was named. Connect this node to the Tool input of an AI Agent, and run the agent. If an agent did call it, update this package to match your version of n8n.',
			);
		}
		assertAsReviewed(context);
		toolkit = await readToolkit(context, 0);
		const run = executionRun(context);
		const offer = await findOffer(run, toolkit, tool);
		const response = await offer.answer(run, readArguments(args));
		return { json: toDataObject({ response }), pairedItem };
	} catch (cause) {
		const mask = toolkit?.client.mask;
		if (context.getExecutionCancelSignal()?.aborted)
			throw toNodeError(context.getNode(), cause, 0, mask);
		const error = fitText(failureForModel(cause, mask), toolkit?.maxResultTokens);
		return { json: { error }, pairedItem };
	}
}
