import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { VARIABLES } from '../nodes/settings';
import { domainFields, icon, programFields, programTimeFields, textField } from './fields';
import { watchedSettings } from './readableKeys';
import { secretListFields } from './secretFields';

export class McpToolkitConfigApi implements ICredentialType {
	name = 'mcpToolkitConfigApi';

	displayName = 'MCP Toolkit Pasted Configuration API';

	documentationUrl = 'https://modelcontextprotocol.io';

	icon = icon;

	properties: INodeProperties[] = programFields(
		'Settings with a command run a program on the n8n machine within what Access allows. Only paste servers that you trust.',
		[
			// Not masked: n8n restores masked JSON by position, so deleting one argument would shift the rest.
			...watchedSettings(
				'Write ${API_KEY} in its place, and enter it under Variables with the name API_KEY.',
				textField('Configuration', 'config', {
					typeOptions: { rows: 10 },
					required: true,
					placeholder: '{ "mcpServers": { … } }',
					hint: "Paste the block from the server's README as it is. It stays readable, so enter your keys under Variables below.",
					description:
						'The settings for Claude, Cursor, VS Code or Codex, or a "claude mcp add" line, with one server or several',
				}),
			),
			...secretListFields(
				VARIABLES,
				'Your keys, kept hidden. One named API_KEY sets API_KEY above, or fills in ${API_KEY} or &lt;YOUR_API_KEY&gt;.',
			),
		],
		[...programTimeFields, ...domainFields],
	);
}
