import type { INodeProperties } from 'n8n-workflow';
import { Fault, callTool, objectsIn, readArguments } from '../../mcp';
import { fitResult } from '../../shared/model/fitResult';
import { TOOL_INPUT, argumentFields, givenArguments } from '../../shared/editor/argumentInput';
import { textParameter, withList } from '../../shared/editor/pickers';
import { type Operation, filledByModel } from './operation';
import { reportDeclined } from './servers';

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
	],
	async execute(request) {
		const name = textParameter(request, 'toolName');
		if (name === '') {
			throw new Fault(
				'invalid-arguments',
				'Tool Name is empty. Give the name of a tool, as List Tools shows it.',
			);
		}
		const args = readArguments(givenArguments(request, TOOL_INPUT));
		const { result, declined } = await callTool(request.run, request.client, {
			name,
			args,
			answers: request.answers,
		});
		const output = request.servesAgent ? fitResult(result, request.maxResultTokens) : result;
		return {
			json: { result: output, ...reportDeclined(declined) },
			blocks: objectsIn(result.content),
		};
	},
};
