// Another address or other headers for one node. Few need them, so in version 2 an option shows them.
import type { INodeProperties } from 'n8n-workflow';

const remote = { '/connectionType': ['http', 'sse', 'oauth'] };

export const overridesOption: INodeProperties = {
	displayName: 'Override URL or Headers',
	name: 'showOverrides',
	type: 'boolean',
	default: true,
	noDataExpression: true,
	displayOptions: { show: remote, hide: { '@version': [1] } },
	description:
		'Whether to show two fields below, for another address or other headers than the credential has',
};

const fields: INodeProperties[] = [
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
		default: '',
		placeholder: 'Name: value',
		description: "Headers to add to the credential's, or to replace those of the same name",
	},
];

/** A field that holds a value is always shown. n8n reads `show` in order, up to an expression. */
export const overrideFields = fields.flatMap((field): INodeProperties[] => {
	const later = { ...remote, '@version': [{ _cnd: { gt: 1 } }] };
	const unasked = { ...later, '/options.showOverrides': [{ _cnd: { not: true } }] };
	const filled = { [`/${field.name}`]: [{ _cnd: { exists: true as const } }] };
	return [
		{ ...field, displayOptions: { show: { ...remote, '@version': [1] } } },
		{ ...field, displayOptions: { show: { ...later, '/options.showOverrides': [true] } } },
		{ ...field, displayOptions: { show: { ...unasked, ...filled } } },
		// n8n first reads the values of the fields that are shown without any, and drops the rest.
		{ ...field, type: 'hidden', displayOptions: { show: unasked, hide: filled } },
	];
});
