import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeProperties,
	type INodeType,
	type INodeTypeDescription,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type SupplyData,
} from 'n8n-workflow';
import { letChatCatchUp } from '../n8n/workarounds/chatPoll';
import { McpClient } from './McpClient.node';
import { getAgentFiles } from './operations/getAgentFiles';

const step = new McpClient();

function forAgents(field: INodeProperties): INodeProperties {
	if (field.name !== 'operation') return field;
	return { ...field, options: field.options?.filter((option) => option !== getAgentFiles.option) };
}

/**
 * The same node as an agent's tool. The variant that `usableAsTool` makes has this name too, but can
 * neither ask the server what its tool is, nor survive an argument of another type.
 */
export class McpClientTool implements INodeType {
	description: INodeTypeDescription = {
		...step.description,
		displayName: 'MCP Client (Toolkit) Tool',
		name: 'mcpClientTool',
		icon: { light: 'file:../../icons/mcpClient.svg', dark: 'file:../../icons/mcpClient.dark.svg' },
		subtitle: step.description.subtitle,
		inputs: [],
		outputs: [NodeConnectionTypes.AiTool],
		properties: step.description.properties.map(forAgents),
	};

	methods = step.methods;

	async supplyData(this: ISupplyDataFunctions, itemIndex: number): Promise<SupplyData> {
		await letChatCatchUp(this);
		const { supplyTool } = await import('./agentTool/supplyTool');
		return await supplyTool(this, itemIndex);
	}

	/** Agent 3 runs the node for each call, where other callers invoke the supplied tool. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const { executeToolNode } = await import('./agentTool/supplyTool');
		return await executeToolNode(this);
	}
}
