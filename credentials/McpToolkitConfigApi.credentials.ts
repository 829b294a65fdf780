import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { VARIABLES } from '../nodes/settings';
import { domainFields, icon, programFields, programTimeFields, textField } from './fields';
import { watchedSettings } from './readableKeys';
import { secretListFields } from './secretFields';

export class McpToolkitConfigApi implements ICredentialType {
	name = 'mcpToolkitConfigApi';

	displayName = 'Pasted Server (MCP Toolkit) API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = programFields(
		[
			// Not masked: n8n restores masked JSON by position, so deleting one argument would shift the rest.
			...watchedSettings(
				'Write ${API_KEY} in its place, and enter it under Variables with the name API_KEY.',
				textField('Configuration', 'config', {
					typeOptions: { rows: 6 },
					required: true,
					placeholder: '{ "mcpServers": { … } }',
					hint: "Paste the block from the server's README as it is. It can run a program on the n8n machine, so only paste a server that you trust. It stays readable, so enter a key as a variable below.",
					description:
						'The settings for Claude, Cursor, VS Code or Codex, or a "claude mcp add" line, with one server or several',
				}),
			),
			...secretListFields(
				VARIABLES,
				'Choose how many keys you need. One named API_KEY sets API_KEY in Configuration, or fills in ${API_KEY} or &lt;YOUR_API_KEY&gt;.',
			),
		],
		[...programTimeFields, ...domainFields],
	);
}
