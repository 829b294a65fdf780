import { setTimeout as sleep } from 'node:timers/promises';

/** The promise's outcome, or the signal's reason if that comes first. */
export async function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
	let onAbort = (): void => {};
	const aborted = new Promise<never>((_resolve, reject) => {
		onAbort = () => reject(signal.reason);
	});
	if (signal.aborted) onAbort();
	signal.addEventListener('abort', onAbort, { once: true });
	try {
		return await Promise.race([aborted, promise]);
	} finally {
		signal.removeEventListener('abort', onAbort);
	}
}

/** Waits for the promise to settle either way, but no longer than `ms`. */
export async function waitAtMost(ms: number, promise: Promise<unknown>): Promise<void> {
	let timer: NodeJS.Timeout | undefined;
	const elapsed = new Promise((resolve) => {
		timer = setTimeout(resolve, ms);
	});
	await Promise.race([Promise.allSettled([promise]), elapsed]);
	clearTimeout(timer);
}

/** Waits for `ms`, or rejects with the signal's reason. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
	await sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** A wait that doubles each time, up to a limit. `earlierWaits` is 0 for the first wait. */
export function backOffMs(
	earlierWaits: number,
	range: { firstMs: number; longestMs: number },
): number {
	return Math.min(range.firstMs * 2 ** earlierWaits, range.longestMs);
}
