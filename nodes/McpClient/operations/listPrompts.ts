import { outputFields } from '../results/outputField';
import type { Operation } from './operation';
import { listForAgent, listInStep, serverField } from './servers';

export const listPrompts: Operation = {
	option: {
		name: 'List Prompts',
		value: 'listPrompts',
		action: 'List prompts',
		description: "List the server's ready-made texts for a model",
	},
	toolDescription: 'Lists the prompts of an MCP server, each with its name and arguments.',
	fields: [serverField, ...outputFields],
	inStep: async (request) => await listInStep(request, 'prompts'),
	forAgent: async (request) => await listForAgent(request, 'prompts'),
};
