// The list of operations, and the two that concern the server as a whole.
import { type IDisplayOptions, type INodeProperties, NodeOperationError } from 'n8n-workflow';
import { inspectServers } from '../../mcp';
import { noticeField, shownWhen } from '../../n8n/editor/pickers';
import { Fault, type JsonObject } from '../../util';
import { executeTool } from './executeTool';
import { getAgentFiles } from './getAgentFiles';
import { listPrompts, listResourceTemplates, listResources, listTools } from './lists';
import { type ItemRequest, type Operation, detached } from './operation';
import { getPrompt, readResource } from './reads';

const ADD_KEY =
	'Under Options, add Session Key, with the same value as in the nodes that use the server.';

function end({ client, scope }: ItemRequest): JsonObject {
	if (client.servers.some(({ sessionKey }) => sessionKey === undefined)) {
		throw new Fault('invalid-settings', `End Session needs to know which session. ${ADD_KEY}`);
	}
	return { ended: scope.endSession(client) };
}

const endSession: Operation = {
	option: {
		name: 'End Session',
		value: 'endSession',
		action: 'End a session',
		description: 'End the server of a Session Key now, with all that it remembers',
	},
	toolDescription:
		'Ends the session with the MCP server. All that the server remembers of this conversation, such as a login, is lost.',
	fields: [noticeField('endSessionNotice', ADD_KEY)],
	inStep: async (request) => [{ json: end(request) }],
	forAgent: async (request) => end(request),
};

const inspectServer: Operation = {
	option: {
		name: 'Inspect Server',
		value: 'inspectServer',
		action: 'Inspect a server',
		description: 'Report what a server offers and is given, before you trust it',
		displayOptions: { hide: { '@tool': [true] } },
	},
	toolDescription: 'Not available to an agent.',
	fields: [
		// The Schema view cuts a long text without a way to see the rest.
		noticeField(
			'pinsNotice',
			"To copy pinnedTools whole for the credential's Pinned Tools: set the output to JSON, click pinnedTools, press the copy button at the top right, and choose Copy Selection.",
		),
	],
	// It shows withheld tools, so an agent does not get it.
	inStep: async ({ scope, client }) => [{ json: detached(await inspectServers(scope, client)) }],
};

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
