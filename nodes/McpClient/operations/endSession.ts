import { endSession as endKey } from '../../mcp';
import { Fault, type JsonObject } from '../../util';
import type { ItemRequest, Operation } from './operation';

function end({ client }: ItemRequest): JsonObject {
	if (client.servers.some(({ sessionKey }) => sessionKey === undefined)) {
		throw new Fault(
			'invalid-settings',
			'End Session needs to know which session. Under Options, add Session Key, with the same value as in the nodes that use the server.',
		);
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
	fields: [
		{
			displayName:
				'Under Options, add Session Key, with the same value as in the nodes that use the server.',
			name: 'endSessionNotice',
			type: 'notice',
			default: '',
		},
	],
	inStep: async (request) => [{ json: end(request) }],
	forAgent: async (request) => end(request),
};
