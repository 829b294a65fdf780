// Apart from the reader, as n8n loads a node's fields when it starts.
import type { INodeProperties } from 'n8n-workflow';

const CHOICES = [
	{
		name: 'Automatic',
		value: 'auto',
		description: 'JSON, Python lists and TOON become data. Anything else stays text.',
	},
	{ name: 'CSV', value: 'csv', description: 'The first line names the columns. Cells stay text.' },
	{ name: 'JSON', value: 'json', description: 'Also inside a longer text, which is left out' },
	{ name: 'Markdown Table', value: 'table', description: 'Cells stay text' },
	{ name: 'Text', value: 'text', description: "The server's text as it is, in the field text" },
	{ name: 'TOON', value: 'toon' },
	{ name: 'YAML', value: 'yaml' },
] as const;

export type ReadAs = (typeof CHOICES)[number]['value'];

export const readAsField: INodeProperties = {
	displayName: 'Read As',
	name: 'readAs',
	type: 'options',
	noDataExpression: true,
	options: [...CHOICES],
	default: 'auto',
	description: "The format of the server's text",
};

export function chosenReadAs(given: unknown): ReadAs {
	return CHOICES.find(({ value }) => value === given)?.value ?? 'auto';
}

export function formatName(readAs: ReadAs): string {
	return CHOICES.find(({ value }) => value === readAs)?.name ?? readAs;
}
