import type { INodeProperties } from 'n8n-workflow';

export const limitFields: INodeProperties[] = [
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
					{
						displayName: 'Tools',
						name: 'tools',
						type: 'string',
						default: '',
						placeholder: 'Every tool that has the parameter',
						description: 'Names or patterns with *, with commas between them',
					},
					{
						displayName: 'Parameter',
						name: 'name',
						type: 'string',
						default: '',
						placeholder: 'amount',
						description:
							'As List Tools shows it. For one inside another, write both with a dot: order.amount.',
					},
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
					{
						displayName: 'Value',
						name: 'value',
						type: 'string',
						default: '',
						description:
							'The allowed values with commas between them, the number, or the pattern. A call that leaves the parameter out is refused too.',
					},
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
];
