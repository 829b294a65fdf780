import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { commonFields, domainFields, headerFields, icon, timeoutField } from './fields';

export class McpToolkitSseApi implements ICredentialType {
	name = 'mcpToolkitSseApi';

	displayName = 'MCP Toolkit Server-Sent Events API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = [
		{
			displayName: 'URL',
			name: 'sseUrl',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'https://example.com/sse',
			description: 'In Docker, localhost is the n8n container itself',
		},
		...headerFields,
		timeoutField('sseTimeout'),
		{
			displayName: 'Messages URL',
			name: 'messagesPostEndpoint',
			type: 'string',
			default: '',
			description:
				'Where to send messages, if the path that the server announces is wrong, as it can be behind a proxy. Usually empty.',
		},
		...domainFields,
		...commonFields,
	];
}
