import type { INodeProperties } from 'n8n-workflow';
import { pagingFields } from '../../data/pagingFields';
import { argumentFields, toolParametersField } from '../../n8n/editor/argumentFields';
import { TOOL_INPUT } from '../../n8n/editor/argumentInput';
import {
	agentPicker,
	namePicker,
	toolNameField,
	toolParameterPicker,
} from '../../n8n/editor/pickers';
import { type Operation, filledByModel, outputFields } from './operation';

const filesField: INodeProperties = {
	displayName: 'Files to Send',
	name: 'files',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Add File',
	default: {},
	displayOptions: { show: { '@tool': [false] } },
	options: [
		{
			displayName: 'File',
			name: 'values',
			values: [
				toolParameterPicker({
					displayName: 'Tool Parameter',
					name: 'name',
					type: 'string',
					default: '',
					description: "The name of the tool's parameter that takes the file",
				}),
				{
					displayName: 'Input Binary Field',
					name: 'binaryProperty',
					type: 'string',
					default: 'data',
					description: 'The name of the file in the input item, as its Binary tab shows it',
				},
				{
					displayName: 'Send As',
					name: 'as',
					type: 'options',
					options: [
						{ name: 'Base64', value: 'base64', description: 'What most tools take' },
						{ name: 'Data URI', value: 'dataUri', description: 'Base64, with its type in front' },
						{
							name: 'File Path',
							value: 'path',
							description:
								'A temporary copy, which comes back if the tool changes it. For a server that n8n starts itself.',
						},
						{ name: 'Text', value: 'text', description: 'The content of a text file' },
					],
					default: 'base64',
				},
			],
		},
	],
};

const nameByModel = filledByModel(toolNameField, 'tool_name', 'The exact name of the tool');

const parametersByModel = filledByModel(
	toolParametersField,
	'tool_parameters',
	'The arguments, as the text of a JSON object that matches the schema of the tool',
	'{}',
);

export const executeTool: Operation = {
	option: {
		name: 'Execute Tool',
		value: 'executeTool',
		action: 'Execute a tool',
		description: "Call one of the server's tools",
	},
	toolDescription:
		'Runs one tool of an MCP server, by its exact name and with arguments that match its schema.',
	fields: [
		...namePicker(toolNameField, 'findTools'),
		...agentPicker(toolNameField, 'findTools', nameByModel),
		...argumentFields(TOOL_INPUT, toolParametersField, parametersByModel),
		filesField,
		...pagingFields,
		...outputFields,
	],
};
