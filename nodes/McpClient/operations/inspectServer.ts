import { inspectServers } from '../../mcp';
import { type Operation, detached } from './operation';

export const inspectServer: Operation = {
	option: {
		name: 'Inspect Server',
		value: 'inspectServer',
		action: 'Inspect a server',
		description: 'Report what a server offers and is given, before you trust it',
		displayOptions: { hide: { '@tool': [true] } },
	},
	toolDescription: 'Not available to an agent.',
	fields: [],
	// It shows withheld tools, so an agent does not get it.
	inStep: async ({ run, client }) => [{ json: detached(await inspectServers(run, client)) }],
};
