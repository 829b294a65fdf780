import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { Fault, type JsonObject, readArguments } from '../mcp';
import { modelInput } from '../shared/host/engineState';
import { failureForModel, toNodeError } from '../shared/errors';
import { executionRun } from '../shared/host/executionRun';
import { type Attempt, asOneCall } from '../shared/item/ledger';
import { toDataObject } from '../shared/output/items';
import { fitText } from '../shared/model/fitResult';
import { reportOtherCalls } from '../shared/model/otherCalls';
import { padded } from '../shared/model/padding';
import { DEFAULT_RESULT_TOKENS } from '../shared/model/tokens';
import { failureInLog, showAsFailed } from '../shared/host/toolLog';
import { assertAsReviewed } from '../shared/host/review';
import { findOffer } from './offers';
import { type Toolkit, readToolkit } from './toolkit';

/** One call by Agent 3. A failure is the model's to read, so it is returned and not thrown. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData> {
	const { tool, toolCallId: _, ...args } = modelInput(context) ?? {};
	let toolkit: Toolkit | undefined;
	const reply = (json: JsonObject): INodeExecutionData => {
		const others = reportOtherCalls(context, toolkit?.maxResultTokens ?? DEFAULT_RESULT_TOKENS);
		return {
			json: toDataObject(padded({ ...json, ...others })),
			...toolkit?.files.forLog(),
			pairedItem: { item: 0 },
		};
	};
	try {
		if (typeof tool !== 'string') {
			throw new Fault(
				'invalid-arguments',
				'No tool was named. Connect this node to the Tool input of an AI Agent, and run the agent. If an agent did call it, update this package to match your version of n8n.',
			);
		}
		const attempt: Attempt = { tool: () => args.tool_name ?? tool, logEntry: 'own' };
		const response = await asOneCall(context, attempt, async () => {
			assertAsReviewed(context);
			toolkit = await readToolkit(context, 0);
			const run = executionRun(context);
			const offer = await findOffer(run, toolkit, tool);
			return await offer.answer(run, readArguments(args));
		});
		return reply({ response });
	} catch (cause) {
		const mask = toolkit?.client.mask;
		if (context.getExecutionCancelSignal()?.aborted)
			throw toNodeError(context.getNode(), cause, 0, mask);
		showAsFailed(context, failureInLog(context.getNode(), args.tool_name ?? tool, cause, mask));
		return reply({ error: fitText(failureForModel(cause, mask), toolkit?.maxResultTokens) });
	}
}
