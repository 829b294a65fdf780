// What a local server may reach. The names and values are saved, so none may change.
import type { INodeProperties } from 'n8n-workflow';

const withFolders = { show: { access: ['folders'] } };

function folderList(displayName: string, name: string, hint: string): INodeProperties {
	return {
		displayName,
		name,
		type: 'string',
		typeOptions: { rows: 2 },
		default: '',
		placeholder: 'e.g. /data/documents',
		hint,
		displayOptions: withFolders,
	};
}

export const accessFields: INodeProperties[] = [
	{
		displayName: 'Access',
		name: 'access',
		type: 'options',
		options: [
			{
				name: "All but n8n's Own Data",
				value: 'protected',
				description:
					"Bars n8n's key, database and process, on Linux with Node.js 26. The credential's test says whether it does here.",
			},
			{
				name: 'Only These Folders',
				value: 'folders',
				description: 'For a server that you trust less. It starts only where this can be enforced.',
			},
			{
				name: 'Everything',
				value: 'all',
				description: 'The server can read every credential of this n8n',
			},
		],
		default: 'protected',
		description: 'What the program, and all that it starts, may reach on the n8n machine',
	},
	folderList(
		'Folders to Read',
		'readFolders',
		'One full path on each line. What the program needs in order to run is added.',
	),
	folderList('Folders to Change', 'writeFolders', 'The server may read, write and delete here'),
	{
		displayName: 'Allow Network',
		name: 'network',
		type: 'boolean',
		default: true,
		description:
			'Whether the server may make TCP connections. Leave it on until npx or uvx has downloaded the server.',
		displayOptions: withFolders,
	},
];
