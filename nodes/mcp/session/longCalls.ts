// The two ways in which a call outlasts its first answer. In a multi round-trip request the server
// answers `input_required`, and the request is sent again with the answers and its `requestState`.
// A task is polled, by the rules of 2025-11-25 or of the later Tasks extension, until it has a result.
import {
	Fault,
	type FaultCode,
	type JsonObject,
	LIMITS,
	backOffMs,
	describeDuration,
	isObject,
	pause,
	shorten,
	textOrNothing,
	waitAtMost,
	withResolvers,
} from '../../util';
import { type Caller, answerQuestion } from './elicitation';
import { type RequestSettings, type Requests, rpcFault } from './requests';

const NOT_READY_MS = { firstMs: 250, longestMs: 1000 };
const POLL_MS = { usual: 1000, least: 50, afterLosses: 30_000 };
const MOST_LOST_POLLS = 10;
const CANCEL_MS = 2000;
const LOST: FaultCode[] = ['connection-lost', 'timeout', 'unreachable', 'not-mcp'];
const ENDED = ['completed', 'failed', 'cancelled'];

/** Once a server has begun a call, no later failure may pass for "it did not run". */
function inMidCall(error: unknown): unknown {
	if (!(error instanceof Fault) || error.code === 'cancelled') return error;
	if (error.code === 'server-error')
		return error.reworded(error.message, { effect: error.facts.effect ?? 'failed' });
	const code = error.code === 'session-expired' ? 'connection-lost' : error.code;
	return new Fault(code, error.message, undefined, { effect: 'unknown' });
}

type InputRequests = Array<[string, unknown]>;

function answerRound(asked: InputRequests, round: number, { elicitation }: Caller): JsonObject {
	const reason = `The server still asked for input after the limit of ${LIMITS.inputRounds} rounds.`;
	if (round > LIMITS.inputRounds) throw new Fault('limit', reason);
	return Object.fromEntries(
		asked.map(([key, request]) => {
			if (isObject(request) && request.method === 'elicitation/create' && isObject(request.params))
				return [key, answerQuestion(request.params, [elicitation])];
			throw new Fault(
				'server-error',
				'The server asks for sampling or roots, which this client does not offer.',
			);
		}),
	);
}

function inputRequestsIn({ inputRequests }: JsonObject): InputRequests {
	return Object.entries(isObject(inputRequests) ? inputRequests : {});
}

/** A round that asks nothing means "not yet". Those are waited out within Timeout, as silence is. */
export async function inRounds(
	requests: Requests,
	method: string,
	params: JsonObject,
	how: RequestSettings,
	caller: Caller,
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
		const answers: JsonObject = typeof requestState === 'string' ? { requestState } : {};
		if (asked.length > 0) {
			answers.inputResponses = answerRound(asked, ++rounds, caller);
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
			await pause(backOffMs(polls++, NOT_READY_MS), how.signal);
		}
		try {
			result = await requests.send(method, { ...params, ...answers }, { ...how, progress });
		} catch (error) {
			throw inMidCall(error);
		}
	}
	return result;
}

function isLostPoll(error: unknown): error is Fault {
	if (!(error instanceof Fault)) return false;
	const { code, status = 0 } = error;
	return LOST.includes(code) || (code === 'http-status' && (status === 429 || status >= 500));
}

export class Task {
	private intervalMs = POLL_MS.usual;
	private hasEnded = false;
	private readonly answered = new Set<string>();
	private rounds = 0;

	constructor(
		private readonly id: string,
		private readonly requests: Requests,
		private readonly caller: Caller,
		private readonly signal: AbortSignal,
	) {}

	/** Waits for the call's result. A task that is given up, for any reason, is cancelled. */
	async result(handle: JsonObject): Promise<JsonObject> {
		try {
			// A task may be created with a final status, and its result must still be fetched.
			this.note(handle);
			if (!this.hasEnded) await this.untilNextPoll();
			for (;;) {
				const state = await this.ask('tasks/get');
				this.note(state);
				const result = await (this.requests.isModern
					? this.extensionStep(state)
					: this.olderStep(state));
				if (result) return result;
				await this.untilNextPoll();
			}
		} catch (error) {
			const how = { signal: new AbortController().signal, timeoutMs: CANCEL_MS };
			// It may have ended meanwhile, or the server may be gone. The first failure says more.
			if (!this.hasEnded)
				await this.requests.send('tasks/cancel', { taskId: this.id }, how).catch(() => {});
			throw inMidCall(error);
		}
	}

