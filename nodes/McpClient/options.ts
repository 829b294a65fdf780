import type { INodeProperties } from 'n8n-workflow';
import { toolNodeOptions } from '../agent/options';
import { readAsField } from '../data/readAsField';
import { answerOptions } from '../n8n/callOptions';
import { shownWhen } from '../n8n/editor/pickers';
import { sessionKeyOption } from '../n8n/sessionKey';
import { LIMITS } from '../util';

export const DEFAULT_ITEMS_PER_CALL = 100;
export const DEFAULT_WAIT_SECONDS = 300;
export const MOST_WAIT_SECONDS = LIMITS.rateLimitWaitMs / 1000;

const READS_AND_CALLS = ['executeTool', 'getPrompt', 'readResource'];
const LISTS = ['listPrompts', 'listResources', 'listResourceTemplates', 'listTools'];
const GIVE_ROWS = ['executeTool', 'readResource'];

const calling = { '@tool': [false], '/operation': ['executeTool'] };
const asking = { '@tool': [false], '/operation': [...READS_AND_CALLS, ...LISTS] };
const givingRows = { show: { ...calling, '/operation': GIVE_ROWS, '/output': ['data'] } };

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
			displayName: 'File Field',
			name: 'fileField',
			type: 'string',
			default: '',
			placeholder: 'e.g. content',
			displayOptions: { show: calling },
			description:
				"The field of the result that holds a file, as base64 or as a local server's path. It becomes binary data.",
		},
		{
			displayName: 'Items Parameter',
			name: 'itemsParameter',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. documents',
			displayOptions: { show: calling },
			description:
				"Sends many input items in one call. Enter the name of the tool's parameter that takes a list, and leave it empty above.",
		},
		{
			displayName: 'Items per Call',
			name: 'itemsPerCall',
			type: 'number',
			typeOptions: { minValue: 1, maxValue: LIMITS.itemsPerCall },
			default: DEFAULT_ITEMS_PER_CALL,
			displayOptions: { show: calling },
			description: 'The most items that one call takes in Items Parameter',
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
			typeOptions: { minValue: 0, maxValue: MOST_WAIT_SECONDS },
			default: DEFAULT_WAIT_SECONDS,
			displayOptions: { show: asking },
			description:
				'How long to wait in one stretch while the server answers "too many requests" (HTTP 429), or where it names a wait before a retry. 0 fails at once.',
		},
		{ ...readAsField, displayOptions: givingRows },
		{
			displayName: 'Retries',
			name: 'retries',
			type: 'number',
			typeOptions: { minValue: 0, maxValue: LIMITS.retries },
			default: 0,
			displayOptions: { show: asking },
			description:
				'How many more times to try an item that failed, with growing pauses. Other items are not repeated, nor is a call of several items, or one that may have run without an answer.',
		},
		{
			displayName: 'Split Field',
			name: 'splitField',
			type: 'string',
			default: '',
			placeholder: 'e.g. data.rows',
			displayOptions: givingRows,
			description:
				'Gives one item for each entry of a list inside the result. Enter the name of that list, with dots between the levels.',
		},
	],
};
