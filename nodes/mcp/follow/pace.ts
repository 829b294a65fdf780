import { Fault, LIMITS, backOffMs, pause, waitAtMost } from '../../util';

/** Notifications come in bursts, and a file may be half written at the first. */
const QUIET_MS = 250;
const LEAST_GAP_MS = 1000;
const PATIENCE_MS = { firstMs: 500, longestMs: 30_000 };
const DELAY_MS = { least: 250, most: 30_000 };
const STEADY_MS = 30_000;
/** Small, since a server that is restarted a few times in a row has not failed. */
const GROWTH_BY_SHORT_LIFE = 1.1;

/** When to read again: soon after the notifications stop, and ever more rarely while changes never do. */
export class Pace {
	private firstNotificationAt?: number;
	private lastNotificationAt = -Infinity;
	private readAt = -Infinity;
	private readInFlood = false;
	/** Readings in a row that found a change while notifications kept coming. Each doubles the patience. */
	private floods = 0;
	private wake = (): void => {};

	notify(): void {
		this.lastNotificationAt = performance.now();
		this.firstNotificationAt ??= this.lastNotificationAt;
		this.wake();
	}

	/** A notification that comes during the reading asks for another. */
	beginReading(): void {
		this.readAt = performance.now();
		this.readInFlood = this.readAt - this.lastNotificationAt < QUIET_MS;
		this.firstNotificationAt = undefined;
	}

	endReading(foundChange: boolean): void {
		this.floods = foundChange && this.readInFlood ? this.floods + 1 : 0;
	}

	/** Resolves when a reading is due: after a notification, or after `retryMs` without one. */
	async due(signal: AbortSignal, retryMs?: number): Promise<void> {
		if (this.firstNotificationAt === undefined)
			await waitAtMost(retryMs, new Promise<void>((resolve) => (this.wake = resolve)), signal);
		for (;;) {
			signal.throwIfAborted();
			const outOfPatience = (this.firstNotificationAt ?? 0) + backOffMs(this.floods, PATIENCE_MS);
			const settled = Math.min(this.lastNotificationAt + QUIET_MS, outOfPatience);
			const waitMs = Math.max(settled, this.readAt + LEAST_GAP_MS) - performance.now();
			if (waitMs <= 0) return;
			await pause(waitMs, signal);
		}
	}
}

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
