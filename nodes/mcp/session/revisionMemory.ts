import type { Attempt } from './negotiation';

/** An upgraded server still accepts the old handshake, so only expiry would notice it. */
const LIFETIME_MS = 10 * 60_000;
const MOST_ENTRIES = 1000;

const memory = new Map<string, { attempt: Attempt; expires: number }>();

export function remember(identity: string, attempt: Attempt): void {
	memory.delete(identity);
	memory.set(identity, { attempt, expires: Date.now() + LIFETIME_MS });
	const [oldest] = memory.keys();
	if (memory.size > MOST_ENTRIES) memory.delete(oldest);
}

export function recall(identity: string): Attempt | undefined {
	const entry = memory.get(identity);
	return entry && entry.expires > Date.now() ? entry.attempt : undefined;
}

export function forget(identity: string): void {
	memory.delete(identity);
}
