import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { LIMITS } from '../mcp';
import { answerOptions, resultLimitOption } from '../shared/callOptions';
import { connectionFields, nodeCredentials } from '../shared/credential/connectionTypes';
import { testConnection } from '../shared/credential/credentialTest';
import { noModelHintField } from '../shared/editor/editorHint';
import { sessionKeyOption } from '../shared/sessionKey';
import { executeForAgent } from './executeForAgent';
import { executeStep } from './executeStep';
import { resourceMapping } from '../shared/editor/forms';
import { listSearch, loadOptions } from '../shared/editor/lists';
import { operationFields } from './operations';
import { stepOptions } from './stepOptions';

const remoteOnly = { show: { connectionType: ['http', 'sse', 'oauth'] } };

export class McpClient implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Client (Toolkit)',
		name: 'mcpClient',
		icon: { light: 'file:../../icons/mcpClient.svg', dark: 'file:../../icons/mcpClient.dark.svg' },
		group: ['transform'],
		version: [1, 2],
		defaultVersion: 2,
		subtitle: '={{ $parameter["operation"] }}',
		description: 'List and call the tools of any MCP server, local or remote',
		defaults: { name: 'MCP Client (Toolkit)' },
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		usableAsTool: true,
		credentials: nodeCredentials,
		properties: [
			...connectionFields,
			noModelHintField,
			...operationFields,
			{
				displayName: 'URI Override',
				name: 'uriOverride',
				type: 'string',
				default: '',
				displayOptions: remoteOnly,
				description:
					"A URL to use in place of the credential's. Another origin does not get the credential's headers or token.",
			},
			{
				displayName: 'Headers Override',
				name: 'headersOverride',
				type: 'string',
				default: '',
				placeholder: 'Name: value',
				displayOptions: remoteOnly,
				description: "Headers to add to the credential's, or to replace those of the same name",
			},
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					...answerOptions,
					{
						displayName: 'Concurrency',
						name: 'concurrency',
						type: 'number',
						typeOptions: { minValue: 1, maxValue: LIMITS.concurrency },
						default: 1,
						displayOptions: { show: { '/operation': ['executeTool'] } },
						description:
							'How many items to run at once, on one connection. The output keeps their order.',
					},
					{ ...resultLimitOption, displayOptions: { show: { '@tool': [true] } } },
					sessionKeyOption,
					...stepOptions,
				],
			},
		],
	};

	methods = { credentialTest: { testConnection }, listSearch, loadOptions, resourceMapping };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		// `isToolExecution` is false under Agent 3.
		const servesAgent = this.getNode().type.endsWith('Tool');
		return [await (servesAgent ? executeForAgent(this) : executeStep(this))];
	}
}
