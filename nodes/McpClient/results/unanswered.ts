// A question that the server asked and the node declined must not pass for plain success.
import { dataOf } from '../../data/resultData';
import { type Outcome, describeDeclined } from '../../mcp';
import { Fault, type JsonObject, LIMITS, shorten } from '../../util';
import type { StepRequest } from '../operations/operation';
import { wantsData } from './outputField';

/** Rows have no place for the question, and "not confirmed" would go on as if it were data. */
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
