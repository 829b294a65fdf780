import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { fitText } from '../agent/fitResult';
import { reportOtherCalls } from '../agent/otherCalls';
import { padded } from '../agent/fitResult';
import { readArguments } from '../mcp';
import { type Attempt, asOneCall } from '../n8n/callRecorder';
import { modelInput } from '../n8n/engineState';
import { failureForModel, toNodeError } from '../n8n/errors';
import { executionScope } from '../n8n/executionScope';
import { toDataObject } from '../n8n/items';
import { assertAsReviewed } from '../n8n/review';
import { failureInLog, showAsFailed } from '../n8n/toolLog';
import { keepIdArgument } from '../n8n/workarounds/idArgument';
import { DEFAULT_RESULT_TOKENS, Fault, type JsonObject } from '../util';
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
			keepIdArgument(context);
			assertAsReviewed(context);
			toolkit = await readToolkit(context, 0);
			const scope = executionScope(context);
			const offer = await findOffer(scope, toolkit, tool);
			return await offer.answer(scope, readArguments(args));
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
