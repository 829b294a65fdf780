import type { ILoadOptionsFunctions, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { listTools, parameterPaths } from '../mcp';
import { couldBecomeExpression, escapeHtml } from '../n8n/editor/inertText';
import { lookUp } from '../n8n/editor/lookUp';
import { shorten } from '../util';

const SUMMARY_CHARACTERS = 200;
const LISTED_LEVELS = 3;

const fromServer = { loadOptionsMethod: 'getTools', loadOptionsDependsOn: ['connectionType'] };

export const choiceFields: INodeProperties[] = [
	{
		displayName: 'Tools to Include',
		name: 'include',
		type: 'options',
		noDataExpression: true,
		options: [
			{ name: 'All', value: 'all', description: 'Every tool that the credential allows' },
			{ name: 'Selected', value: 'selected', description: 'Only the tools that you pick' },
			{
				name: 'All Except',
				value: 'except',
				description: 'All but those that you pick, including tools that the server adds later',
			},
		],
		default: 'all',
	},
	{
		displayName: 'Selected Tools',
		name: 'includeTools',
		type: 'multiOptions',
		typeOptions: fromServer,
		default: [],
		displayOptions: { show: { include: ['selected'] } },
		description: 'The only tools that the agent can find and call through this node',
	},
	{
		displayName: 'Excluded Tools',
		name: 'excludeTools',
		type: 'multiOptions',
		typeOptions: fromServer,
		default: [],
		displayOptions: { show: { include: ['except'] } },
		description:
			'Tools that the agent can neither find nor call through this node. If the server drops or renames one, the agent stops until you pick again.',
	},
];

async function getTools(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { tools } = await lookUp(this, async ({ scope, client }) => await listTools(scope, client));
	const inert = tools.filter(({ name }) => !couldBecomeExpression(name));
	const options = inert.map(({ name, description = '' }) => ({
		name,
		value: name,
		description: escapeHtml(shorten(description.trim(), SUMMARY_CHARACTERS)),
	}));
	return [...new Map(options.map((option) => [option.value, option])).values()];
}

/* eslint-disable n8n-nodes-base/node-param-display-name-wrong-for-dynamic-options, n8n-nodes-base/node-param-description-wrong-for-dynamic-options -- Tools and parameters have no ID. */
export const fixedArgumentsField: INodeProperties = {
	displayName: 'Fixed Arguments',
	name: 'fixedArguments',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Add Fixed Argument',
	default: {},
	description:
		'Values that the workflow sets, such as whose orders to read. The model neither sees these parameters nor can change them.',
	options: [
		{
			displayName: 'Fixed Argument',
			name: 'values',
			values: [
				{
					displayName: 'Tool',
					name: 'tools',
					type: 'options',
					typeOptions: { ...fromServer, loadOptionsMethod: 'getToolsToFix' },
					default: '',
					description:
						'The tool whose parameter is fixed. An expression can give several names, or patterns with *.',
				},
				{
					displayName: 'Parameter',
					name: 'name',
					type: 'options',
					typeOptions: {
						loadOptionsMethod: 'getParametersToFix',
						loadOptionsDependsOn: ['connectionType', '&tools'],
					},
					default: '',
					description:
						'The parameter that the model must not choose. For a key inside a free-form object, switch to Expression and type its path: filter.customerId.',
				},
				{
					displayName: 'Value',
					name: 'value',
					type: 'string',
					default: '',
					placeholder: 'Type a value, or drag a field here',
					description: 'Sent with every call. If it turns out empty, the call is refused.',
				},
			],
		},
	],
};

export const toolNotesField: INodeProperties = {
	displayName: 'Tool Notes',
	name: 'toolNotes',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Add Tool Note',
	default: {},
	description: 'Your own words for a tool, and which fields of its results the model gets',
	options: [
		{
			displayName: 'Tool Note',
			name: 'values',
			values: [
				{
					displayName: 'Tool',
					name: 'tools',
					type: 'options',
					typeOptions: { ...fromServer, loadOptionsMethod: 'getToolsToNote' },
					default: '',
					description: 'An expression can give several names, or patterns with *',
				},
				{
					displayName: 'Note',
					name: 'note',
					type: 'string',
					typeOptions: { rows: 2 },
					default: '',
					placeholder: 'e.g. Amounts are in cents',
					description: "The model reads this after the tool's description",
				},
				{
					displayName: 'Fields to Keep',
					name: 'keepFields',
					type: 'string',
					default: '',
					placeholder: 'e.g. number, title, labels.name',
					description:
						'Nothing else of a result reaches the model or its scripts. Put a dot between a list or an object and a field in it. Empty keeps all.',
				},
			],
		},
	],
};

async function getToolsToNote(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return [{ name: 'Every Tool', value: '' }, ...(await getTools.call(this))];
}

async function getToolsToFix(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return [{ name: 'Every Tool That Has the Parameter', value: '' }, ...(await getTools.call(this))];
}

async function getParametersToFix(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const picked = this.getCurrentNodeParameter('&tools');
	const { tools } = await lookUp(this, async ({ scope, client }) => await listTools(scope, client));
	const named = tools.filter(({ name }) => name === picked);
	const paths = (named.length > 0 ? named : tools).flatMap(({ inputSchema }) =>
		parameterPaths(inputSchema, LISTED_LEVELS),
	);
	return [...new Set(paths)]
		.filter((path) => !couldBecomeExpression(path))
		.sort()
		.map((path) => ({ name: path, value: path }));
}

export const loadOptions = { getTools, getToolsToNote, getToolsToFix, getParametersToFix };
