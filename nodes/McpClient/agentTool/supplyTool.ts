// The node as an agent's tool: what the model is offered, and what a call runs.
import {
	type FromAIArgument,
	type IExecuteFunctions,
	type INodeExecutionData,
	type ISupplyDataFunctions,
	type SupplyData,
	generateZodSchema,
	nodeNameToToolName,
} from 'n8n-workflow';
import { describeInputFiles } from '../../agent/agentFiles';
import { leadFor, withinDescriptionLimit } from '../../agent/descriptions';
import { fitResult } from '../../agent/fitResult';
import { offerWithoutSecrets } from '../../agent/hiddenValues';
import {
	type AgentSettings,
	type Handler,
	Supplier,
	callForModel,
	executeCall,
	readSettings,
} from '../../agent/runtime';
import { offerSchema } from '../../agent/schema/offerSchema';
import { takesUnions } from '../../agent/schema/takesUnions';
import { withoutIndentation } from '../../agent/withoutIndentation';
import { type Tool, toolNamed } from '../../mcp';
import { toolNodeNames, toolsBeside } from '../../n8n/agentGraph';
import { chosenTool, toolFormCheck } from '../../n8n/editor/argumentInput';
import { textParameter } from '../../n8n/editor/pickers';
import { toNodeError } from '../../n8n/errors';
import { type ExecutionContext, executionState } from '../../n8n/executionState';
import { callItems } from '../../n8n/expressions/callItem';
import { type ZodSchema, hostZod } from '../../n8n/hostModules';
import { type WorkflowNode, nodeOf } from '../../n8n/host';
import { Fault, type JsonObject, textOrNothing } from '../../util';
import { chosenOperation } from '../operations';
import { type AgentRequest, type Operation, detached, notesOf } from '../operations/operation';
import {
	argumentsFor,
	asksIn,
	isFixedToOneTool,
	leftToModel,
	refuseArgumentsInJson,
	schemaForModel,
} from './leftToModel';

declare global {
	interface McpToolkitExecutionMembers {
		/** By node, tool and servers. Agent 3 asks at every step, and a server that is down should cost one try. */
		fixedTools?: Map<string, Tool | undefined>;
	}
}

/** For an operation, the one that goes with it, and the sentence that names the node doing that. */
const PARTNERS: Record<string, [operation: string, advice: (name: string) => string]> = {
	listTools: ['executeTool', (name) => `Call this first, then run a tool with ${name}.`],
	executeTool: ['listTools', (name) => `First get the names and schemas from ${name}.`],
	readResource: ['listResources', (name) => `Get the URIs from ${name}.`],
	getPrompt: ['listPrompts', (name) => `Get the names and arguments from ${name}.`],
};

/** Only a node on the same agent, for the same server, is of use to the model. */
function adviceOnPartner(context: ISupplyDataFunctions, operation: string): string | undefined {
	if (!Object.hasOwn(PARTNERS, operation)) return undefined;
	const [wanted, advice] = PARTNERS[operation];
	const node = nodeOf(context);
	const own = Object.values(node.credentials ?? {}).map(({ id }) => id);
	const isPartner = ({ type, parameters, credentials = {} }: WorkflowNode): boolean =>
		type === node.type &&
		parameters.operation === wanted &&
		!isFixedToOneTool(parameters) &&
		parameters.uriOverride === node.parameters.uriOverride &&
		Object.values(credentials).some(({ id }) => own.includes(id));
	const partner = toolsBeside(context, node.name).find(isPartner);
	return partner && advice(nodeNameToToolName(partner.name));
}

/** @param fixed The one tool that the node runs, with as much as its server has told. */
function descriptionOf(
	context: ISupplyDataFunctions,
	itemIndex: number,
	{ option, toolDescription: standard }: Operation,
	fixed?: Pick<Tool, 'name' | 'title' | 'description'>,
): string {
	const { name } = nodeOf(context);
	const given = textOrNothing(context.getNodeParameter('toolDescription', itemIndex, ''))?.trim();
	const generated = fixed
		? fixed.description || fixed.title || `Runs the tool ${fixed.name}.`
		: [standard, adviceOnPartner(context, option.value)].filter(Boolean).join(' ');
	// What the user wrote stays, around the standard text or in its place.
	if (given && given !== standard) return given.replace(standard, () => generated);
	return leadFor(name, toolNodeNames(context))(nodeNameToToolName(name)) + generated;
}

/** Undefined where the server does not tell. The agent then goes on, and a call reports the cause. */
async function lookUp(supplier: Supplier, name: string): Promise<Tool | undefined> {
	const { context } = supplier;
	const { name: nodeName, parameters } = nodeOf(context);
	// Until the model has called, the server's address or headers are not known.
	if (asksIn([parameters.uriOverride, parameters.headersOverride]).length > 0) return undefined;
	const item = callItems(context)(0);
	const client = await item.client().catch(() => undefined);
	if (!client) return undefined;
	const known = (executionState(context).members.fixedTools ??= new Map());
	// In a loop, each round may have another customer's token, and so another description.
	const key = JSON.stringify([nodeName, name, client.servers.map((one) => one.settingsHash)]);
	if (known.has(key)) return known.get(key);
	const asked = supplier.withScope(async (scope) =>
		offerWithoutSecrets(client, await toolNamed(scope, client, name)),
	);
	known.set(key, await asked.catch(() => undefined));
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
	supplier: Supplier,
	itemIndex: number,
): Promise<{ name: string; description: string; schema: unknown }> {
	const { context } = supplier;
	const node = nodeOf(context);
	const name = nodeNameToToolName(node.name);
	const isFixed = isFixedToOneTool(node.parameters);
	const fixed = isFixed ? textParameter(callItems(context)(itemIndex), 'toolName') : '';
	const tool = fixed === '' ? undefined : await lookUp(supplier, fixed);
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

async function executeTool(request: AgentRequest): Promise<JsonObject> {
	const name = chosenTool(request);
	const args = await argumentsFor(request, name);
	const { outcome, rendered } = await callForModel(
		request,
		{ name, args, validateArguments: toolFormCheck(request) },
		(result, keep) => fitResult(withoutIndentation(result, args), request.maxResultTokens, keep),
	);
	return { result: rendered, ...notesOf(outcome) };
}

function handlerFor(context: ExecutionContext): Handler<AgentSettings> {
	const operation = chosenOperation(context);
	const item = callItems(context)(0);
	const { parameter } = item;
	const isToolCall = operation.option.value === 'executeTool';
	const forAgent = (): ((request: AgentRequest) => Promise<JsonObject>) => {
		if (isToolCall) return executeTool;
		if (operation.forAgent) return operation.forAgent;
		throw new Fault(
			'not-allowed',
			`${operation.option.name} is not available to an agent. Run it as a step of a workflow.`,
		);
	};
	return {
		kind: 'toolNode',
		toolName: isToolCall ? () => parameter('toolName') : undefined,
		async settings() {
			// Get Agent Files has no credential, whose lack would hide the cause.
			forAgent();
			if (nodeOf(context).typeVersion === 1) refuseArgumentsInJson(context, item);
			return await readSettings(context, item);
		},
		async answer(settings) {
			const entered = nodeOf(context).parameters;
			return detached(await forAgent()({ ...settings, parameter, entered }));
		},
	};
}

export async function supplyTool(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	return await new Supplier(context).supply(
		async (supplier) =>
			supplier.tool(await offerOf(supplier, itemIndex), (_, call) => handlerFor(call)),
		(cause) => toNodeError(nodeOf(context), cause, itemIndex),
	);
}

export async function executeToolNode(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	return await executeCall(context, () => handlerFor(context));
}
