// What the model is told that the node does.
import { type ISupplyDataFunctions, nodeNameToToolName } from 'n8n-workflow';
import { leadFor } from '../../agent/descriptions';
import type { Tool } from '../../mcp';
import { toolNodeNames, toolsBeside } from '../../n8n/agentGraph';
import { type WorkflowNode, nodeOf } from '../../n8n/host';
import { textOrNothing } from '../../util';
import type { Operation } from '../operations/operation';
import { isFixedToOneTool } from './leftToModel';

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
export function descriptionOf(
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
