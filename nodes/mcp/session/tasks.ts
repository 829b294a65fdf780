// A call that the server has turned into a task, in the form of 2025-11-25 or of the later extension.
import {
	Fault,
	type FaultCode,
	type JsonObject,
	LIMITS,
	backOffMs,
	isObject,
	pause,
	shorten,
	textOrNothing,
	unlessAborted,
} from '../../util';
import type { Notifications } from './notifications';
import type { Caller } from './elicitation';
import { type Requests, inMidCall } from './requests';
import { answerEach, inputRequestsIn, tooManyRounds } from './rounds';
import { rpcFault } from './sdkFaults';

const POLL_MS = { usual: 1000, least: 50, afterLosses: 30_000 };
const MOST_LOST_POLLS = 10;
const CANCEL_MS = 2000;
const LOST: FaultCode[] = ['connection-lost', 'timeout', 'unreachable', 'not-mcp'];
const ENDED = ['completed', 'failed', 'cancelled'];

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
		private readonly isExtension: boolean,
		private readonly requests: Requests,
		private readonly notifications: Notifications,
		private readonly caller: Caller,
		private readonly signal: AbortSignal,
	) {}

	/** Waits for the call's result. A task that is given up, for any reason, is cancelled. */
	async result(handle: JsonObject): Promise<JsonObject> {
		try {
			// A handle may name an end without holding its result.
			this.note(handle);
			if (!this.hasEnded) await this.untilNextPoll();
			for (;;) {
				const state = await this.ask('tasks/get');
				this.note(state);
				const result = await (this.isExtension ? this.extensionStep(state) : this.olderStep(state));
				if (result) return result;
				await this.untilNextPoll();
			}
		} catch (error) {
			const fault = inMidCall(error);
			if (!this.hasEnded) await this.cancel();
			throw fault;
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
		try {
			const { _meta, ...result } = await this.ask(
				'tasks/result',
				{},
				this.hasEnded ? request : ceiling,
			);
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
		if (++this.rounds > LIMITS.inputRounds) throw tooManyRounds();
		for (const [key] of asked) this.answered.add(key);
		await this.ask('tasks/update', { inputResponses: answerEach(asked, this.caller.elicitation) });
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
				const mayRetry = !signal.aborted && requests.isOpen && losses < MOST_LOST_POLLS;
				if (!mayRetry || !isLostPoll(error)) throw error;
				const backOff = backOffMs(losses, {
					firstMs: this.intervalMs,
					longestMs: POLL_MS.afterLosses,
				});
				await this.wait(Math.max(this.intervalMs, backOff, error.facts.retryAfterMs ?? 0));
			}
		}
	}

	/** A notification that the task no longer works cuts the wait short. */
	private async untilNextPoll(): Promise<void> {
		let stopListening = (): void => {};
		const moved = new Promise<void>((resolve) => {
			stopListening = this.notifications.listen(({ method, params }) => {
				const isOurs = method.startsWith('notifications/tasks') && params.taskId === this.id;
				if (isOurs && params.status !== 'working') resolve();
			});
		});
		const done = new AbortController();
		try {
			await unlessAborted(
				Promise.race([moved, this.wait(this.intervalMs, done.signal)]),
				this.signal,
			);
		} finally {
			done.abort();
			stopListening();
		}
	}

	private async wait(ms: number, signal = this.signal): Promise<void> {
		await pause(Math.min(ms, this.requests.settings.time.ceiling), signal);
	}

	private async cancel(): Promise<void> {
		const how = { signal: new AbortController().signal, timeoutMs: CANCEL_MS };
		// It may have ended meanwhile, or the server may be gone. The caller's failure says more.
		await this.requests.send('tasks/cancel', { taskId: this.id }, how).catch(() => {});
	}
}
