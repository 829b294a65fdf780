// The items of one run of a step: each is sent once, and all wait for a rate limit together.
import { setMaxListeners } from 'node:events';
import type { INodeExecutionData } from 'n8n-workflow';
import {
	type Catalogue,
	type ClientSettings,
	type ConnectionScope,
	type Outcome,
	withRestart,
} from '../../mcp';
import {
	Fault,
	type JsonObject,
	LIMITS,
	backOffMs,
	followedBy,
	numberWithin,
	pause,
} from '../../util';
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
	options: JsonObject;
}

export class Batch {
	/** What List Tools got last, and the form of the tool that was mapped last. The next item may reuse them. */
	lastListed?: { client: ClientSettings; catalogue: Catalogue };
	lastForm?: { key: string; fields: Map<string, JsonObject> };
	private readonly rateLimit: RateLimit;
	private readonly stopped = new AbortController();

	constructor(
		private readonly scope: ConnectionScope,
		private readonly reporter: Reporter,
		private readonly longestWaitMs: number,
	) {
		this.rateLimit = new RateLimit(longestWaitMs, reporter);
		setMaxListeners(0, this.stopped.signal);
	}

	/** Sends a request that changes nothing, again after a rate limit or as Retries allows. */
	async send<T>({ client, options }: Sending, request: () => Promise<T>): Promise<T> {
		const retries = numberWithin(options.retries, 0, 0, LIMITS.retries);
		const wait = (ms: number): Promise<void> =>
			pause(Math.ceil(ms), AbortSignal.any([this.scope.signal, this.stopped.signal]));
		for (let retry = 0; ;) {
			for (let ms; (ms = this.rateLimit.waitFor(client)) > 0;) await wait(ms);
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
				await wait(Math.max(backOffMs(retry++, BACK_OFF), asked));
			}
		}
	}

	/** As `send`, for the item's own call or read. Notes whether it ran, and whether the server restarted. */
	async call(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { item } = sending;
		const { statuses, restarts } = this.reporter.items;
		return await this.send(sending, async () => {
			const earlier = restarts.get(item);
			try {
				const outcome = await request();
				statuses[item] = 'partly';
				restarts.delete(item);
				this.rateLimit.passed();
				return { ...outcome, restarted: outcome.restarted ?? earlier };
			} catch (error) {
				const effect = error instanceof Fault ? error.facts.effect : 'unknown';
				if (effect === 'failed') this.rateLimit.passed();
				// A later try does not undo what an earlier one may have done.
				const isOpen = statuses[item] === 'not-run' || statuses[item] === 'failed';
				if (effect && effect !== 'not-run' && isOpen) statuses[item] = effect;
				if (!(error instanceof Fault)) throw error;
				if (error.facts.restarted === undefined) throw withRestart(error, earlier);
				restarts.set(item, error.facts.restarted);
				throw error;
			}
		});
	}

	succeeded(item: number, output: INodeExecutionData[]): void {
		this.reporter.items.statuses[item] = 'ran';
		this.reporter.items.outputs.set(item, output);
		this.rateLimit.passed();
		this.reporter.countItem();
	}

	/** Calls under way finish, but those that wait are not sent. */
	stop(): void {
		this.stopped.abort(new BatchStopped());
	}
}
