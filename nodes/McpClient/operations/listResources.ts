import { outputFields } from '../results/outputField';
import type { Operation } from './operation';
import { listForAgent, listInStep, serverField } from './servers';

export const listResources: Operation = {
	option: {
		name: 'List Resources',
		value: 'listResources',
		action: 'List resources',
		description: "List the server's files and other data",
	},
	toolDescription: 'Lists the resources of an MCP server, each with the URI to read it by.',
	fields: [serverField, ...outputFields],
	inStep: async (request) => await listInStep(request, 'resources'),
	forAgent: async (request) => await listForAgent(request, 'resources'),
};
