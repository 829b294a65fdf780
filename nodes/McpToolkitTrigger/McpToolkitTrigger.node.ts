import {
	type INodeExecutionData,
	type INodeProperties,
	type INodeType,
	type INodeTypeDescription,
	type IPollFunctions,
	type ITriggerFunctions,
	type ITriggerResponse,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { pagingFields } from '../data/pagingFields';
import { readAsField } from '../data/readAsField';
import { answerOptions } from '../n8n/callOptions';
import { connectionFields, nodeCredentials } from '../n8n/credentials/connectionTypes';
import { argumentFields, toolParametersField } from '../n8n/editor/argumentFields';
import { TOOL_INPUT } from '../n8n/editor/argumentInput';
import { editorMethods } from '../n8n/editor/methods';
import {
	namePicker,
	noModelHintField,
	noticeField,
	resourceUriField,
	serverField,
	toolNameField,
	withList,
} from '../n8n/editor/pickers';

const event: INodeProperties = {
	// With a field labelled "Event", n8n would list this node as a second "MCP Toolkit".
	displayName: 'Event Type',
	name: 'event',
	type: 'options',
	noDataExpression: true,
	options: [
		{
			name: 'New Items',
			value: 'newItems',
			description: 'Call a tool regularly, and start with the entries that it has not given before',
		},
		{
			name: 'Resource Changed',
			value: 'resourceChanged',
			description: "Start when the content of one of the server's files or documents changes",
		},
		{
			name: 'Tools Changed',
			value: 'toolsChanged',
			description: 'Start when the server adds, removes or alters a tool',
		},
	],
	default: 'newItems',
};

const toolName = {
	...toolNameField,
	description: 'The tool that lists the entries',
	hint: 'It is called at each of the Poll Times, so choose one that only reads',
};

const newItems: INodeProperties[] = [
	...namePicker(toolName, 'findTools'),
	...argumentFields(TOOL_INPUT, toolParametersField).map(withoutAutoMap),
	{
		displayName: 'Split Field',
		name: 'splitField',
		type: 'string',
		default: '',
		placeholder: 'e.g. data.rows',
		description: 'The list inside the result whose entries become items',
		hint: 'Where the list is in the result. Leave it empty if the result is the list.',
	},
	{
		displayName: 'ID Field',
		name: 'idField',
		type: 'string',
		default: '',
		// eslint-disable-next-line n8n-nodes-base/node-param-placeholder-miscased-id -- a field's name
		placeholder: 'e.g. id',
		description: 'The field that tells one entry from another',
		hint: 'Without one, an entry that was edited counts as new too',
	},
	readAsField,
	...pagingFields,
	noticeField(
		'pollingNotice',
		'Entries that exist when you first publish start nothing. Fetch Test Event shows one of them as a sample.',
	),
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		options: answerOptions,
	},
];

const resourceChanged = [
	{
		...serverField,
		description: 'Which server has the resource, if the pasted configuration holds several',
	},
	withList(
		{ ...resourceUriField, description: 'The resource to watch' },
		'findResources',
		'By URI',
	),
];

const listeningNotice = noticeField(
	'listeningNotice',
	'A server that announces its changes starts the workflow at once. Any other is checked at the Poll Times. Fetch Test Event shows what the server has now.',
);

/** A trigger has no input item to map. */
function withoutAutoMap(field: INodeProperties): INodeProperties {
	const mapper = field.typeOptions?.resourceMapper;
	if (!mapper) return field;
	const resourceMapper = { ...mapper, supportAutoMap: false };
	return { ...field, typeOptions: { ...field.typeOptions, resourceMapper } };
}

function shownFor(events: string[], fields: INodeProperties[]): INodeProperties[] {
	return fields.map(({ displayOptions, ...field }) => ({
		...field,
		displayOptions: { ...displayOptions, show: { event: events, ...displayOptions?.show } },
	}));
}

const SUBTITLE = `={{
	$parameter.event === "toolsChanged" ? "Tools Changed"
	: $parameter.event === "resourceChanged" ? "Resource Changed"
	: ["New Items", $parameter.toolName].filter((part) => part).join(": ")
}}`;

export class McpToolkitTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'MCP Toolkit Trigger',
		name: 'mcpToolkitTrigger',
		icon: {
			light: 'file:../../icons/mcpToolkit.svg',
			dark: 'file:../../icons/mcpToolkit.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		subtitle: SUBTITLE,
		description: 'Start a workflow when an MCP server has new items, or a resource or tool changes',
		defaults: { name: 'MCP Toolkit Trigger' },
		polling: true,
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: nodeCredentials,
		properties: [
			...connectionFields,
			noModelHintField,
			event,
			...shownFor(['newItems'], newItems),
			...shownFor(['resourceChanged'], resourceChanged),
			...shownFor(['resourceChanged', 'toolsChanged'], [listeningNotice]),
		],
	};

	methods = editorMethods;

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		const { activate } = await import('./lifecycle');
		return await activate(this);
	}

	async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
		const { poll } = await import('./lifecycle');
		const items = await poll(this);
		return items.length > 0 ? [items] : null;
	}
}
