import type { Icon, INodeProperties } from 'n8n-workflow';
import { DEFAULT_TIME, REVISIONS } from '../nodes/mcp';

export const icon: Icon = {
	light: 'file:../icons/mcpClient.svg',
	dark: 'file:../icons/mcpClient.dark.svg',
};

interface SecretList {
	displayName: string;
	name: string;
	changesName: string;
	placeholder: string;
	description: string;
}

/**
 * n8n masks free text only as a whole, and masks entry by entry only valid JSON. So a list of
 * secrets has one field that takes any pasted form, and one in which single entries can be edited.
 */
export function secretListFields({ changesName, ...list }: SecretList): INodeProperties[] {
	return [
		{
			...list,
			type: 'string',
			typeOptions: { password: true },
			default: '',
			hint: 'Hidden once saved; typing here then replaces the whole list',
		},
		{
			displayName: `Add or Change ${list.displayName}`,
			name: changesName,
			type: 'json',
			typeOptions: { redactJsonLeaves: true, rows: 2 },
			default: '{}',
			hint: 'Leave as it is at first. To change one entry later and keep the rest: {"NAME": "value"}. If you change a name, type its value again.',
			description: `Entries here win over those in ${list.displayName}. Once saved, each value shows as *** and can be edited on its own.`,
		},
	];
}

export const headerFields = secretListFields({
	displayName: 'Headers',
	name: 'headers',
	changesName: 'headerChanges',
	placeholder: 'Authorization: Bearer …',
	description: 'Sent with every request. Paste "Name: value" lines, "Name=value" lines or JSON.',
});

function timeField(
	displayName: string,
	name: string,
	ms: number,
	description: string,
): INodeProperties {
	return {
		displayName: `${displayName} (Milliseconds)`,
		name,
		type: 'number',
		typeOptions: { minValue: 1 },
		default: ms,
		description,
	};
}

export function timeoutField(name: string): INodeProperties {
	return timeField(
		'Timeout',
		name,
		DEFAULT_TIME.request,
		'How long to wait for a reply. Each progress report from the server starts the wait again.',
	);
}

export const startTimeoutField = timeField(
	'Start Timeout',
	'startTimeout',
	DEFAULT_TIME.start,
	'How long a program may take to start. The first run of npx or uvx downloads it.',
);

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
	},
	{
		displayName: 'Allowed Domains',
		name: 'allowedDomains',
		type: 'string',
		default: '',
		placeholder: 'example.com, *.example.org',
		displayOptions: { show: { allowedHttpRequestDomains: ['domains'] } },
	},
];

export const commonFields: INodeProperties[] = [
	{
		displayName: 'Most servers need none of the settings below.',
		name: 'optionalNotice',
		type: 'notice',
		default: '',
	},
	{
		displayName: 'Allowed Tools',
		name: 'allowedTools',
		type: 'string',
		typeOptions: { rows: 2 },
		default: '',
		placeholder: 'read_*, search',
		description:
			'Only these tools can be listed or run, in any workflow. Names or patterns with *, by comma or line. Empty allows all.',
	},
	{
		displayName: 'Blocked Tools',
		name: 'blockedTools',
		type: 'string',
		typeOptions: { rows: 2 },
		default: '',
		placeholder: 'delete_*',
		description: 'These tools are never listed or run, even if they are also allowed',
	},
	{
		displayName: 'Pinned Tools',
		name: 'pinnedTools',
		type: 'string',
		default: '',
		description:
			'Paste pinnedTools from the Inspect Server operation. A tool that is new or has changed since then is withheld.',
	},
	{
		displayName: 'Reuse Connection',
		name: 'reuse',
		type: 'options',
		options: [
			{
				name: 'Within One Execution',
				value: 'execution',
				description: 'Each execution gets a server or session of its own',
			},
			{
				name: 'Across Executions (Shared State)',
				value: 'shared',
				description:
					"Faster, but the server's state, such as an open browser, is shared between runs",
			},
		],
		default: 'execution',
	},
	timeField(
		'Idle Timeout',
		'idleTimeout',
		DEFAULT_TIME.idle,
		'How long an unused connection stays open when it is shared, or while its execution is waiting',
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
			'Leave on Automatic unless a server misbehaves when asked which revision it speaks',
	},
];
