import type { INodeProperties } from 'n8n-workflow';

/**
 * The editor takes any node with "tool" in its type for an agent tool, and this package's name has
 * that word. Unless a parameter mentions $fromAI, it tells the user to press a button that is not there.
 */
export const noModelHintField: INodeProperties = {
	displayName: 'No Model Hint',
	name: 'noModelHint',
	type: 'hidden',
	default: 'needs no $fromAI',
	displayOptions: { show: { '@tool': [false] } },
};
