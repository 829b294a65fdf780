import {
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IPollFunctions,
	type ITriggerFunctions,
	type ITriggerResponse,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { connectionFields, nodeCredentials } from '../n8n/credentials/connectionTypes';
import { editorMethods } from '../n8n/editor/methods';
import { noModelHintField } from '../n8n/editor/pickers';
import { eventFields } from './fields';

const SUBTITLE = `={{
	$parameter.event === "toolsChanged" ? "Tools Changed"
	: $parameter.event === "resourceChanged" ? "Resource Changed"
	: ["New Items", $parameter.toolName].filter((part) => part).join(": ")
}}`;

export class McpToolkitTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Toolkit Trigger',
		name: 'mcpToolkitTrigger',
		icon: {
			light: 'file:../../icons/mcpToolkit.svg',
			dark: 'file:../../icons/mcpToolkit.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: SUBTITLE,
		description: 'Start a workflow when an MCP server has new items, or a resource or tool changes',
		defaults: { name: 'MCP Toolkit Trigger' },
		polling: true,
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: nodeCredentials,
		properties: [...connectionFields, noModelHintField, ...eventFields],
	};

	methods = editorMethods;

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		const { activate } = await import('./lifecycle');
		return await activate(this);
	}

	async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
		const { poll } = await import('./lifecycle');
		const items = await poll(this);
		return items.length > 0 ? [items] : null;
	}
}
