import type { INodeProperties } from 'n8n-workflow';
import { TOOL_INPUT, argumentFields } from '../../shared/editor/argumentInput';
import { withList } from '../../shared/editor/pickers';
import { outputFields } from '../results/outputField';
import { filesField } from '../toolCall/files';
import { pagingFields } from '../toolCall/pagingFields';
import { executeToolForAgent } from './executeToolForAgent';
import { executeToolInStep } from './executeToolInStep';
import { type Operation, filledByModel } from './operation';

const toolName: INodeProperties = {
	displayName: 'Tool Name',
	name: 'toolName',
	type: 'string',
	required: true,
	default: '',
	description: 'The name of the tool, as List Tools gives it',
};

const toolParameters: INodeProperties = {
	displayName: 'Tool Parameters',
	name: 'toolParameters',
	type: 'json',
	default: '{}',
	description: "The tool's arguments, as a JSON object that matches its schema",
};

export const executeTool: Operation = {
	option: {
		name: 'Execute Tool',
		value: 'executeTool',
		action: 'Execute a tool',
		description: "Call one of the server's tools",
	},
	toolDescription:
		'Runs one tool of an MCP server. First call the List Tools tool to get the tool names and their argument schemas; then give the exact name here, with arguments that match the schema.',
	fields: [
		withList(toolName, 'findTools', 'By Name'),
		filledByModel(toolName, 'tool_name', 'The exact name of the tool, as List Tools gives it'),
		...argumentFields(TOOL_INPUT, toolParameters),
		filledByModel(
			toolParameters,
			'tool_parameters',
			'The arguments, as the text of a JSON object that matches the schema of the tool',
			'{}',
		),
		filesField,
		...pagingFields,
		...outputFields,
	],
	inStep: executeToolInStep,
	forAgent: executeToolForAgent,
};
