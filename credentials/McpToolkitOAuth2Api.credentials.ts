import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { icon, policyFields, rareFields, timeoutField } from './fields';

export class McpToolkitOAuth2Api implements ICredentialType {
	name = 'mcpToolkitOAuth2Api';

	displayName = 'MCP Toolkit OAuth2 API';

	documentationUrl = 'https://modelcontextprotocol.io';

	icon = icon;

	extends = ['oAuth2Api'];

	/** In an HTTP Request node, the token would call tools past Allowed, Blocked and Pinned Tools. */
	restrictToSupportedNodes = true as const;

	properties: INodeProperties[] = [
		{
			displayName: 'Register Automatically',
			name: 'useDynamicClientRegistration',
			type: 'boolean',
			default: true,
			description:
				'Whether n8n registers itself with the server. Turn off to enter a client ID by hand, or to choose the scopes.',
		},
		{
			displayName: 'Server URL',
			name: 'serverUrl',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'e.g. https://example.com/mcp',
			hint: "The server's address. It stays readable, so it should hold no key: you sign in instead.",
		},
		// n8n looks for the sign-in service by itself, and its error only lists the places that it tried.
		{
			displayName:
				'If Connect ends in "Failed to discover", no sign-in was found at Server URL. Check it against the server\'s instructions: it often ends in /mcp. A server that gives you a key or token needs the HTTP Streamable credential instead.',
			name: 'discoveryNotice',
			type: 'notice',
			default: '',
			displayOptions: { show: { useDynamicClientRegistration: [true] } },
		},
		{
			displayName: 'Client Secret',
			name: 'clientSecret',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			displayOptions: { show: { useDynamicClientRegistration: [false] } },
			description: 'Leave empty if the client has none',
		},
		// Always shown: where the field is hidden, n8n asks for "openid" in its place.
		{
			displayName: 'Scope',
			name: 'scope',
			type: 'string',
			default: '',
			hint: 'While Register Automatically is on, n8n replaces this with all scopes that the server announces',
			description:
				'Separated by spaces. To ask for fewer or other scopes, connect once, reopen the credential, turn Register Automatically off, edit this and press Switch account.',
		},
		// MCP requires PKCE of every client, also of one that has a secret.
		{ displayName: 'Use PKCE', name: 'usePkce', type: 'hidden', default: true },
		...policyFields,
		...rareFields(
			{
				displayName: 'Resource URL',
				name: 'resourceUrl',
				type: 'string',
				default: '',
				description:
					'The resource that the token is asked for. Needed only if the server announces none or one on another host, or with the Client Credentials grant.',
			},
			timeoutField('timeout'),
		),
	];
}
