// The operations on the server as a whole.
import { endSession as endKey, inspectServers } from '../../mcp';
import { noticeField } from '../../n8n/editor/pickers';
import { Fault, type JsonObject } from '../../util';
import { type ItemRequest, type Operation, detached } from './operation';

const ADD_KEY =
	'Under Options, add Session Key, with the same value as in the nodes that use the server.';

function end({ client }: ItemRequest): JsonObject {
	if (client.servers.some(({ sessionKey }) => sessionKey === undefined)) {
		throw new Fault('invalid-settings', `End Session needs to know which session. ${ADD_KEY}`);
	}
	return { ended: endKey(client) };
}

export const endSession: Operation = {
	option: {
		name: 'End Session',
		value: 'endSession',
		action: 'End a session',
		description: 'End the server of a Session Key now, with all that it remembers',
	},
	toolDescription:
		'Ends the session with the MCP server. All that the server remembers of this conversation, such as a login, is lost.',
	fields: [noticeField('endSessionNotice', ADD_KEY)],
	inStep: async (request) => [{ json: end(request) }],
	forAgent: async (request) => end(request),
};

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
		// The Schema view cuts a long text without a way to see the rest.
		noticeField(
			'pinsNotice',
			"To copy pinnedTools whole for the credential's Pinned Tools: set the output to JSON, click pinnedTools, press the copy button at the top right, and choose Copy Selection.",
		),
	],
	// It shows withheld tools, so an agent does not get it.
	inStep: async ({ scope, client }) => [{ json: detached(await inspectServers(scope, client)) }],
};
