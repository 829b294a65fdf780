import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import {
	commonFields,
	domainFields,
	icon,
	remoteFields,
	timeoutField,
	withLateExpressions,
} from './fields';

export class McpToolkitHttpApi implements ICredentialType {
	name = 'mcpToolkitHttpApi';

	displayName = 'MCP Toolkit HTTP Streamable API';

	documentationUrl = 'https://modelcontextprotocol.io';

	icon = icon;

	properties: INodeProperties[] = withLateExpressions([
		...remoteFields('httpStreamUrl', 'e.g. https://example.com/mcp'),
		...commonFields(timeoutField('httpTimeout'), ...domainFields),
	]);
}
