import type { INodeProperties } from 'n8n-workflow';
import { argumentFields } from '../../n8n/editor/argumentFields';
import { TOOL_INPUT } from '../../n8n/editor/argumentInput';
import { agentPicker, namePicker } from '../../n8n/editor/pickers';
import { outputFields } from '../results/outputField';
import { filesField } from '../toolCall/files';
import { pagingFields } from '../toolCall/pagingFields';
import { type Operation, filledByModel } from './operation';

const toolName: INodeProperties = {
	displayName: 'Tool Name',
	name: 'toolName',
	type: 'string',
	required: true,
	default: '',
	description: "Which of the server's tools to run",
};

const toolParameters: INodeProperties = {
	displayName: 'Tool Parameters',
	name: 'toolParameters',
	type: 'json',
	default: '{}',
	description: 'The values for the tool, as JSON: {"city": "Oslo", "nights": 2}',
};

const nameByModel = filledByModel(toolName, 'tool_name', 'The exact name of the tool');

const parametersByModel = filledByModel(
	toolParameters,
	'tool_parameters',
	'The arguments, as the text of a JSON object that matches the schema of the tool',
	'{}',
);

// Kept, so that a batch ends on the code that it began with if the package is updated meanwhile.
let inStep: typeof import('./executeToolInStep') | undefined;
let forAgent: typeof import('./executeToolForAgent') | undefined;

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
		...namePicker(toolName, 'findTools'),
		...agentPicker(toolName, 'findTools', nameByModel),
		...argumentFields(TOOL_INPUT, toolParameters, parametersByModel),
		filesField,
		...pagingFields,
		...outputFields,
	],
	async inStep(request) {
		inStep ??= await import('./executeToolInStep');
		return await inStep.executeToolInStep(request);
	},
	async forAgent(request) {
		forAgent ??= await import('./executeToolForAgent');
		return await forAgent.executeToolForAgent(request);
	},
};
