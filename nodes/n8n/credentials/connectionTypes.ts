// The choices of a node's Connection Type, each with its credential.
import type { INodeCredentialDescription, INodeProperties } from 'n8n-workflow';

export const CONNECTION_TYPES = [
	{
		value: 'config',
		name: 'Pasted Configuration',
		credential: 'mcpToolkitConfigApi',
		description: "The easiest start: paste the block of settings from the server's README",
	},
	{
		value: 'cmd',
		name: 'Command Line',
		credential: 'mcpToolkitStdioApi',
		description: 'Start the server on the n8n machine, with a command such as npx or uvx',
	},
	{
		value: 'http',
		name: 'HTTP Streamable',
		credential: 'mcpToolkitHttpApi',
		description: 'Reach a server by its URL, with or without a token',
	},
	{
		value: 'sse',
		name: 'Server-Sent Events',
		credential: 'mcpToolkitSseApi',
		description: 'Reach an older server, whose URL often ends in /sse',
	},
	{
		value: 'oauth',
		name: 'OAuth2',
		credential: 'mcpToolkitOAuth2Api',
		description: 'Reach a server by its URL, and sign in with your account',
	},
] as const;

export type ConnectionType = (typeof CONNECTION_TYPES)[number];

/**
 * Where `show` names a credential for every value, the editor hides Connection Type and offers only
 * "Connect to Command Line". So one credential is hidden for the other values instead.
 */
function shownFor(value: ConnectionType['value']): INodeCredentialDescription['displayOptions'] {
	if (value !== 'oauth') return { show: { connectionType: [value] } };
	const others = CONNECTION_TYPES.map((type) => type.value).filter((other) => other !== value);
	return { hide: { connectionType: others } };
}

export const nodeCredentials: INodeCredentialDescription[] = CONNECTION_TYPES.map((type) => ({
	name: type.credential,
	required: true,
	testedBy: 'testConnection',
	displayOptions: shownFor(type.value),
}));

/** The second entry marks where the editor puts the credential: after the choice that decides its type. */
export const connectionFields: INodeProperties[] = [
	{
		displayName: 'Connection Type',
		name: 'connectionType',
		type: 'options',
		noDataExpression: true,
		options: CONNECTION_TYPES.map(({ name, value, description }) => ({ name, value, description })),
		default: 'cmd',
		hint: 'Have settings from a README? Choose Pasted Configuration.',
	},
	{ displayName: 'Credential', name: 'credentials', type: 'credentials', default: '' },
];
