// The node as an agent's tool. As a step of a workflow it runs executeStep.ts.
import type { INodeExecutionData } from 'n8n-workflow';
import { AgentFiles } from '../agent/agentFiles';
import { fitText, padded } from '../agent/fitResult';
import { reportOtherCalls } from '../agent/otherCalls';
import type { ClientSettings } from '../mcp';
import { type CallOptions, readCallOptions } from '../n8n/callOptions';
import { asOneCall } from '../n8n/callRecorder';
import { textParameter } from '../n8n/editor/pickers';
import { failureForModel, toNodeError } from '../n8n/errors';
import { executionScope } from '../n8n/executionScope';
import { callItems } from '../n8n/expressions/callItem';
import { toDataObject } from '../n8n/items';
import { nodeOf } from '../n8n/nodeOf';
import { assertAsReviewed } from '../n8n/review';
import { failureInLog, showAsFailed } from '../n8n/toolLog';
import { keepIdArgument } from '../n8n/workarounds/idArgument';
import { DEFAULT_RESULT_TOKENS, Fault, type JsonObject } from '../util';
import { chosenOperation } from './operations';
import { type AgentRequest, detached } from './operations/operation';

export async function executeForAgent(
	context: AgentRequest['context'],
): Promise<INodeExecutionData[]> {
	const operation = chosenOperation(context);
	const node = nodeOf(context);
	const itemCount = context.getInputData().length;
	const itemAt = callItems(context);
	const scope = executionScope(context);

	const handle = async (item: number): Promise<INodeExecutionData> => {
		let client: ClientSettings | undefined;
		let options: CallOptions | undefined;
		let tool: string | undefined;
		const call = itemAt(item);
		const { parameter, client: readClient } = call;
		const files = new AgentFiles(context, call);
		const reply = (json: JsonObject): INodeExecutionData => {
			const others = reportOtherCalls(context, options?.maxResultTokens ?? DEFAULT_RESULT_TOKENS);
			return { json: toDataObject(padded({ ...json, ...others })), pairedItem: { item } };
		};
		const answer = async (): Promise<JsonObject> => {
			keepIdArgument(context);
			assertAsReviewed(context);
			if (!('forAgent' in operation) || !operation.forAgent) {
				throw new Fault(
					'not-allowed',
					`${operation.option.name} is not available to an agent. Run it as a step of a workflow.`,
				);
			}
			tool = textParameter(call, 'toolName') || undefined;
			client = await readClient();
			options = readCallOptions(parameter('options'));
			return await operation.forAgent({
				...options,
				context,
				item,
				scope,
				client,
				parameter,
				entered: node.parameters,
				files,
			});
		};
		try {
			const json = await (operation.option.value === 'executeTool'
				? asOneCall(context, { tool: () => parameter('toolName'), logEntry: 'own' }, answer)
				: answer());
			return { ...reply(detached(json)), ...files.forLog() };
		} catch (cause) {
			// Under Agent 2, a thrown error reaches the model as an empty reply.
			if (scope.signal.aborted) throw toNodeError(node, cause, item, client?.mask);
			const error = fitText(failureForModel(cause, client?.mask), options?.maxResultTokens);
			showAsFailed(context, failureInLog(node, tool, cause, client?.mask));
			return reply({ error });
		}
	};
	const replies: INodeExecutionData[] = [];
	for (let item = 0; item < itemCount; item++) replies.push(await handle(item));
	return replies;
}
