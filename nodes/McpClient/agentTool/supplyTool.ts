import {
	type FromAIArgument,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type SupplyData,
	generateZodSchema,
	nodeNameToToolName,
} from 'n8n-workflow';
import { describeInputFiles } from '../../agent/agentFiles';
import { withinDescriptionLimit } from '../../agent/descriptions';
import { offerSchema } from '../../agent/schema/offerSchema';
import { takesUnions } from '../../agent/schema/takesUnions';
import { type ConnectionScope, type Tool, toolNamed } from '../../mcp';
import { textParameter } from '../../n8n/editor/pickers';
import { toNodeError } from '../../n8n/errors';
import { executionOf, executionScope, inOwnScope } from '../../n8n/executionScope';
import { callItems } from '../../n8n/expressions/callItem';
import { type ZodSchema, hostZod } from '../../n8n/hostZod';
import { toDataObject } from '../../n8n/items';
import { nodeOf } from '../../n8n/nodeOf';
import { keepHistoriesApart } from '../../n8n/workarounds/sharedHistory';
import { Fault, isObject, textOrNothing } from '../../util';
import { executeForAgent } from '../executeForAgent';
import { chosenOperation } from '../operations';
import { descriptionOf } from './description';
import { schemaForModel } from './fixedTool';
import { asksIn, isFixedToOneTool, leftToModel } from './leftToModel';

/** By node, tool and servers. Agent 3 asks at every step, and a server that is down should cost one try. */
const lookedUp = new WeakMap<ConnectionScope, Map<string, Tool | undefined>>();

/** Undefined where the server does not tell. The agent then goes on, and a call reports the cause. */
async function lookUp(context: ISupplyDataFunctions, name: string): Promise<Tool | undefined> {
	const { name: nodeName, parameters } = nodeOf(context);
	// Until the model has called, the server's address or headers are not known.
	if (asksIn([parameters.uriOverride, parameters.headersOverride]).length > 0) return undefined;
	const item = callItems(context)(0);
	const client = await item.client().catch(() => undefined);
	if (!client) return undefined;
	const ask = async (scope: ConnectionScope): Promise<Tool> => await toolNamed(scope, client, name);
	if (!executionOf(context)) return await inOwnScope(ask).catch(() => undefined);
	const scope = executionScope(context);
	const known = lookedUp.get(scope) ?? new Map<string, Tool | undefined>();
	lookedUp.set(scope, known);
	// In a loop, each round may have another customer's token, and so another description.
	const key = JSON.stringify([
		nodeName,
		name,
		client.servers.map(({ settingsHash }) => settingsHash),
	]);
	if (!known.has(key)) known.set(key, await ask(scope).catch(() => undefined));
	return known.get(key);
}

/** As n8n describes the $fromAI calls of any node. */
function schemaOfAsks(asks: FromAIArgument[]): ZodSchema {
	const byKey = new Map(asks.map((ask) => [ask.key, ask]));
	const torn = asks.find(({ key, type }) => byKey.get(key)?.type !== type);
	if (torn) {
		throw new Fault(
			'invalid-settings',
			`$fromAI asks for "${torn.key}" with two different types. Give each value a key of its own.`,
		);
	}
	const members = [...byKey].map(([key, ask]) => [key, generateZodSchema(ask)]);
	return hostZod().object(Object.fromEntries(members));
}

async function offerOf(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<{ name: string; description: string; schema: unknown }> {
	const node = nodeOf(context);
	const name = nodeNameToToolName(node.name);
	const isFixed = isFixedToOneTool(node.parameters);
	const fixed = isFixed ? textParameter(callItems(context)(itemIndex), 'toolName') : '';
	const tool = fixed === '' ? undefined : await lookUp(context, fixed);
	const known = tool ?? (fixed === '' ? undefined : { name: fixed });
	const operation = chosenOperation(context);
	const about = descriptionOf(context, itemIndex, operation, known);
	const files = operation.option.value === 'executeTool' && describeInputFiles(context);
	const description = files ? `${about}\n\n${files}` : about;
	const ownSchema = tool && schemaForModel(tool, leftToModel(node.parameters));
	const whole = { name, description, inputSchema: ownSchema ?? {} };
	const { inputSchema, ...offer } = tool ? withinDescriptionLimit(whole) : whole;
	if (ownSchema)
		return { ...offer, schema: offerSchema(inputSchema, takesUnions(context, node.name)).schema };
	const schema = schemaOfAsks(asksIn(node.parameters));
	const rest = textOrNothing(inputSchema.description);
	return { ...offer, schema: rest ? schema.describe(rest) : schema };
}

/** For callers other than Agent 3. Nothing is checked here, as a throw would end Agent 2's run. */
async function invoke(context: ISupplyDataFunctions, input: unknown): Promise<string> {
	const { AiTool } = NodeConnectionTypes;
	const runIndex = context.getNextRunIndex();
	const json = toDataObject(isObject(input) ? input : { input });
	const call = context.cloneWith({ runIndex, inputData: [[{ json }]] });
	try {
		const response = (await executeForAgent(call)).map((item) => item.json);
		call.addOutputData(AiTool, runIndex, [[{ json: { response } }]]);
		return JSON.stringify(response);
	} catch (cause) {
		const error = toNodeError(nodeOf(context), cause, 0);
		call.addOutputData(AiTool, runIndex, error);
		throw error;
	}
}

export async function supplyTool(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	try {
		keepHistoriesApart(context);
		const call = async (input: unknown): Promise<string> => await invoke(context, input);
		const metadata = { sourceNodeName: nodeOf(context).name };
		const offer = await offerOf(context, itemIndex);
		return { response: { ...offer, invoke: call, call, lc_namespace: [], metadata } };
	} catch (cause) {
		const error = toNodeError(nodeOf(context), cause, itemIndex);
		// n8n rewords any other kind to "Error in sub-node".
		error.functionality = 'configuration-node';
		throw error;
	}
}
