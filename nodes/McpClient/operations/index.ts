import { type IDisplayOptions, type INodeProperties, NodeOperationError } from 'n8n-workflow';
import { shownWhen } from '../../n8n/editor/pickers';
import { executeTool } from './executeTool';
import { getAgentFiles } from './getAgentFiles';
import { listPrompts, listResourceTemplates, listResources, listTools } from './lists';
import type { ItemRequest, Operation } from './operation';
import { getPrompt, readResource } from './reads';
import { endSession, inspectServer } from './server';

const operations: Operation[] = [
	endSession,
	executeTool,
	getAgentFiles,
	getPrompt,
	inspectServer,
	listPrompts,
	listResourceTemplates,
	listResources,
	listTools,
	readResource,
];

export function chosenOperation(context: ItemRequest['context']): Operation {
	const chosen = context.getNodeParameter('operation', 0, '');
	const operation = operations.find(({ option }) => option.value === chosen);
	if (operation) return operation;
	throw new NodeOperationError(context.getNode(), 'Choose an Operation from the list in the node.');
}

/** Hides a credential or a field under Get Agent Files, which uses no server. */
export function onlyWithServer<T extends { displayOptions?: Pick<IDisplayOptions, 'hide'> }>(
	shown: T,
): T {
	const hide = { ...shown.displayOptions?.hide, operation: [getAgentFiles.option.value] };
	return { ...shown, displayOptions: { ...shown.displayOptions, hide } };
}

function toolDescriptionField({ toolDescription }: Operation): INodeProperties {
	return {
		displayName: 'Description',
		name: 'toolDescription',
		type: 'string',
		typeOptions: { rows: 5 },
		default: toolDescription,
		displayOptions: { show: { '@tool': [true] } },
		description:
			"What the model is told about this tool. Add what the server is for. In a node that is fixed to one tool, the standard text gives way to the server's own description.",
	};
}

export const operationFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		options: operations.map(({ option }) => option),
		default: 'listTools',
	},
	...operations.flatMap((operation) =>
		[toolDescriptionField(operation), ...operation.fields].map((field) =>
			shownWhen({ operation: [operation.option.value] }, field),
		),
	),
];

/** The line under the node on the canvas: the operation's label, and a name that is no expression. */
export function subtitle(): string {
	const labels = Object.fromEntries(operations.map(({ option }) => [option.value, option.name]));
	const pickers = { executeTool: 'toolName', getPrompt: 'promptName', readResource: 'resourceUri' };
	const label = `(${JSON.stringify(labels)})[$parameter.operation]`;
	const name = `$rawParameter[(${JSON.stringify(pickers)})[$parameter.operation] ?? 'none']`;
	return `={{ [${label}, ${name}].filter((part) => part && !String(part).startsWith('=')).join(': ') }}`;
}
