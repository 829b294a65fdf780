// Apart from paging.ts, as n8n loads a node's fields when it starts.
import type { INodeProperties } from 'n8n-workflow';
import { LIMITS } from '../util';

export const PAGING_MODES = ['cursor', 'page', 'offset'] as const;
export type PagingMode = (typeof PAGING_MODES)[number];

export const DEFAULT_MAX_PAGES = 100;

const when = (...paging: PagingMode[]) => ({ show: { '@tool': [false], paging } });

const pageParameter: INodeProperties = {
	displayName: 'Page Parameter',
	name: 'pageParameter',
	type: 'string',
	default: '',
	description:
		"The name of the tool's parameter that says which page to give. To start at another page, give it a value above.",
};

export const pagingFields: INodeProperties[] = [
	{
		displayName: 'Paging',
		name: 'paging',
		type: 'options',
		noDataExpression: true,
		options: [
			{
				name: 'By Cursor',
				value: 'cursor',
				description: 'Get all pages. Each result holds a code for the next one.',
			},
			{
				name: 'By Offset',
				value: 'offset',
				description: 'Get all pages, skipping the rows that were already read',
			},
			{ name: 'By Page Number', value: 'page', description: 'Get page 1, 2, 3 and so on' },
			{ name: 'Off', value: 'off', description: 'Take what one call gives' },
		],
		default: 'off',
		description: 'For a tool that gives a long list in parts: how to ask it for the rest',
		displayOptions: { show: { '@tool': [false] } },
	},
	...PAGING_MODES.map((mode) => ({ ...pageParameter, default: mode, displayOptions: when(mode) })),
	{
		displayName: 'Next Cursor Field',
		name: 'nextCursorField',
		type: 'string',
		default: 'nextCursor',
		placeholder: 'e.g. pageInfo.endCursor',
		displayOptions: when('cursor'),
		description: 'The field of the result that holds the cursor of the next page',
	},
	{
		displayName: 'Max Pages',
		name: 'maxPages',
		type: 'number',
		typeOptions: { minValue: 1, maxValue: LIMITS.resultPages },
		default: DEFAULT_MAX_PAGES,
		displayOptions: when(...PAGING_MODES),
		description: 'The most pages to read. If there are more, that is an error.',
	},
];
