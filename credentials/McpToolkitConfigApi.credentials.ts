import type { ICredentialType, INodeProperties } from 'n8n-workflow';
import {
	commonFields,
	domainFields,
	icon,
	secretListFields,
	startTimeoutField,
	timeoutField,
} from './fields';

export class McpToolkitConfigApi implements ICredentialType {
	name = 'mcpToolkitConfigApi';

	displayName = 'MCP Toolkit Pasted Configuration API';

	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-mcp-toolkit';

	icon = icon;

	properties: INodeProperties[] = [
		{
			displayName:
				"An entry with a command runs a program on the n8n machine with n8n's own rights. Only paste servers that you trust.",
			name: 'rightsNotice',
			type: 'notice',
			default: '',
		},
		// Not masked: n8n restores masked JSON by position, so deleting one argument would shift the rest.
		{
			displayName: 'Configuration',
			name: 'config',
			type: 'string',
			typeOptions: { rows: 10 },
			required: true,
			default: '',
			placeholder: '{ "mcpServers": { … } }',
			hint: 'This text stays readable. Write ${NAME} in place of a secret, and put the secret in Variables.',
			description:
				"The block from a server's README or from a desktop client, with one server or several",
		},
		...secretListFields({
			displayName: 'Variables',
			name: 'variables',
			changesName: 'variableChanges',
			placeholder: 'API_KEY=…',
			description: 'The values for ${NAME} in the configuration. Paste NAME=value lines or JSON.',
		}),
		timeoutField('timeout'),
		startTimeoutField,
		...domainFields,
		...commonFields,
	];
}
