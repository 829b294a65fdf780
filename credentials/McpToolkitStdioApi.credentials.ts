import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import { commonFields, icon, secretListFields, startTimeoutField, timeoutField } from './fields';

export class McpToolkitStdioApi implements ICredentialType {
	name = 'mcpToolkitStdioApi';

	displayName = 'MCP Toolkit Command Line API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = [
		{
			displayName:
				"This runs a program on the n8n machine with n8n's own rights: it can read n8n's files and reach its network. Only enter a server that you trust.",
			name: 'rightsNotice',
			type: 'notice',
			default: '',
		},
		{
			displayName: 'Command',
			name: 'command',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'npx',
			description: 'The program to start, or a whole command line. No shell runs.',
		},
		{
			displayName: 'Arguments',
			name: 'args',
			type: 'string',
			typeOptions: { rows: 2 },
			default: '',
			placeholder: '-y @modelcontextprotocol/server-memory',
			description:
				'As on a command line, as a JSON list, or one per line. Put quotes around an argument that has spaces.',
		},
		...secretListFields({
			displayName: 'Environment Variables',
			name: 'environments',
			changesName: 'environmentChanges',
			placeholder: 'API_KEY=…',
			description: 'Given to the program. Paste NAME=value lines or JSON.',
		}),
		{
			displayName: 'Working Folder',
			name: 'cwd',
			type: 'string',
			default: '',
			description: "The folder in which the program starts. Empty uses n8n's own.",
		},
		timeoutField('timeout'),
		startTimeoutField,
		...commonFields,
	];
}
