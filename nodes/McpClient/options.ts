// The node's Options, and the two fields that one of them shows.
import type { INodeProperties } from 'n8n-workflow';
import { toolNodeOptions } from '../agent/options';
import { answerOptions } from '../n8n/callOptions';
import { shownWhen } from '../n8n/editor/pickers';
import { sessionKeyOption } from '../n8n/sessionKey';
import { LIMITS, numberWithin } from '../util';

const DEFAULT_WAIT_SECONDS = 300;

const READS_AND_CALLS = ['executeTool', 'getPrompt', 'readResource'];
const LISTS = ['listPrompts', 'listResources', 'listResourceTemplates', 'listTools'];

const calling = { '@tool': [false], '/operation': ['executeTool'] };
const asking = { '@tool': [false], '/operation': [...READS_AND_CALLS, ...LISTS] };
const remote = { '/connectionType': ['http', 'sse', 'oauth'] };

export const optionsField: INodeProperties = {
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
	displayOptions: { hide: { operation: ['getAgentFiles'] } },
	options: [
		...answerOptions.map((option) => shownWhen({ '/operation': READS_AND_CALLS }, option)),
		{
			displayName: 'Concurrency',
			name: 'concurrency',
			type: 'number',
			typeOptions: { minValue: 1, maxValue: LIMITS.concurrency },
			default: 1,
			displayOptions: { show: calling },
			description: 'How many items to run at once. The output keeps their order.',
		},
		...toolNodeOptions,
		{
			displayName: 'Override URL or Headers',
			name: 'showOverrides',
			type: 'boolean',
			default: true,
			noDataExpression: true,
			displayOptions: { show: remote },
			description:
				'Whether to show two fields below, for another address or other headers than the credential has',
		},
		sessionKeyOption,
		{
			displayName: 'Download Linked Files',
			name: 'readLinks',
			type: 'boolean',
			default: false,
			displayOptions: { show: calling },
			description:
				'Whether to get the files that a result only links to. They are asked of the same server, and never fetched from the web.',
		},
		{
			displayName: 'Keep Rows If Paging Stops Early',
			name: 'keepPartialPages',
			type: 'boolean',
			default: false,
			displayOptions: { show: { ...calling, '/paging': ['cursor', 'page', 'offset'] } },
			description:
				'Whether to give the rows read so far, with a warning, at Max Pages or when the tool repeats or refuses a page. Otherwise the step fails.',
		},
		{
			displayName: 'Max Wait for Rate Limit (Seconds)',
			name: 'maxRateLimitWait',
			type: 'number',
			typeOptions: { minValue: 0, maxValue: LIMITS.rateLimitWaitMs / 1000 },
			default: DEFAULT_WAIT_SECONDS,
			displayOptions: {
				show: { ...asking, '/connectionType': ['http', 'sse', 'oauth', 'config'] },
			},
			description:
				'How long to wait in one stretch while the server answers "too many requests" (HTTP 429). 0 fails at once.',
		},
		{
			displayName: 'Retries',
			name: 'retries',
			type: 'number',
			typeOptions: { minValue: 0, maxValue: LIMITS.retries },
			default: 0,
			displayOptions: { show: asking },
			description:
				'How many more times to try an item that failed, with growing pauses. Other items are not repeated, nor is a call that may have run without an answer.',
		},
		{
			displayName: 'Split Field',
			name: 'splitField',
			type: 'string',
			default: '',
			placeholder: 'e.g. data.rows',
			displayOptions: {
				show: {
					'@tool': [false],
					'/operation': ['executeTool', 'readResource'],
					'/output': ['data'],
				},
			},
			description:
				'Gives one item for each entry of a list inside the result. Enter the name of that list, with dots between the levels.',
		},
	],
};

export function longestWaitMs(seconds: unknown): number {
	return 1000 * numberWithin(seconds, DEFAULT_WAIT_SECONDS, 0, LIMITS.rateLimitWaitMs / 1000);
}

const overrides: INodeProperties[] = [
	{
		displayName: 'URI Override',
		name: 'uriOverride',
		type: 'string',
		default: '',
		description:
			"A URL to use in place of the credential's. Another host does not get the credential's headers or token.",
	},
	{
		displayName: 'Headers Override',
		name: 'headersOverride',
		type: 'string',
		typeOptions: { rows: 2 },
		default: '',
		placeholder: 'Name: value',
		description: "One a line. They add to the credential's, or replace those of the same name.",
	},
];

/**
 * Few need the overrides, so each is shown only with the option, or where it holds a value. The order
 * of the conditions matters: n8n shows a field at the first one whose value is an expression.
 */
export const overrideFields = overrides.flatMap((field): INodeProperties[] => {
	const unasked = { ...remote, '/options.showOverrides': [{ _cnd: { not: true } }] };
	const filled = { [`/${field.name}`]: [{ _cnd: { exists: true as const } }] };
	return [
		shownWhen({ ...remote, '/options.showOverrides': [true] }, field),
		shownWhen({ ...unasked, ...filled }, field),
		// n8n drops a saved value unless some variant of its field is shown while it is still empty.
		{ ...field, type: 'hidden', displayOptions: { show: unasked, hide: filled } },
	];
});
