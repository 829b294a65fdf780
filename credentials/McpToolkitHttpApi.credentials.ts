import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { icon, timeoutField } from './fields';
import { remoteFields } from './secretFields';

export class McpToolkitHttpApi implements ICredentialType {
	name = 'mcpToolkitHttpApi';

	displayName = 'HTTP Streamable Server (MCP Toolkit) API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = remoteFields(
		'httpStreamUrl',
		'e.g. https://example.com/mcp',
		timeoutField('httpTimeout'),
	);
}
