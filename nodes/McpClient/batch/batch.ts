// The items of one run of a step: each is sent once, and all wait for a rate limit together.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClientSettings, type ConnectionScope, type Outcome, withRestart } from '../../mcp';
import { Fault, backOffMs, describeDuration, followedBy } from '../../util';
import type { BatchProgress } from './batchProgress';
import { RateLimit, isRateLimit } from './rateLimit';
import type { Reporter } from './reporter';

const BACK_OFF = { firstMs: 500, longestMs: 30_000 };

/** Faults that may pass by themselves. Wrong settings and refusals do not. */
const TRANSIENT: Array<Fault['code']> = [
	'tool-failed',
	'server-error',
	'http-status',
	'unreachable',
	'start-failed',
	'server-exited',
	'session-expired',
	'connection-lost',
	'timeout',
	'not-mcp',
];

/** Never where the call may have run without an answer. */
function mayRetry(error: unknown): error is Fault {
	return (
		error instanceof Fault && error.facts.effect !== 'unknown' && TRANSIENT.includes(error.code)
	);
}

/** Ends an item that was waiting when another failed. It is not the failure to report. */
export class BatchStopped extends Error {}

interface Sending {
	item: number;
	client: ClientSettings;
	retries: number;
}

export class Batch {
	private readonly rateLimit: RateLimit;
	private readonly stopped = new AbortController();
	private done: number;

	constructor(
		private readonly scope: ConnectionScope,
		private readonly reporter: Reporter,
		private readonly progress: BatchProgress,
		private readonly longestWaitMs: number,
	) {
		this.done = progress.statuses.filter((status) => status === 'ran').length;
		this.rateLimit = new RateLimit(longestWaitMs, (text) =>
			reporter.announce(`${text}. ${this.describeDone()}`),
		);
		setMaxListeners(0, this.stopped.signal);
	}

	/** Sends a request that changes nothing, again after a rate limit or as Retries allows. */
	async send<T>({ client, retries }: Sending, request: () => Promise<T>): Promise<T> {
		for (let retry = 0; ;) {
			for (let ms; (ms = this.rateLimit.waitFor(client)) > 0;) await this.pause(ms);
			try {
				return await request();
			} catch (error) {
				if (isRateLimit(error)) {
					this.rateLimit.refused(error, client);
					continue;
				}
				if (!mayRetry(error)) throw error;
				const asked = error.facts.retryAfterMs ?? 0;
				if (retry === retries || asked > this.longestWaitMs) {
					if (retry === 0) throw error;
					throw error.reworded(followedBy(error.message, `It was tried ${retry + 1} times.`));
				}
				await this.pause(Math.max(backOffMs(retry++, BACK_OFF), asked));
			}
		}
	}

	/** As `send`, for a request that may build on the server's state, and so must report a restart. */
	async sendStateful(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { restarts } = this.progress;
		return await this.send(sending, async () => {
			const earlier = restarts.get(sending.item);
			try {
				const outcome = await request();
				restarts.delete(sending.item);
				return { ...outcome, restarted: outcome.restarted ?? earlier };
			} catch (error) {
				if (!(error instanceof Fault)) throw error;
				if (error.facts.restarted === undefined) throw withRestart(error, earlier);
				restarts.set(sending.item, error.facts.restarted);
				throw error;
			}
		});
	}

	/** As `sendStateful`, and notes whether the call ran. */
	async sendToolCall(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { item } = sending;
		const { statuses } = this.progress;
		return await this.sendStateful(sending, async () => {
			try {
				const outcome = await request();
				statuses[item] = 'partly';
				this.rateLimit.passed();
				return outcome;
			} catch (error) {
				const effect = error instanceof Fault ? error.facts.effect : 'unknown';
				if (effect === 'failed') this.rateLimit.passed();
				// A later try does not undo what an earlier one may have done.
				const isOpen = statuses[item] === 'not-run' || statuses[item] === 'failed';
				if (effect && effect !== 'not-run' && isOpen) statuses[item] = effect;
				throw error;
			}
		});
	}

	finished(item: number, hasFailed: boolean): void {
		if (!hasFailed) {
			this.progress.statuses[item] = 'ran';
			this.rateLimit.passed();
		}
		this.done++;
		this.reporter.progress(() => this.describeDone());
	}

	/** Calls under way finish, but those that wait are not sent. */
	stop(): void {
		this.stopped.abort();
	}

	reportPauses(): void {
		const ms = Math.round(this.rateLimit.pausedMs);
		const text = `This step waited ${describeDuration(ms)} for the server's rate limit.`;
		if (ms > 0) this.reporter.hint('rate limit', text, 'info');
	}

	private describeDone(): string {
		return `${this.done} of ${this.progress.statuses.length} items done`;
	}

	private async pause(ms: number): Promise<void> {
		const signal = AbortSignal.any([this.scope.signal, this.stopped.signal]);
		await sleep(Math.ceil(ms), undefined, { signal }).catch(() => {
			throw this.scope.signal.aborted ? this.scope.signal.reason : new BatchStopped();
		});
	}
}
