// The options of the node as a step. As an agent's tool it has none of them.
import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { LIMITS } from '../util';

const DEFAULT_WAIT_SECONDS = 300;

function inStep(show: IDisplayOptions['show'] = {}): IDisplayOptions {
	return { show: { '@tool': [false], ...show } };
}

const calling = { '/operation': ['executeTool'] };
const asking = {
	'/operation': [
		'executeTool',
		'getPrompt',
		'listPrompts',
		'listResources',
		'listResourceTemplates',
		'listTools',
		'readResource',
	],
};

export const stepOptions: INodeProperties[] = [
	{
		displayName: 'Download Linked Files',
		name: 'readLinks',
		type: 'boolean',
		default: false,
		displayOptions: inStep(calling),
		description:
			'Whether to get the files that a result only links to. They are asked of the same server, and never fetched from the web.',
	},
	{
		displayName: 'Keep Rows If Paging Stops Early',
		name: 'keepPartialPages',
		type: 'boolean',
		default: false,
		displayOptions: inStep({ ...calling, '/paging': ['cursor', 'page', 'offset'] }),
		description:
			'Whether to give the rows read so far, with a warning, at Max Pages or when the tool repeats or refuses a page. Otherwise the step fails.',
	},
	{
		displayName: 'Max Wait for Rate Limit (Seconds)',
		name: 'maxRateLimitWait',
		type: 'number',
		typeOptions: { minValue: 0, maxValue: LIMITS.rateLimitWaitMs / 1000 },
		default: DEFAULT_WAIT_SECONDS,
		displayOptions: inStep({ ...asking, '/connectionType': ['http', 'sse', 'oauth', 'config'] }),
		description:
			'How long to wait in one stretch while the server answers "too many requests" (HTTP 429). 0 fails at once.',
	},
	{
		displayName: 'Retries',
		name: 'retries',
		type: 'number',
		typeOptions: { minValue: 0, maxValue: LIMITS.retries },
		default: 0,
		displayOptions: inStep(asking),
		description:
			'How many more times to try an item that failed, with growing pauses. Other items are not repeated, nor is a call that may have run without an answer.',
	},
	{
		displayName: 'Split Field',
		name: 'splitField',
		type: 'string',
		default: '',
		placeholder: 'e.g. data.rows',
		displayOptions: inStep({ '/operation': ['executeTool', 'readResource'], '/output': ['data'] }),
		description:
			'Gives one item for each entry of a list inside the result. Enter the name of that list, with dots between the levels.',
	},
];

/** A whole number within its bounds. What is no number gives the default. */
export function numberWithin(
	value: unknown,
	fallback: number,
	least: number,
	most: number,
): number {
	const wanted = value === null || value === '' ? NaN : Math.floor(Number(value));
	return Number.isNaN(wanted) ? fallback : Math.min(Math.max(wanted, least), most);
}

export function longestWaitMs(seconds: unknown): number {
	return 1000 * numberWithin(seconds, DEFAULT_WAIT_SECONDS, 0, LIMITS.rateLimitWaitMs / 1000);
}
