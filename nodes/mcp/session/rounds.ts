// Since 2026-07-28 a server asks by ending the request, which is then sent again with the answers.
import { Fault, type JsonObject, LIMITS, describeDuration, isObject, pause } from '../../util';
import { type Interview, answerQuestion } from './questions';
import { type RequestSettings, type Requests, inMidCall } from './requests';

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 1000;

export function answerEach(requests: Array<[string, unknown]>, interview: Interview): JsonObject {
	return Object.fromEntries(
		requests.map(([key, request]) => {
			if (isObject(request) && request.method === 'elicitation/create' && isObject(request.params))
				return [key, answerQuestion(request.params, [interview])];
			throw new Fault(
				'server-error',
				'The server asks for sampling or roots, which this client does not offer.',
			);
		}),
	);
}

export function inputRequestsIn({ inputRequests }: JsonObject): Array<[string, unknown]> {
	return Object.entries(isObject(inputRequests) ? inputRequests : {});
}

export function tooManyRounds(): Fault {
	return new Fault(
		'limit',
		`The server still asked for input after the limit of ${LIMITS.inputRounds} rounds.`,
	);
}

/** A round that asks nothing means "not yet". Those are waited out within Timeout, as silence is. */
export async function inRounds(
	requests: Requests,
	method: string,
	params: JsonObject,
	how: RequestSettings,
	interview: Interview,
): Promise<JsonObject> {
	const timeout = requests.settings.time.request;
	let lastProgress = Date.now();
	const progress: RequestSettings['progress'] = (report) => {
		lastProgress = Date.now();
		how.progress?.(report);
	};
	let result = await requests.send(method, params, { ...how, progress });
	let [rounds, wait] = [0, FIRST_POLL_MS];
	while (result.resultType === 'input_required') {
		const asked = inputRequestsIn(result);
		const { requestState } = result;
		if (asked.length > 0) {
			if (++rounds > LIMITS.inputRounds) throw tooManyRounds();
			lastProgress = Date.now();
		} else if (typeof requestState !== 'string') {
			// The same request again would be a second call.
			throw new Fault('not-mcp', 'The server asked for input, but did not say which.');
		} else if (Date.now() - lastProgress >= timeout) {
			throw new Fault(
				'timeout',
				`The server was still not ready after ${describeDuration(timeout)}. If it needs longer, raise Timeout in the credential.`,
			);
		} else {
			await pause(wait, how.signal);
			wait = Math.min(wait * 2, LONGEST_POLL_MS);
		}
		const answers = {
			...(asked.length > 0 && { inputResponses: answerEach(asked, interview) }),
			...(typeof requestState === 'string' && { requestState }),
		};
		try {
			result = await requests.send(method, { ...params, ...answers }, { ...how, progress });
		} catch (error) {
			throw inMidCall(error);
		}
	}
	return result;
}
