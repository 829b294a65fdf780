// Multi round-trip requests. From 2026-07-28 on, a server that needs input answers `input_required`,
// and the request is sent again with the answers and the server's `requestState`.
import {
	Fault,
	type JsonObject,
	LIMITS,
	backOffMs,
	describeDuration,
	isObject,
	pause,
} from '../../util';
import { type Elicitation, answerQuestion } from './elicitation';
import { type RequestSettings, type Requests, inMidCall } from './requests';

const POLL = { firstMs: 250, longestMs: 1000 };

export function answerEach(
	requests: Array<[string, unknown]>,
	elicitation: Elicitation,
): JsonObject {
	return Object.fromEntries(
		requests.map(([key, request]) => {
			if (isObject(request) && request.method === 'elicitation/create' && isObject(request.params))
				return [key, answerQuestion(request.params, [elicitation])];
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
	elicitation: Elicitation,
): Promise<JsonObject> {
	const timeout = requests.settings.time.request;
	let lastProgress = Date.now();
	const progress: RequestSettings['progress'] = (report) => {
		lastProgress = Date.now();
		how.progress?.(report);
	};
	let result = await requests.send(method, params, { ...how, progress });
	let [rounds, polls] = [0, 0];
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
			await pause(backOffMs(polls++, POLL), how.signal);
		}
		const answers = {
			...(asked.length > 0 && { inputResponses: answerEach(asked, elicitation) }),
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
