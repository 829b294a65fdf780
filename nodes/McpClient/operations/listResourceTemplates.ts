import { outputFields } from '../results/outputField';
import type { Operation } from './operation';
import { listForAgent, listInStep, serverField } from './servers';

export const listResourceTemplates: Operation = {
	option: {
		name: 'List Resource Templates',
		value: 'listResourceTemplates',
		action: 'List resource templates',
		description: "List the patterns for the addresses of the server's files and data",
	},
	toolDescription:
		'Lists the URI templates of an MCP server. Fill one in to get a URI that can be read.',
	fields: [serverField, ...outputFields],
	inStep: async (request) => await listInStep(request, 'resourceTemplates'),
	forAgent: async (request) => await listForAgent(request, 'resourceTemplates'),
};
