import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { ENVIRONMENT } from '../nodes/settings';
import { icon, programFields, programTimeFields, textField } from './fields';
import { watchedSettings } from './readableKeys';
import { secretListFields } from './secretFields';

export class McpToolkitStdioApi implements ICredentialType {
	name = 'mcpToolkitStdioApi';

	displayName = 'MCP Toolkit Command Line API';

	documentationUrl = 'https://modelcontextprotocol.io';

	icon = icon;

	properties: INodeProperties[] = programFields(
		'This runs a program on the n8n machine, within what Access allows. Only enter a server that you trust.',
		[
			...watchedSettings(
				'Write ${API_KEY} in its place, and enter it under Environment Variables with the name API_KEY.',
				textField('Command', 'command', {
					required: true,
					placeholder: 'e.g. npx',
					hint: 'The program that starts the server. For a whole block of settings from a README, choose Pasted Configuration in the node instead.',
					description:
						'A program, or a whole command line. ~, | and $NAME have no special meaning here.',
				}),
				textField('Arguments', 'args', {
					typeOptions: { rows: 2 },
					placeholder: 'e.g. -y @modelcontextprotocol/server-memory',
					hint: 'What follows the command. Stays readable: for a key, write ${API_KEY} and add a variable of that name below.',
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
