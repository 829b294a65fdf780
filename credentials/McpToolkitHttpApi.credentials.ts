import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { icon, timeoutField } from './fields';
import { remoteFields } from './secretFields';

export class McpToolkitHttpApi implements ICredentialType {
	name = 'mcpToolkitHttpApi';

	displayName = 'MCP Toolkit HTTP Streamable API';

	documentationUrl = 'https://modelcontextprotocol.io';

	icon = icon;

	properties: INodeProperties[] = remoteFields(
		'httpStreamUrl',
		'e.g. https://example.com/mcp',
		timeoutField('httpTimeout'),
	);
}
