import {
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { removeLeftFolders } from '../data/temporaryFolders';
import { connectionFields, nodeCredentials } from '../n8n/credentials/connectionTypes';
import { editorMethods } from '../n8n/editor/methods';
import { noModelHintField } from '../n8n/editor/pickers';
import { onlyWithServer, operationFields, subtitle } from './operations';
import { optionsField } from './options';

const remote = { show: { connectionType: ['http', 'sse', 'oauth'] } };

// eslint-disable-next-line @n8n/community-nodes/node-usable-as-tool -- McpClientTool is its tool.
export class McpClient implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Client (Toolkit)',
		name: 'mcpClient',
		icon: { light: 'file:../../icons/mcpClient.svg', dark: 'file:../../icons/mcpClient.dark.svg' },
		group: ['transform'],
		version: [1, 2],
		defaultVersion: 2,
		subtitle: subtitle(),
		description: 'List and call the tools of any MCP server, local or remote',
		defaults: { name: 'MCP Client (Toolkit)' },
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: nodeCredentials.map(onlyWithServer),
		properties: [
			...connectionFields.map(onlyWithServer),
			noModelHintField,
			...operationFields,
			optionsField,
			{
				displayName: 'URI Override',
				name: 'uriOverride',
				type: 'string',
				default: '',
				displayOptions: remote,
				description:
					"A URL to use in place of the credential's. Another host does not get the credential's headers or token.",
			},
			{
				displayName: 'Headers Override',
				name: 'headersOverride',
				type: 'string',
				default: '',
				placeholder: 'Name: value',
				displayOptions: remote,
				typeOptions: { rows: 2 },
				description: "One a line. They add to the credential's, or replace those of the same name.",
			},
		],
	};

	methods = editorMethods;

	/** A package has no other hook at n8n's start. */
	constructor() {
		void removeLeftFolders();
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const { executeStep } = await import('./executeStep');
		return [await executeStep(this)];
	}
}
