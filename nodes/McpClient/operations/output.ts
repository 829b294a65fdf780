// The field Output, and what goes out beside a result.
import { dataOf } from '../../data/resultData';
import { type Outcome, describeDeclined } from '../../mcp';
import { type NodeValues, inStep } from '../../n8n/editor/pickers';
import { withVersionDefaults } from '../../n8n/versionDefaults';
import { Fault, type JsonObject, LIMITS, shorten } from '../../util';
import type { StepRequest } from '../operations/operation';

export const outputFields = withVersionDefaults(
	inStep({
		displayName: 'Output',
		name: 'output',
		type: 'options',
		noDataExpression: true,
		options: [
			{
				name: 'Data',
				value: 'data',
				description: 'One item for each row, and files as binary data',
			},
			{ name: 'Full Result', value: 'result', description: "The server's answer as it was sent" },
		],
		default: 'data',
	}),
);

export function wantsData({ parameter }: NodeValues): boolean {
	return parameter('output') === 'data';
}

/** What an item or a model is told beside the result. */
export function notesOf({ declined, restarted }: Outcome): JsonObject {
	return {
		...(declined.length > 0 && { declinedQuestions: declined }),
		...(restarted !== undefined && { serverRestarted: restarted }),
	};
}

/**
 * A question of the server that the node declined must not pass for success. Under Output: Data the
 * item fails, as a reply such as "not confirmed" would go on as if it were a row.
 */
export function checkAnswered(request: StepRequest, { result, declined }: Outcome): void {
	if (declined.length === 0) return;
	const report = describeDeclined(declined);
	if (wantsData(request) && declined.some(({ mayBeForAnotherCall }) => !mayBeForAnotherCall)) {
		const reply = request.client.mask(JSON.stringify(dataOf(result).value ?? {}));
		throw new Fault(
			'not-allowed',
			`${report}\nWithout an answer, the server replied: ${shorten(reply, LIMITS.quotedCharacters)}\nTo go on with such a reply, set Output to Full Result.`,
			undefined,
			{ declined },
		);
	}
	request.reporter.hint('unanswered', request.client.mask(report));
}

/** For an error item. n8n 1 would send it out as a success with any other key beside `error`. */
export function unansweredDetails(error: unknown, output: unknown): JsonObject {
	const declined = error instanceof Fault && output === 'data' ? error.facts.declined : undefined;
	return declined ? { message: { declinedQuestions: declined } } : {};
}
