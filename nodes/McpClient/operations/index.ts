import { type IDisplayOptions, type INodeProperties, NodeOperationError } from 'n8n-workflow';
import { endSession } from './endSession';
import { executeTool } from './executeTool';
import { getAgentFiles } from './getAgentFiles';
import { getPrompt } from './getPrompt';
import { inspectServer } from './inspectServer';
import { listPrompts } from './listPrompts';
import { listResourceTemplates } from './listResourceTemplates';
import { listResources } from './listResources';
import { listTools } from './listTools';
import type { ItemRequest, Operation } from './operation';
import { readResource } from './readResource';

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

/** A credential or a field that Get Agent Files does without. */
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
		[toolDescriptionField(operation), ...operation.fields].map((field) => ({
			...field,
			displayOptions: {
				...field.displayOptions,
				show: { ...field.displayOptions?.show, operation: [operation.option.value] },
			},
		})),
	),
];
