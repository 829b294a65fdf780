import { pause } from '../../util';

/** Notices come in bursts, and a file may be half written at the first. */
const QUIET_MS = 250;
const LEAST_GAP_MS = 1000;
const PATIENCE_MS = { least: 500, most: 30_000 };

/** When to look again: soon after the notices stop, and ever more rarely while changes never do. */
export class Pace {
	private firstNoticeAt?: number;
	private lastNoticeAt = -Infinity;
	private lookedAt = -Infinity;
	private lookedInFlood = false;
	/** How long a look waits for the notices to stop. */
	private patienceMs = PATIENCE_MS.least;
	private wake = (): void => {};

	notice(): void {
		this.lastNoticeAt = performance.now();
		this.firstNoticeAt ??= this.lastNoticeAt;
		this.wake();
	}

	/** A notice that comes during the look asks for another. */
	beginLook(): void {
		this.lookedAt = performance.now();
		this.lookedInFlood = this.lookedAt - this.lastNoticeAt < QUIET_MS;
		this.firstNoticeAt = undefined;
	}

	endLook(foundChange: boolean): void {
		this.patienceMs =
			foundChange && this.lookedInFlood
				? Math.min(this.patienceMs * 2, PATIENCE_MS.most)
				: PATIENCE_MS.least;
	}

	/** Resolves when a look is due: after a notice, or after `retryMs` without one. */
	async due(signal: AbortSignal, retryMs?: number): Promise<void> {
		if (this.firstNoticeAt === undefined) await this.nextNotice(signal, retryMs);
		for (;;) {
			signal.throwIfAborted();
			const outOfPatience = (this.firstNoticeAt ?? 0) + this.patienceMs;
			const settled = Math.min(this.lastNoticeAt + QUIET_MS, outOfPatience);
			const waitMs = Math.max(settled, this.lookedAt + LEAST_GAP_MS) - performance.now();
			if (waitMs <= 0) return;
			await pause(waitMs, signal);
		}
	}

	private async nextNotice(signal: AbortSignal, atMostMs?: number): Promise<void> {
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
