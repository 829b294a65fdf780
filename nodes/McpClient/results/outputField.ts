import type { INodeProperties } from 'n8n-workflow';
import type { NodeValues } from '../../n8n/editor/pickers';

const output: INodeProperties = {
	displayName: 'Output',
	name: 'output',
	type: 'options',
	noDataExpression: true,
	options: [
		{ name: 'Data', value: 'data', description: 'One item for each row, and files as binary data' },
		{ name: 'Full Result', value: 'result', description: "The server's answer as it was sent" },
	],
	default: 'data',
};

/** The two versions of the node differ in this default. */
export const outputFields: INodeProperties[] = [
	{ ...output, default: 'result', displayOptions: { show: { '@tool': [false], '@version': [1] } } },
	{ ...output, displayOptions: { show: { '@tool': [false] }, hide: { '@version': [1] } } },
];

export function wantsData({ parameter }: NodeValues): boolean {
	return parameter('output') === 'data';
}
