import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { commonFields, icon, timeoutField } from './fields';

export class McpToolkitOAuth2Api implements ICredentialType {
	name = 'mcpToolkitOAuth2Api';

	displayName = 'MCP Toolkit OAuth2 API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	extends = ['oAuth2Api'];

	properties: INodeProperties[] = [
		{
			displayName: 'Register Automatically',
			name: 'useDynamicClientRegistration',
			type: 'boolean',
			default: true,
			description:
				'Whether n8n registers itself with the server. Turn off to enter a client ID by hand.',
		},
		{
			displayName: 'Server URL',
			name: 'serverUrl',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'https://example.com/mcp',
		},
		{
			displayName: 'Resource URL',
			name: 'resourceUrl',
			type: 'string',
			default: '',
			description:
				'The resource that the token is asked for, if it is not the one the server announces',
		},
		timeoutField('timeout'),
		...commonFields,
	];
}
