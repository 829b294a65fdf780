import type { ILoadOptionsFunctions, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { SERVER_SEPARATOR, type Tool, listTools } from '../mcp';
import { couldBecomeExpression, escapeHtml } from '../n8n/editor/inertText';
import { lookUp } from '../n8n/editor/lookUp';
import { Fault, shorten } from '../util';

const SUMMARY_CHARACTERS = 200;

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
		description: 'Tools that the agent can neither find nor call through this node',
	},
];

export interface ToolChoice {
	/** Whether the names are the only tools, or those left out. */
	isSelection: boolean;
	names: string[];
}

export function readChoice(parameter: (name: string) => unknown): ToolChoice {
	const include = parameter('include') ?? 'all';
	if (include === 'all') return { isSelection: false, names: [] };
	const isSelection = include !== 'except';
	const value = parameter(isSelection ? 'includeTools' : 'excludeTools') ?? [];
	// An expression may give the names as text.
	const names = (Array.isArray(value) ? value : String(value).split(/[,\n]/))
		.map((name) => String(name).trim())
		.filter((name) => name !== '');
	if (isSelection && names.length === 0) {
		throw new Fault(
			'invalid-settings',
			'No tool is selected. Pick some under Selected Tools, or set Tools to Include to All.',
		);
	}
	return { isSelection, names };
}

/** A tool gains or loses its server's prefix as servers are added or removed, and stays excluded. */
function excludes(name: string, tool: Tool): boolean {
	return (
		name === tool.name ||
		tool.name.endsWith(SERVER_SEPARATOR + name) ||
		name.endsWith(SERVER_SEPARATOR + tool.name)
	);
}

export function chosenTools(tools: Tool[], { isSelection, names }: ToolChoice): Tool[] {
	if (names.length === 0) return tools;
	return tools.filter((tool) =>
		isSelection ? names.includes(tool.name) : !names.some((name) => excludes(name, tool)),
	);
}

/** Selected tools that the server no longer has, or that the credential withholds. */
export function missingTools(chosen: Tool[], { isSelection, names }: ToolChoice): string[] {
	if (!isSelection) return [];
	const present = new Set(chosen.map(({ name }) => name));
	return names.filter((name) => !present.has(name));
}

export async function getTools(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { tools } = await lookUp(this, async ({ scope, client }) => await listTools(scope, client));
	const inert = tools.filter(({ name }) => !couldBecomeExpression(name));
	const options = inert.map(({ name, description = '' }) => ({
		name,
		value: name,
		description: escapeHtml(shorten(description.trim(), SUMMARY_CHARACTERS)),
	}));
	return [...new Map(options.map((option) => [option.value, option])).values()];
}
