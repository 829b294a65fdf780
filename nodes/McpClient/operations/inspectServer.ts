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
	fields: [
		{
			// The Schema view cuts a long text without a way to see the rest.
			displayName:
				"To copy pinnedTools whole for the credential's Pinned Tools: set the output to JSON, click pinnedTools, press the copy button at the top right, and choose Copy Selection.",
			name: 'pinsNotice',
			type: 'notice',
			default: '',
		},
	],
	// It shows withheld tools, so an agent does not get it.
	inStep: async ({ scope, client }) => [{ json: detached(await inspectServers(scope, client)) }],
};
