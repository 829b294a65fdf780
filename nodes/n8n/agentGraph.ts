// A tool node's neighbours in the workflow, which n8n does not show it.
import { type JsonObject, isObject, valueAt } from '../util';
import { nodeTypeOf, toolConsumers, toolNodeNames } from './engineState';

export interface ToolNode {
	name: string;
	type: string;
	parameters: JsonObject;
	/** The ids of its credentials. */
	credentials: unknown[];
}

export function isReviewNode(context: object, name: string): boolean {
	return nodeTypeOf(context, name).endsWith('HitlTool');
}

/** The agents that get this node's tools, also through a review node. */
function agentsOf(context: object, name: string): string[] {
	return toolConsumers(context, name).flatMap((consumer) =>
		isReviewNode(context, consumer) ? toolConsumers(context, consumer) : [consumer],
	);
}

/** The agent that is asking for tools. */
export function askingAgent(context: object): string {
	const parent = String(valueAt(context, 'parentNode', 'name'));
	return isReviewNode(context, parent) ? (toolConsumers(context, parent)[0] ?? parent) : parent;
}

/** An agent with an output parser offers its model one more tool, for the answer. */
export function hasAnswerTool(context: object): boolean {
	const agent = valueAt(context, 'workflow', 'nodes', askingAgent(context));
	return valueAt(agent, 'parameters', 'hasOutputParser') === true;
}

/** The other enabled nodes whose tools the asking agent gets. */
export function toolsBeside(context: object, nodeName: string): ToolNode[] {
	const agent = askingAgent(context);
	return toolNodeNames(context).flatMap((name) => {
		const node = valueAt(context, 'workflow', 'nodes', name);
		if (name === nodeName || !isObject(node) || node.disabled === true) return [];
		if (isReviewNode(context, name) || !agentsOf(context, name).includes(agent)) return [];
		const credentials = Object.values(isObject(node.credentials) ? node.credentials : {});
		return {
			name,
			type: String(node.type),
			parameters: isObject(node.parameters) ? node.parameters : {},
			credentials: credentials.map((credential) => valueAt(credential, 'id')),
		};
	});
}

/** For Execute step on a tool node, n8n puts a node of its own in the agent's place. */
export function isTriedInEditor(context: object): boolean {
	return String(valueAt(context, 'parentNode', 'type')).endsWith('.toolExecutor');
}

/** The chat model nodes of the agents that get this node's tools. */
export function modelsBehind(context: object, nodeName: string): unknown[] {
	return agentsOf(context, nodeName).flatMap((agent) => {
		const inputs = valueAt(context, 'workflow', 'connectionsByDestinationNode', agent);
		return [valueAt(inputs, 'ai_languageModel') ?? []]
			.flat(2)
			.map((link) => valueAt(context, 'workflow', 'nodes', String(valueAt(link, 'node'))));
	});
}
