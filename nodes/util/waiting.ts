import { setTimeout as sleep } from 'node:timers/promises';

/** The promise's outcome, or the signal's reason if that comes first. */
export async function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
	return await new Promise<T>((resolve, reject) => {
		const onAbort = (): void => reject(signal.reason);
		if (signal.aborted) onAbort();
		else signal.addEventListener('abort', onAbort, { once: true });
		promise.finally(() => signal.removeEventListener('abort', onAbort)).then(resolve, reject);
	});
}

/** Waits for the promise to settle either way, but no longer than `ms`. Only the signal rejects it. */
export async function waitAtMost(
	ms: number | undefined,
	promise: Promise<unknown>,
	signal?: AbortSignal,
): Promise<void> {
	let timer: NodeJS.Timeout | undefined;
	const over = new Promise((resolve) => {
		if (ms !== undefined) timer = setTimeout(resolve, ms);
		promise.then(resolve, resolve);
	});
	await (signal ? unlessAborted(over, signal) : over).finally(() => clearTimeout(timer));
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

/** `Promise.withResolvers`, which Node 20 lacks. */
export function withResolvers<T = void>(): { promise: Promise<T>; resolve: (value: T) => void } {
	let resolve: (value: T) => void = () => {};
	return { promise: new Promise<T>((settle) => (resolve = settle)), resolve };
}
