// The items of one run of a step: each is sent once, and all wait for a rate limit together.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSettings, ConnectionScope, Outcome } from '../../mcp';
import { Fault, describeDuration } from '../../util';
import { followedBy } from '../followedBy';
import type { Ledger } from './earlierTries';
import { RateLimit, isRateLimit } from './rateLimit';
import type { Reporter } from './reporter';
import { keepingRestart } from './restarts';
import { mayRetry, retryDelayMs } from './retries';
import { describeFates } from './whichRan';

/** Ends an item that was waiting when another failed. It is not the failure to report. */
export class Withdrawn extends Error {}

export interface Sending {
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
		private readonly ledger: Ledger,
		private readonly longestWaitMs: number,
	) {
		this.done = ledger.fates.filter((fate) => fate === 'ran').length;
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
				await this.pause(Math.max(retryDelayMs(++retry), asked));
			}
		}
	}

	/** The same for a request that may build on the server's state. */
	async ask(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { restarts } = this.ledger;
		return await this.send(
			sending,
			async () => await keepingRestart(restarts, sending.item, request),
		);
	}

	/** The same for a tool call, of which the batch keeps what came. */
	async call(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { item } = sending;
		const { fates } = this.ledger;
		return await this.ask(sending, async () => {
			try {
				const outcome = await request();
				fates[item] = 'partly';
				this.rateLimit.passed();
				return outcome;
			} catch (error) {
				const effect = error instanceof Fault ? error.facts.effect : 'unknown';
				if (effect === 'failed') this.rateLimit.passed();
				// A later try does not undo what an earlier one may have done.
				const isOpen = fates[item] === 'not-run' || fates[item] === 'failed';
				if (effect && effect !== 'not-run' && isOpen) fates[item] = effect;
				throw error;
			}
		});
	}

	finished(item: number, hasFailed: boolean): void {
		if (!hasFailed) {
			this.ledger.fates[item] = 'ran';
			this.rateLimit.passed();
		}
		this.done++;
		this.reporter.progress(() => this.describeDone());
	}

	/** Calls under way finish, but those that wait are not sent. */
	stop(): void {
		this.stopped.abort();
	}

	describeFates(): string {
		return describeFates(this.ledger.fates);
	}

	reportPauses(): void {
		const ms = Math.round(this.rateLimit.pausedMs);
		const text = `This step waited ${describeDuration(ms)} for the server's rate limit.`;
		if (ms > 0) this.reporter.hint('rate limit', text, 'info');
	}

	private describeDone(): string {
		return `${this.done} of ${this.ledger.fates.length} items done`;
	}

	private async pause(ms: number): Promise<void> {
		const signal = AbortSignal.any([this.scope.signal, this.stopped.signal]);
		await sleep(Math.ceil(ms), undefined, { signal }).catch(() => {
			throw this.scope.signal.aborted ? this.scope.signal.reason : new Withdrawn();
		});
	}
}
