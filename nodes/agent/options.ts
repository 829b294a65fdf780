// The options that the nodes have as an agent's tools.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { resultLimitOption } from '../n8n/callOptions';
import { withVersionDefaults } from '../n8n/versionDefaults';

const instructionsOption: INodeProperties = {
	displayName: "Give the Server's Instructions",
	name: 'serverInstructions',
	type: 'boolean',
	default: true,
	description:
		'Whether the model gets what the server says about how to use its tools. Inspect Server shows that text.',
};

const sendFilesAsOption: INodeProperties = {
	displayName: 'Send Files As',
	name: 'sendFilesAs',
	type: 'options',
	options: [
		{ name: 'Base64', value: 'base64', description: 'What most servers take' },
		{ name: 'Data URI', value: 'dataUri', description: 'Base64 with the file type in front' },
		{
			name: 'Path',
			value: 'path',
			description: 'A temporary file, for a server that n8n starts itself',
		},
	],
	default: 'base64',
	description:
		"How a tool gets a file that the model passes to it: one of the agent's input, or one that another tool returned",
};

const readLongResultsOption: INodeProperties = {
	displayName: 'Let the Model Read Long Results',
	name: 'readLongResults',
	type: 'boolean',
	default: true,
	description:
		'Whether results get names, by which the model passes them on, runs scripts on them and reads past Max Result Size. Otherwise the rest is lost.',
};

const scriptCallsOption: INodeProperties = {
	displayName: 'Let Scripts Call Tools',
	name: 'scriptCalls',
	type: 'boolean',
	default: false,
	description:
		"Whether a script that the model writes may call this node's tools, such as once for each row. Every limit applies to those calls. It has no effect behind human review.",
};

function inTool(option: INodeProperties, show: IDisplayOptions['show'] = {}): INodeProperties {
	return { ...option, displayOptions: { show: { '@tool': [true], ...show } } };
}

export const toolNodeOptions: INodeProperties[] = [
	...withVersionDefaults(inTool(instructionsOption, { '/operation': ['listTools'] })),
	inTool(resultLimitOption),
	inTool(sendFilesAsOption, { '/operation': ['executeTool'] }),
];

export const toolkitOptions: INodeProperties[] = [
	...withVersionDefaults(instructionsOption),
	resultLimitOption,
	...withVersionDefaults(readLongResultsOption),
	scriptCallsOption,
	sendFilesAsOption,
];
