import { backOffMs, pause } from '../../util';

/** Notifications come in bursts, and a file may be half written at the first. */
const QUIET_MS = 250;
const LEAST_GAP_MS = 1000;
const PATIENCE_MS = { firstMs: 500, longestMs: 30_000 };

/** When to look again: soon after the notifications stop, and ever more rarely while changes never do. */
export class Pace {
	private firstNotificationAt?: number;
	private lastNotificationAt = -Infinity;
	private lookedAt = -Infinity;
	private lookedInFlood = false;
	/** How long a look waits for the notifications to stop. */
	private patienceMs = PATIENCE_MS.firstMs;
	private floods = 0;
	private wake = (): void => {};

	notice(): void {
		this.lastNotificationAt = performance.now();
		this.firstNotificationAt ??= this.lastNotificationAt;
		this.wake();
	}

	/** A notification that comes during the look asks for another. */
	beginLook(): void {
		this.lookedAt = performance.now();
		this.lookedInFlood = this.lookedAt - this.lastNotificationAt < QUIET_MS;
		this.firstNotificationAt = undefined;
	}

	endLook(foundChange: boolean): void {
		this.floods = foundChange && this.lookedInFlood ? this.floods + 1 : 0;
		this.patienceMs = backOffMs(this.floods, PATIENCE_MS);
	}

	/** Resolves when a look is due: after a notification, or after `retryMs` without one. */
	async due(signal: AbortSignal, retryMs?: number): Promise<void> {
		if (this.firstNotificationAt === undefined) await this.nextNotification(signal, retryMs);
		for (;;) {
			signal.throwIfAborted();
			const outOfPatience = (this.firstNotificationAt ?? 0) + this.patienceMs;
			const settled = Math.min(this.lastNotificationAt + QUIET_MS, outOfPatience);
			const waitMs = Math.max(settled, this.lookedAt + LEAST_GAP_MS) - performance.now();
			if (waitMs <= 0) return;
			await pause(waitMs, signal);
		}
	}

	private async nextNotification(signal: AbortSignal, atMostMs?: number): Promise<void> {
		if (signal.aborted) return;
		await new Promise<void>((resolve) => {
			const wake = (): void => {
				clearTimeout(timer);
				signal.removeEventListener('abort', wake);
				this.wake = () => {};
				resolve();
			};
			const timer = atMostMs === undefined ? undefined : setTimeout(wake, atMostMs);
			signal.addEventListener('abort', wake);
			this.wake = wake;
		});
	}
}
