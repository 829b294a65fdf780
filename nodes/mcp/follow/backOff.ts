import { Fault, LIMITS, backOffMs } from '../../util';

const DELAY_MS = { least: 250, most: 30_000 };
const STEADY_MS = 30_000;
/** Gentle, as a server that is restarted a few times in a row has not failed. */
const GROWTH_BY_SHORT_LIFE = 1.1;

/** How long to leave a server alone after a failure. */
export class BackOff {
	private failures = 0;
	/** Connections in a row that worked, and were soon lost. */
	private shortLives = 0;
	private workingSince?: number;

	noteSuccess(): void {
		this.failures = 0;
		this.workingSince ??= performance.now();
	}

	/** Gives the delay, in milliseconds. */
	noteFailure(error: unknown): number {
		if (this.workingSince !== undefined) {
			const wasSteady = performance.now() - this.workingSince > STEADY_MS;
			this.shortLives = wasSteady ? 0 : this.shortLives + 1;
			this.workingSince = undefined;
		}
		const firstMs = DELAY_MS.least * GROWTH_BY_SHORT_LIFE ** this.shortLives;
		const grown = backOffMs(this.failures++, { firstMs, longestMs: DELAY_MS.most });
		const asked = error instanceof Fault ? (error.facts.retryAfterMs ?? 0) : 0;
		return Math.max(grown, Math.min(asked, LIMITS.rateLimitWaitMs));
	}
}
