// HTTP 429 means that a request did not run. The whole batch waits, and then sends it again.
import type { ClientSettings } from '../../mcp';
import { Fault, backOffMs, describeDuration, followedBy } from '../../util';
import type { Reporter } from './reporter';

const BACK_OFF = { firstMs: 500, longestMs: 60_000, triesAtStart: 3 };
/** `Retry-After: 0` must not become a loop without a pause. */
const SHORTEST_MS = 25;

export function isRateLimit(error: unknown): error is Fault {
	if (!(error instanceof Fault)) return false;
	return error.status === 429 && (error.facts.effect ?? 'not-run') === 'not-run';
}

/** Equal for the items that go to the same servers with the same settings. */
export function serversKey({ servers }: ClientSettings): string {
	return servers.map(({ settingsHash }) => settingsHash).join();
}

export class RateLimit {
	private notBefore = 0;
	private hasPassed = false;
	/** The pauses since the last request that got through. */
	private refusals?: { since: number; pauses: number };
	/** Servers that asked for a longer wait than is allowed. They are left alone meanwhile. */
	private readonly closed = new Map<string, { until: number; fault: Fault }>();

	constructor(
		private readonly longestWaitMs: number,
		private readonly reporter: Reporter,
	) {}

	/** How long a request must still wait. Throws if its servers asked for too long a wait. */
	waitFor(client: ClientSettings): number {
		const closed = this.closed.get(serversKey(client));
		if (closed && closed.until > performance.now()) throw closed.fault;
		return this.notBefore - performance.now();
	}

	passed(): void {
		this.hasPassed = true;
		this.refusals = undefined;
	}

	/** Pauses the batch, or throws where that would take too long. */
	refused(fault: Fault, client: ClientSettings): void {
		const now = performance.now();
		const refusals = (this.refusals ??= { since: now, pauses: 0 });
		// Requests that were already on their way all meet the same limit.
		const isNewPause = now >= this.notBefore;
		if (isNewPause) refusals.pauses++;
		const asked = fault.facts.retryAfterMs;
		const firstMs = asked === undefined ? BACK_OFF.firstMs : SHORTEST_MS;
		const waitMs = asked || backOffMs(refusals.pauses - 1, { ...BACK_OFF, firstMs });

		// Only refusals from the start, with no time named, may be a used-up quota, which no wait helps.
		const seemsLasting =
			asked === undefined && !this.hasPassed && refusals.pauses > BACK_OFF.triesAtStart;
		if (seemsLasting || now + waitMs - refusals.since > this.longestWaitMs) {
			const reason = seemsLasting
				? `The server refused ${refusals.pauses} times, and did not say how long to wait.`
				: `Waiting ${describeDuration(Math.round(waitMs))} more would pass the limit of ${describeDuration(this.longestWaitMs)}. To wait longer, raise the option Max Wait for Rate Limit.`;
			const givenUp = fault.reworded(followedBy(fault.message, `The call did not run. ${reason}`));
			this.closed.set(serversKey(client), { until: now + waitMs, fault: givenUp });
			throw givenUp;
		}
		this.reporter.pausedMs += Math.max(0, now + waitMs - Math.max(this.notBefore, now));
		this.notBefore = Math.max(this.notBefore, now + waitMs);
		if (isNewPause) this.reporter.announcePause(waitMs);
	}
}
