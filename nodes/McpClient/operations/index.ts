import { type IExecuteFunctions, type INodeProperties, NodeOperationError } from 'n8n-workflow';
import { endSession } from './endSession';
import { executeTool } from './executeTool';
import { getPrompt } from './getPrompt';
import { inspectServer } from './inspectServer';
import { listPrompts } from './listPrompts';
import { listResourceTemplates } from './listResourceTemplates';
import { listResources } from './listResources';
import { listTools } from './listTools';
import type { Operation } from './operation';
import { readResource } from './readResource';

const operations: Operation[] = [
	endSession,
	executeTool,
	getPrompt,
	inspectServer,
	listPrompts,
	listResourceTemplates,
	listResources,
	listTools,
	readResource,
];

export function chosenOperation(context: IExecuteFunctions): Operation {
	const chosen = context.getNodeParameter('operation', 0, '');
	const operation = operations.find(({ option }) => option.value === chosen);
	if (operation) return operation;
	throw new NodeOperationError(context.getNode(), 'Choose an Operation from the list in the node.');
}

/** n8n would add this field itself, with one default for all operations. */
function toolDescriptionField({ toolDescription }: Operation): INodeProperties {
	return {
		displayName: 'Description',
		name: 'toolDescription',
		type: 'string',
		typeOptions: { rows: 5 },
		default: toolDescription,
		displayOptions: { show: { '@tool': [true] } },
		description: 'What the model is told about this tool. Say here what the server is for.',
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
