// The fields that several kinds of credential share. Their names and values are saved, so none may change.
import type { Icon, INodeProperties, NodeParameterValue } from 'n8n-workflow';
import { REVISIONS } from '../nodes/mcp';
import { DEFAULT_TIME } from '../nodes/util';

export const icon: Icon = {
	light: 'file:../icons/mcpClient.svg',
	dark: 'file:../icons/mcpClient.dark.svg',
};

/**
 * An expression such as $('Webhook') has no value outside a run. n8n then leaves such a field out
 * in place of failing, and nodes/n8n/credentials/unresolved.ts says what to do.
 */
export function withLateExpressions(fields: INodeProperties[]): INodeProperties[] {
	return fields.map((field) => ({
		...field,
		typeOptions: { ...field.typeOptions, ignoreCredentialExpressionResolveError: true },
	}));
}

export function textField(
	displayName: string,
	name: string,
	more: Partial<INodeProperties>,
): INodeProperties {
	return { displayName, name, type: 'string', default: '', ...more };
}

export function notice(name: string, displayName: string): INodeProperties {
	return { displayName, name, type: 'notice', default: '' };
}

/**
 * The editor gives this a value, and n8n's server never does. It keeps the notices' patterns from
 * running at each use, where n8n would fail the run if a busy machine took 250 ms over one.
 */
export const editorOnlyField: INodeProperties = {
	displayName: 'In the Editor',
	name: 'inEditor',
	type: 'collection',
	options: [],
	default: {},
	displayOptions: { show: { '@tool': [true] } },
};

/** All fields of a credential that may start a program. */
export function programFields(own: INodeProperties[], rare: INodeProperties[]): INodeProperties[] {
	return withLateExpressions([editorOnlyField, ...own, ...commonFields(rare, accessFields)]);
}

function timeField(label: string, name: string, ms: number, description: string): INodeProperties {
	return {
		displayName: `${label} (Milliseconds)`,
		name,
		type: 'number',
		typeOptions: { minValue: 1 },
		default: ms,
		description,
	};
}

export function timeoutField(name: string): INodeProperties {
	const description =
		'How long to wait for a reply. Each progress report from the server starts the wait again.';
	return timeField('Timeout', name, DEFAULT_TIME.request, description);
}

export const programTimeFields = [
	timeoutField('timeout'),
	timeField(
		'Start Timeout',
		'startTimeout',
		DEFAULT_TIME.start,
		'How long a program may take to start. The first run of npx or uvx downloads it. Also how long a call waits when n8n already runs as many programs as it may.',
	),
];

/** n8n adds fields of these names to its own HTTP credentials. */
export const domainFields: INodeProperties[] = [
	{
		displayName: 'Allowed HTTP Request Domains',
		name: 'allowedHttpRequestDomains',
		type: 'options',
		options: [
			{ name: 'All', value: 'all', description: 'A node may override the URL' },
			{
				name: 'Specific Domains',
				value: 'domains',
				description: 'Every request must go to a listed domain',
			},
			{ name: 'None', value: 'none', description: "Only the credential's own URL may be used" },
		],
		default: 'all',
		description: "Where a node's URI Override may send requests",
	},
	textField('Allowed Domains', 'allowedDomains', {
		placeholder: 'example.com, *.example.org',
		displayOptions: { show: { allowedHttpRequestDomains: ['domains'] } },
	}),
];

const withFolders = { show: { access: ['folders'] } };

function folderList(displayName: string, name: string, hint: string): INodeProperties {
	return textField(displayName, name, {
		typeOptions: { rows: 2 },
		placeholder: 'e.g. /data/documents',
		hint,
		displayOptions: withFolders,
	});
}

