import { AsyncLocalStorage } from 'node:async_hooks';

/** A promise, timer, socket or process keeps alive the asynchronous context that it was made in. */
export const outsideAnyExecution = AsyncLocalStorage.snapshot();

/** A timer that keeps neither an execution in memory nor n8n running. */
export function later(ms: number, act: () => void): NodeJS.Timeout {
	return outsideAnyExecution(() => setTimeout(act, ms).unref());
}
