import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { commonFields, editorOnlyField, icon, textField, timeoutField } from './fields';
import { watched } from './readableKeys';

export class McpToolkitOAuth2Api implements ICredentialType {
	name = 'mcpToolkitOAuth2Api';

	displayName = 'Server with Sign-In (MCP Toolkit) OAuth2 API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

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
		editorOnlyField,
		...watched(
			textField('Server URL', 'serverUrl', {
				required: true,
				placeholder: 'e.g. https://example.com/mcp',
				// n8n's own error only lists the places that it tried, and a notice would come out of sight.
				hint: 'Often ends in /mcp. If Connect ends in "Failed to discover", no sign-in was found at Server URL: check it against the server\'s instructions. With a key or token, use HTTP Streamable instead.',
			}),
			'For an address with a key, choose HTTP Streamable in the node instead.',
		),
		textField('Client Secret', 'clientSecret', {
			typeOptions: { password: true },
			displayOptions: { show: { useDynamicClientRegistration: [false] } },
			description: 'Leave empty if the client has none',
		}),
		// Always shown: where the field is hidden, n8n asks for "openid" in its place.
		textField('Scope', 'scope', {
			hint: 'The rights to ask for. While Register Automatically is on, leave it as it is: n8n asks for all that the server offers.',
			description:
				'Separated by spaces. To ask for fewer or other scopes, connect once, reopen the credential, turn Register Automatically off, edit this and press Switch account.',
		}),
		// MCP requires PKCE of every client, also of one that has a secret.
		{ displayName: 'Use PKCE', name: 'usePkce', type: 'hidden', default: true },
		...commonFields([
			textField('Resource URL', 'resourceUrl', {
				description:
					'The resource that the token is asked for. Needed only if the server announces none or one on another host, or with the Client Credentials grant.',
			}),
			timeoutField('timeout'),
		]),
	];
}