/** What a local server may reach. */
const accessFields: INodeProperties[] = [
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

export const policyFields: INodeProperties[] = [
	notice(
		'policyNotice',
		'You can limit what this credential may do, in every workflow and for every AI Agent. For example, read_*, list_* in Allowed Tools lets the filesystem server read files but not change them. The List Tools operation shows the names of the tools.',
	),
	textField('Allowed Tools', 'allowedTools', {
		typeOptions: { rows: 2 },
		placeholder: 'e.g. read_*, list_*',
		hint: 'Whole tool names with commas between them; * stands for any text. Empty allows all.',
		description: 'Only these tools can be listed or run',
	}),
	textField('Blocked Tools', 'blockedTools', {
		typeOptions: { rows: 2 },
		placeholder: 'e.g. write_file, *delete*',
		hint: 'Never listed or run, even if they are also allowed',
	}),
	{
		displayName: 'Argument Limits',
		name: 'argumentLimits',
		type: 'fixedCollection',
		typeOptions: { multipleValues: true },
		placeholder: 'Add Limit',
		default: {},
		description:
			'Rules for the values that tools may be given, such as a refund of at most 100. A call that breaks one is not sent.',
		options: [
			{
				displayName: 'Limit',
				name: 'values',
				values: [
					textField('Tools', 'tools', {
						placeholder: 'Every tool that has the parameter',
						description: 'Names or patterns with *, with commas between them',
					}),
					textField('Parameter', 'name', {
						placeholder: 'amount',
						description:
							'As List Tools shows it. For one inside another, write both with a dot: order.amount.',
					}),
					{
						displayName: 'Rule',
						name: 'rule',
						type: 'options',
						options: [
							{ name: 'Is One Of', value: 'oneOf', description: 'A list, such as: open, closed' },
							{ name: 'Is at Most', value: 'atMost', description: 'A number, such as 100' },
							{ name: 'Is at Least', value: 'atLeast', description: 'A number, such as 1' },
							{
								name: 'Matches Pattern',
								value: 'matches',
								description: 'A regular expression for the whole value, such as INV-[0-9]+',
							},
						],
						default: 'oneOf',
					},
					textField('Value', 'value', {
						description:
							'The allowed values with commas between them, the number, or the pattern. A call that leaves the parameter out is refused too.',
					}),
				],
			},
		],
	},
	{
		displayName: 'Max Calls per Execution',
		name: 'maxCalls',
		type: 'number',
		typeOptions: { minValue: 0, numberPrecision: 0 },
		default: 0,
		hint: '0 means no limit',
		description:
			'How many tool calls one run of a workflow may make with this credential, in all its nodes together. Further calls are refused.',
	},
	textField('Pinned Tools', 'pinnedTools', {
		hint: 'To hold back tools that the server adds or changes later, paste "pinnedTools" from the Inspect Server operation',
	}),
];

/** The limits, then the settings that few need, each with those of one kind of credential first. */
export function commonFields(
	rare: INodeProperties[],
	limits: INodeProperties[] = [],
): INodeProperties[] {
	const lead = notice('optionalNotice', 'Most servers need none of the settings below.');
	const fields = [...limits, ...policyFields, lead, ...rare, ...connectionFields];
	return [foldField, ...fields.flatMap(folded)];
}

const foldField: INodeProperties = {
	displayName: 'More Settings',
	name: 'moreSettings',
	type: 'options',
	noDataExpression: true,
	options: [
		{
			name: 'Hide Unused',
			value: 'used',
			description: 'A setting that you have changed still shows',
		},
		{ name: 'Show All', value: '=all' },
	],
	default: 'used',
	hint: 'Limits on what the server and its tools may do, timeouts and more',
};

/**
 * Shown under Show All, or while it is set. `show` has no "or", but passes at once at a value that
 * starts with "=". n8n drops a field that is not shown, so a hidden twin keeps its default there.
 */
function folded(field: INodeProperties): INodeProperties[] {
	if (field.displayOptions) return [field];
	const show = {
		[foldField.name]: [{ _cnd: { not: '=all' } }],
		// eslint-disable-next-line @typescript-eslint/consistent-type-assertions -- n8n compares lists too.
		[field.name]: [{ _cnd: { not: field.default as NodeParameterValue } }],
	};
	const shown = { ...field, displayOptions: { show } };
	// n8n's server sees no list when it decides what is shown, and so keeps it anyway.
	return field.type === 'fixedCollection' ? [shown] : [{ ...field, type: 'hidden' }, shown];
}

const connectionFields: INodeProperties[] = [
	{
		displayName: 'Reuse Connection',
		name: 'reuse',
		type: 'options',
		options: [
			{
				name: 'Within One Execution',
				value: 'execution',
				description: 'Each run of a workflow starts afresh, and shares nothing with other runs',
			},
			{
				name: 'Within One Execution, Started Ahead',
				value: 'ready',
				description:
					'Faster, and still a server of its own for each execution. A spare one is kept running, which takes memory.',
			},
			{
				name: 'Across Executions (Shared State)',
				value: 'shared',
				description:
					'Faster, but what the server remembers, such as an open browser, is shared between runs',
			},
		],
		default: 'execution',
	},
	timeField(
		'Idle Timeout',
		'idleTimeout',
		DEFAULT_TIME.idle,
		'How long an unused connection stays open when it is shared, has a Session Key or is started ahead',
	),
	timeField(
		'Timeout With Progress',
		'progressTimeout',
		DEFAULT_TIME.ceiling,
		'The longest that a call may take while the server keeps reporting progress',
	),
	{
		displayName: 'Protocol Revision',
		name: 'protocolVersion',
		type: 'options',
		options: [
			{ name: 'Automatic', value: 'auto' },
			...REVISIONS.map((value) => ({ name: value, value })),
		],
		default: 'auto',
		description:
			'The version of MCP to use. Leave on Automatic unless an error message asks for another.',
	},
];
