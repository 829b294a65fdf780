import type { INodeProperties } from 'n8n-workflow';
import { listTools as listCatalogue, searchTools } from '../../mcp';
import { describeTool, toolListing } from '../../shared/model/toolListing';
import { inWorkflow, textParameter } from '../../shared/editor/pickers';
import { outputFields, wantsData } from '../results/outputField';
import { entryRows } from '../results/toRows';
import { type Operation, detached, filledByModel } from './operation';
import { reportUnreachable } from './servers';

const query: INodeProperties = {
	displayName: 'Query',
	name: 'query',
	type: 'string',
	default: '',
	description: 'Words to search the tools for, best match first. Empty lists all.',
};

export const listTools: Operation = {
	option: {
		name: 'List Tools',
		value: 'listTools',
		action: 'List tools',
		description: "List or search the server's tools, with their schemas",
	},
	toolDescription:
		"Lists the tools of an MCP server, with each tool's name, description and argument schema. Call this first; then run a tool with the Execute Tool tool, giving its exact name and arguments that match its schema.",
	fields: [
		inWorkflow(query),
		filledByModel(
			query,
			'query',
			'A tool name or a few words for the task. Leave empty to list all tools.',
			'',
		),
		...outputFields,
	],
	async inStep(request) {
		const { tools, unreachable } = await request.batch.send(
			request,
			async () => await listCatalogue(request.run, request.client),
		);
		const words = textParameter(request, 'query');
		const found = (words === '' ? tools : searchTools(tools, words)).map(describeTool);
		if (wantsData(request)) return entryRows(request, found, unreachable);
		return [{ json: detached({ tools: found, ...reportUnreachable(unreachable) }) }];
	},
	async forAgent(request) {
		const { tools, unreachable } = await listCatalogue(request.run, request.client);
		const listing = toolListing(tools, textParameter(request, 'query'), request.maxResultTokens);
		return { ...listing, ...reportUnreachable(unreachable) };
	},
};
