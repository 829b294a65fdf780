// The items of one run of a step: each is sent once, and all wait for a rate limit together.
import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { INodeExecutionData } from 'n8n-workflow';
import {
	type Catalogue,
	type ClientSettings,
	type ConnectionScope,
	type Outcome,
	withRestart,
} from '../../mcp';
import type { Parameter } from '../../n8n/editor/formFields';
import {
	Fault,
	type JsonObject,
	LIMITS,
	backOffMs,
	describeDuration,
	followedBy,
	namedWaitMs,
	numberWithin,
	pause,
	withResolvers,
} from '../../util';
import { RateLimit, isRateLimit } from './rateLimit';
import type { Reporter, Status } from './reporter';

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

/** Never where the call may have run without an answer, or the server may have taken some of its items. */
function mayRetry(error: unknown, items: number[]): error is Fault {
	if (!(error instanceof Fault) || !TRANSIENT.includes(error.code)) return false;
	return (
		error.facts.effect !== 'unknown' && (error.facts.effect !== 'failed' || items.length === 1)
	);
}

function askedWaitMs({ message, facts }: Fault): number {
	const named = namedWaitMs(`${message} ${JSON.stringify(facts.rpc?.data)}`);
	return Math.max(facts.retryAfterMs ?? 0, named ?? 0);
}

/** Ends an item that was waiting when another failed. It is not the failure to report. */
export class BatchStopped extends Error {}

/** What the items of a step that call one tool have in common. */
export interface MappedForm {
	key: string;
	fields: Map<string, JsonObject>;
	/** Filled in before Map Automatically was chosen. */
	typed: JsonObject;
}

export interface Sending {
	item: number;
	/** The input items that the request is for: `item`, and with Items Parameter those that go with it. */
	items: number[];
	client: ClientSettings;
	/** The node's Options, for this item. */
	options: JsonObject;
}

export class Batch {
	/** What List Tools got last, and what the last item read from its tool's schema. The next may reuse them. */
	lastListed?: { client: ClientSettings; catalogue: Catalogue };
	lastForm?: MappedForm;
	lastNeeded?: { schema: JsonObject; needed: Parameter[] };
	private readonly rateLimit: RateLimit;
	private readonly stopped = new AbortController();
	private bytesInFlight = 0;
	private roomMade = withResolvers();

	constructor(
		private readonly scope: ConnectionScope,
		private readonly reporter: Reporter,
		private readonly longestWaitMs: number,
	) {
		this.rateLimit = new RateLimit(longestWaitMs, reporter);
		setMaxListeners(0, this.stopped.signal);
	}

	/** Sends a request that changes nothing, again after a rate limit or as Retries allows. */
	async send<T>({ client, options, items }: Sending, request: () => Promise<T>): Promise<T> {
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
				if (!mayRetry(error, items)) throw error;
				if (retry === retries) {
					if (retry === 0) throw error;
					throw error.reworded(followedBy(error.message, `It was tried ${retry + 1} times.`));
				}
				const asked = askedWaitMs(error);
				if (asked > this.longestWaitMs) {
					const reason = `It was not tried again, as the server asks for a wait of ${describeDuration(asked)}. To wait that long, raise the option Max Wait for Rate Limit.`;
					throw error.reworded(followedBy(error.message, reason));
				}
				await wait(Math.max(backOffMs(retry++, BACK_OFF), asked));
			}
		}
	}

	/** As `send`, for the item's own call or read. Notes whether it ran, and whether the server restarted. */
	async call(sending: Sending, request: () => Promise<Outcome>): Promise<Outcome> {
		const { item, items } = sending;
		const { statuses, restarts } = this.reporter.items;
		const note = (status: Status): void => items.forEach((one) => (statuses[one] = status));
		return await this.send(sending, async () => {
			const earlier = restarts.get(item);
			try {
				const outcome = await request();
				note('partly');
				restarts.delete(item);
				this.rateLimit.passed();
				return { ...outcome, restarted: outcome.restarted ?? earlier };
			} catch (error) {
				const effect = error instanceof Fault ? error.facts.effect : 'unknown';
				if (effect === 'failed') this.rateLimit.passed();
				// A later try does not undo what an earlier one may have done.
				const isOpen = statuses[item] === 'not-run' || statuses[item] === 'failed';
				if (effect && effect !== 'not-run' && isOpen) note(effect);
				if (!(error instanceof Fault)) throw error;
				if (error.facts.restarted === undefined) throw withRestart(error, earlier);
				restarts.set(item, error.facts.restarted);
				throw error;
			}
		});
	}

	/** Runs a task that holds files in memory, once those of the other items leave room. */
	async holding<T>(bytes: number, task: () => Promise<T>): Promise<T> {
		while (this.bytesInFlight + bytes > LIMITS.filesInFlightBytes) {
			await this.roomMade.promise;
			// The item that made room may have failed, which stops the batch a moment later.
			await setImmediate();
			this.stopped.signal.throwIfAborted();
		}
		this.bytesInFlight += bytes;
		try {
			return await task();
		} finally {
			this.bytesInFlight -= bytes;
			this.roomMade.resolve();
			this.roomMade = withResolvers();
		}
	}

	/** The output of several items stands at the first. */
	succeeded(items: number[], output: INodeExecutionData[]): void {
		for (const item of items) {
			this.reporter.items.statuses[item] = 'ran';
			this.reporter.items.outputs.set(item, item === items[0] ? output : []);
			this.reporter.countItem();
		}
		this.rateLimit.passed();
	}

	/** Calls under way finish, but those that wait are not sent. */
	stop(): void {
		this.stopped.abort(new BatchStopped());
	}
}
