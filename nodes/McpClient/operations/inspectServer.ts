import { Fault, inspectServers } from '../../mcp';
import type { Operation } from './operation';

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
	async execute({ run, client, servesAgent }) {
		if (servesAgent) {
			throw new Fault(
				'not-allowed',
				'Inspect Server shows withheld tools, so it is not available to an agent. Run it as a step of a workflow.',
			);
		}
		return { json: await inspectServers(run, client) };
	},
};
