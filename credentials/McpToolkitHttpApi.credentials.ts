import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { commonFields, domainFields, headerFields, icon, timeoutField } from './fields';

export class McpToolkitHttpApi implements ICredentialType {
	name = 'mcpToolkitHttpApi';

	displayName = 'MCP Toolkit HTTP Streamable API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = [
		{
			displayName: 'URL',
			name: 'httpStreamUrl',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'https://example.com/mcp',
			description: 'In Docker, localhost is the n8n container itself',
		},
		...headerFields,
		timeoutField('httpTimeout'),
		...domainFields,
		...commonFields,
	];
}
