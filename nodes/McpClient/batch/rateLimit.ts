// HTTP 429 means that a request did not run. The whole batch waits, and then sends it again.
import type { ClientSettings } from '../../mcp';
import { Fault, backOffMs, describeDuration, followedBy } from '../../util';

const BACK_OFF = { firstMs: 500, longestMs: 60_000, triesAtStart: 3 };
/** `Retry-After: 0` must not become a loop without a pause. */
const SHORTEST_MS = 25;

export function isRateLimit(error: unknown): error is Fault {
	return (
		error instanceof Fault &&
		error.status === 429 &&
		(error.facts.effect ?? 'not-run') === 'not-run'
	);
}

/** Equal for the items that go to the same servers with the same settings. */
export function serversKey({ servers }: ClientSettings): string {
	return servers.map(({ settingsHash }) => settingsHash).join();
}

export class RateLimit {
	/** How long the batch has been told to pause, in all. */
	pausedMs = 0;
	private notBefore = 0;
	private hasPassed = false;
	/** The pauses since the last request that got through. */
	private stall?: { since: number; pauses: number };
	/** Servers that asked for a longer wait than is allowed. They are left alone meanwhile. */
	private readonly closed = new Map<string, { until: number; fault: Fault }>();

	constructor(
		private readonly longestWaitMs: number,
		private readonly announce: (text: string) => void,
	) {}

	/** How long a request must still wait. Throws if its servers asked for too long a wait. */
	waitFor(client: ClientSettings): number {
		const closed = this.closed.size > 0 ? this.closed.get(serversKey(client)) : undefined;
		if (closed && closed.until > performance.now()) throw closed.fault;
		return this.notBefore - performance.now();
	}

	passed(): void {
		this.hasPassed = true;
		this.stall = undefined;
	}

	/** Pauses the batch, or throws where that would take too long. */
	refused(fault: Fault, client: ClientSettings): void {
		const now = performance.now();
		const stall = (this.stall ??= { since: now, pauses: 0 });
		// Requests that were already on their way all meet the same limit.
		const isNewPause = now >= this.notBefore;
		if (isNewPause) stall.pauses++;
		const asked = fault.facts.retryAfterMs;
		const firstMs = asked === undefined ? BACK_OFF.firstMs : SHORTEST_MS;
		const waitMs = asked || backOffMs(stall.pauses - 1, { ...BACK_OFF, firstMs });

		// Only refusals from the start, with no time named, may be a used-up quota, which no wait helps.
		const seemsLasting =
			asked === undefined && !this.hasPassed && stall.pauses > BACK_OFF.triesAtStart;
		if (seemsLasting || now + waitMs - stall.since > this.longestWaitMs) {
			const reason = seemsLasting
				? `The server refused ${stall.pauses} times, and did not say how long to wait.`
				: `Waiting ${describeDuration(Math.round(waitMs))} more would pass the limit of ${describeDuration(this.longestWaitMs)}. To wait longer, raise the option Max Wait for Rate Limit.`;
			const givenUp = fault.reworded(followedBy(fault.message, `The call did not run. ${reason}`));
			this.closed.set(serversKey(client), { until: now + waitMs, fault: givenUp });
			throw givenUp;
		}
		this.pausedMs += Math.max(0, now + waitMs - Math.max(this.notBefore, now));
		this.notBefore = Math.max(this.notBefore, now + waitMs);
		if (isNewPause)
			this.announce(`Waiting ${describeDuration(Math.round(waitMs))} for the server's rate limit`);
	}
}
