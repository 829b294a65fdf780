import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { toolNodeOptions } from '../agent/options';
import { answerOptions } from '../n8n/callOptions';
import { connectionFields, nodeCredentials } from '../n8n/credentials/connectionTypes';
import { credentialTest } from '../n8n/credentials/credentialTest';
import { noModelHintField } from '../n8n/editor/editorHint';
import { resourceMapping } from '../n8n/editor/forms';
import { listSearch, loadOptions } from '../n8n/editor/lists';
import { sessionKeyOption } from '../n8n/sessionKey';
import { LIMITS } from '../util';
import { onlyWithServer, operationFields } from './operations';
import { overrideFields, overridesOption } from './overrideFields';
import { stepOptions } from './stepOptions';
import { subtitleFor } from './subtitle';

const mayBeAsked = { show: { '/operation': ['executeTool', 'getPrompt', 'readResource'] } };

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- McpClientTool is its tool.
export class McpClient implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Client (Toolkit)',
		name: 'mcpClient',
		icon: { light: 'file:../../icons/mcpClient.svg', dark: 'file:../../icons/mcpClient.dark.svg' },
		group: ['transform'],
		version: [1, 2],
		defaultVersion: 2,
		subtitle: subtitleFor(operationFields[0]),
		description: 'List and call the tools of any MCP server, local or remote',
		defaults: { name: 'MCP Client (Toolkit)' },
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: nodeCredentials.map(onlyWithServer),
		properties: [
			...connectionFields.map(onlyWithServer),
			noModelHintField,
			...operationFields,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				displayOptions: { hide: { operation: ['getAgentFiles'] } },
				options: [
					...answerOptions.map((option) => ({ ...option, displayOptions: mayBeAsked })),
					{
						displayName: 'Concurrency',
						name: 'concurrency',
						type: 'number',
						typeOptions: { minValue: 1, maxValue: LIMITS.concurrency },
						default: 1,
						displayOptions: { show: { '@tool': [false], '/operation': ['executeTool'] } },
						description: 'How many items to run at once. The output keeps their order.',
					},
					...toolNodeOptions,
					overridesOption,
					sessionKeyOption,
					...stepOptions,
				],
			},
			...overrideFields,
		],
	};

	methods = { credentialTest, listSearch, loadOptions, resourceMapping };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const { executeStep } = await import('./executeStep');
		return [await executeStep(this)];
	}
}
