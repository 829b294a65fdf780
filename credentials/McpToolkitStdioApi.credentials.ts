import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { ENVIRONMENT } from '../nodes/settings';
import { icon, programFields, programTimeFields, textField } from './fields';
import { watchedSettings } from './readableKeys';
import { secretListFields } from './secretFields';

export class McpToolkitStdioApi implements ICredentialType {
	name = 'mcpToolkitStdioApi';

	displayName = 'Command Line Server (MCP Toolkit) API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = programFields(
		[
			...watchedSettings(
				'Write ${API_KEY} in its place, and enter it under Environment Variables with the name API_KEY.',
				textField('Command', 'command', {
					required: true,
					placeholder: 'e.g. npx',
					hint: 'Runs on the n8n machine, so only enter a server that you trust',
					description:
						'A program, or a whole command line. ~, | and $NAME have no special meaning here. For a block of settings from a README, choose Pasted Configuration in the node instead.',
				}),
				textField('Arguments', 'args', {
					typeOptions: { rows: 2 },
					placeholder: 'e.g. -y @modelcontextprotocol/server-memory',
					hint: 'Stays readable: for a key, write ${API_KEY} and add a variable of that name below.',
					description:
						'As on a command line, as a JSON list, or one per line. Put quotes around an argument that has spaces.',
				}),
			),
			...secretListFields(
				ENVIRONMENT,
				'The keys and settings that a README lists under "env". Choose how many you need.',
			),
		],
		[
			textField('Working Folder', 'cwd', {
				description: "The folder in which the program starts. Empty uses n8n's own.",
			}),
			...programTimeFields,
		],
	);
}
