import type { INodeProperties } from 'n8n-workflow';
import { type Answers, readArguments } from '../mcp';
import { DEFAULT_RESULT_TOKENS, Fault, type JsonObject, isObject, messageOf } from '../util';

export const answerOptions: INodeProperties[] = [
	{
		displayName: 'Accept Suggested Answers',
		name: 'acceptDefaults',
		type: 'boolean',
		default: false,
		description:
			'Whether to answer a question from the server with the defaults that it suggests. A suggested "yes" then counts as your consent.',
	},
	{
		displayName: 'Answers to Server Questions',
		name: 'answers',
		type: 'json',
		default: '{}',
		description:
			'For a tool that asks something back while it runs, such as {"confirm": true}. A question without an answer here is declined and reported.',
	},
];

const LEAST_RESULT_TOKENS = 100;

export const resultLimitOption: INodeProperties = {
	displayName: 'Max Result Size (Tokens)',
	name: 'maxResultTokens',
	type: 'number',
	typeOptions: { minValue: LEAST_RESULT_TOKENS },
	default: DEFAULT_RESULT_TOKENS,
	description: 'About how much of a result the model gets. The model is told what was cut.',
};

/** An object from a JSON field, with the field's name in front of any complaint. */
export function readObjectField(value: unknown, label: string): JsonObject {
	try {
		return readArguments(value);
	} catch (error) {
		throw new Fault('invalid-arguments', `${label}: ${messageOf(error)}`);
	}
}

export interface CallOptions {
	answers?: Answers;
	maxResultTokens: number;
}

export function readCallOptions(value: unknown): CallOptions {
	const options = isObject(value) ? value : {};
	const values = readObjectField(options.answers, 'Answers to Server Questions');
	const acceptDefaults = options.acceptDefaults === true;
	const tokens = Math.ceil(Number(options.maxResultTokens));
	return {
		answers:
			acceptDefaults || Object.keys(values).length > 0 ? { values, acceptDefaults } : undefined,
		// Only the editor holds a field to its minimum. With less, not one character may fit a reply.
		maxResultTokens: tokens > 0 ? Math.max(tokens, LEAST_RESULT_TOKENS) : DEFAULT_RESULT_TOKENS,
	};
}