	private note({ status, statusMessage, pollIntervalMs, pollInterval }: JsonObject): void {
		const interval = pollIntervalMs ?? pollInterval;
		if (typeof interval === 'number') this.intervalMs = Math.max(interval, POLL_MS.least);
		if (typeof statusMessage === 'string') this.caller.progress?.({ message: statusMessage });
		this.hasEnded = ENDED.includes(String(status));
	}

	/** The result, and any question on the way to it, come only to an open `tasks/result`. */
	private async olderStep(state: JsonObject): Promise<JsonObject | undefined> {
		if (state.status === 'cancelled') throw this.endedFault(state);
		if (!this.hasEnded && state.status !== 'input_required') return undefined;
		const { ceiling, request } = this.requests.settings.time;
		const timeoutMs = this.hasEnded ? request : ceiling;
		try {
			const { _meta, ...result } = await this.ask('tasks/result', {}, timeoutMs);
			return state.status === 'failed' ? { ...result, isError: true } : result;
		} catch (error) {
			const saysWhy = state.status === 'failed' && typeof state.statusMessage === 'string';
			if (!saysWhy || !(error instanceof Fault) || error.code !== 'server-error') throw error;
			throw error.reworded(`${this.endedFault(state).message}\n${error.message}`);
		}
	}

	private async extensionStep(state: JsonObject): Promise<JsonObject | undefined> {
		if (state.status === 'completed') return isObject(state.result) ? state.result : {};
		if (state.status === 'failed' && isObject(state.error)) {
			const { code, message, data } = state.error;
			const error = { code: Number(code), message: String(message), data };
			throw rpcFault(error, this.requests.settings);
		}
		if (this.hasEnded) throw this.endedFault(state);
		const asked = inputRequestsIn(state).filter(([key]) => !this.answered.has(key));
		if (asked.length === 0) return undefined;
		const inputResponses = answerRound(asked, ++this.rounds, this.caller);
		for (const [key] of asked) this.answered.add(key);
		await this.ask('tasks/update', { inputResponses });
		return undefined;
	}

	private endedFault({ status, statusMessage }: JsonObject): Fault {
		const words = this.requests.settings.mask(textOrNothing(statusMessage) ?? 'It gave no reason.');
		const ending = status === 'failed' ? 'failed' : 'was stopped by the server';
		return new Fault(
			'server-error',
			`The tool's task ${ending}: ${shorten(words, LIMITS.quotedCharacters)}`,
			undefined,
			{ effect: status === 'failed' ? 'failed' : 'unknown' },
		);
	}

	/** Asking about a task is harmless, so a lost request is sent again. */
	private async ask(method: string, more = {}, timeoutMs?: number): Promise<JsonObject> {
		const { signal, requests } = this;
		for (let losses = 0; ; losses++) {
			try {
				return await requests.send(method, { taskId: this.id, ...more }, { signal, timeoutMs });
			} catch (error) {
				if (error instanceof Fault && error.code === 'server-error' && !this.hasEnded)
					throw error.reworded(error.message, { effect: 'unknown' });
				const mayRetry = !signal.aborted && !requests.transport.failure && losses < MOST_LOST_POLLS;
				if (!mayRetry || !isLostPoll(error)) throw error;
				const range = { firstMs: this.intervalMs, longestMs: POLL_MS.afterLosses };
				const ms = Math.max(
					this.intervalMs,
					backOffMs(losses, range),
					error.facts.retryAfterMs ?? 0,
				);
				await pause(Math.min(ms, requests.settings.time.ceiling), signal);
			}
		}
	}

	/** A notification that the task has left `working` cuts the wait short. */
	private async untilNextPoll(): Promise<void> {
		const { listeners, settings } = this.requests;
		const changed = withResolvers();
		const listener = (method: string, { taskId, status }: JsonObject): void => {
			if (method.startsWith('notifications/tasks') && taskId === this.id && status !== 'working')
				changed.resolve();
		};
		listeners.add(listener);
		const ms = Math.min(this.intervalMs, settings.time.ceiling);
		await waitAtMost(ms, changed.promise, this.signal).finally(() => listeners.delete(listener));
	}
}
