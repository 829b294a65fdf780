import { Fault, backOffMs } from '../../util';

const BACK_OFF = { firstMs: 500, longestMs: 30_000 };

/** Faults that may pass by themselves. Wrong settings and refusals do not. */
const PASSING: Array<Fault['code']> = [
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

/** Never where the call may have run without an answer. */
export function mayRetry(error: unknown): error is Fault {
	return error instanceof Fault && error.facts.effect !== 'unknown' && PASSING.includes(error.code);
}

/** The wait before a retry, of which the first is 1. */
export function retryDelayMs(retry: number): number {
	return backOffMs(retry - 1, BACK_OFF);
}
