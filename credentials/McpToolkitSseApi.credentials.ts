import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { icon, textField, timeoutField } from './fields';
import { watched } from './readableKeys';
import { remoteFields } from './secretFields';

export class McpToolkitSseApi implements ICredentialType {
	name = 'mcpToolkitSseApi';

	displayName = 'SSE Server (MCP Toolkit) API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = remoteFields(
		'sseUrl',
		'e.g. https://example.com/sse',
		timeoutField('sseTimeout'),
		...watched(
			textField('Messages URL', 'messagesPostEndpoint', {
				hint: 'Stays readable. Leave empty unless an error message asks for it.',
				description:
					'Where to send messages, if the address that the server gives for them is wrong, as it can be behind a proxy',
			}),
			'Write ${KEY} in its place, here and in URL, and enter it in Key in URL.',
		),
	);
}
