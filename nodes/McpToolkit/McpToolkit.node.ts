import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type ISupplyDataFunctions,
	NodeConnectionTypes,
	type SupplyData,
} from 'n8n-workflow';
import { toolkitOptions } from '../agent/options';
import { answerOptions } from '../n8n/callOptions';
import { connectionFields, nodeCredentials } from '../n8n/credentials/connectionTypes';
import { credentialTest } from '../n8n/credentials/credentialTest';
import { noModelHintField } from '../n8n/editor/pickers';
import { sessionKeyOption } from '../n8n/sessionKey';
import { letChatCatchUp } from '../n8n/workarounds/chatPoll';
import { choiceFields, fixedArgumentsField, loadOptions, toolNotesField } from './fields';

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- It is a tool node already.
export class McpToolkit implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Toolkit',
		name: 'mcpToolkit',
		icon: {
			light: 'file:../../icons/mcpToolkit.svg',
			dark: 'file:../../icons/mcpToolkit.dark.svg',
		},
		group: ['output'],
		version: [1, 2],
		defaultVersion: 2,
		subtitle: '',
		description: 'Give an agent the tools of any MCP server, local or remote, of any size',
		defaults: { name: 'MCP Toolkit' },
		inputs: [],
		outputs: [{ type: NodeConnectionTypes.AiTool, displayName: 'Tools' }],
		credentials: nodeCredentials,
		properties: [
			...connectionFields,
			noModelHintField,
			...choiceFields,
			fixedArgumentsField,
			toolNotesField,
			{
				displayName: 'How to Offer Tools',
				name: 'exposure',
				type: 'options',
				noDataExpression: true,
				options: [
					{
						name: 'Automatic',
						value: 'auto',
						description:
							'Each tool by itself while the agent has up to a few dozen, and by search for more',
					},
					{
						name: 'Each Tool by Itself',
						value: 'all',
						description: 'The model is sent the full description of every tool with each message',
					},
					{
						name: 'By Search',
						value: 'search',
						description: 'The model gets one tool to find tools, and one to call them',
					},
				],
				default: 'auto',
			},
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					...answerOptions,
					...toolkitOptions,
					sessionKeyOption,
					{
						displayName: 'Skip Unreachable Server',
						name: 'skipUnreachable',
						type: 'boolean',
						default: false,
						description:
							"Whether the agent goes on without these tools when the server does not answer. The cause is shown in this node's log.",
					},
				],
			},
		],
	};

	methods = { credentialTest, loadOptions };

	async supplyData(this: ISupplyDataFunctions, itemIndex: number): Promise<SupplyData> {
		await letChatCatchUp(this);
		const { supplyToolkit } = await import('../agent/toolkit/supplyToolkit');
		return await supplyToolkit(this, itemIndex);
	}

	/** Agent 3 runs the node for each call, where other callers invoke a supplied tool. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const { executeToolkit } = await import('../agent/toolkit/supplyToolkit');
		return await executeToolkit(this);
	}
}
