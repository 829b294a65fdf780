import type { Attempt } from './negotiation';

/** An upgraded server still accepts the old handshake, so only expiry would notice it. */
const LIFETIME_MS = 10 * 60_000;
const MOST_ENTRIES = 1000;

const memory = new Map<string, { attempt: Attempt; expires: number }>();

export function remember(settingsHash: string, attempt: Attempt): void {
	memory.delete(settingsHash);
	memory.set(settingsHash, { attempt, expires: Date.now() + LIFETIME_MS });
	const [oldest] = memory.keys();
	if (memory.size > MOST_ENTRIES) memory.delete(oldest);
}

export function recall(settingsHash: string): Attempt | undefined {
	const entry = memory.get(settingsHash);
	return entry && entry.expires > Date.now() ? entry.attempt : undefined;
}

export function clearNegotiationCache(settingsHash: string): void {
	memory.delete(settingsHash);
}
