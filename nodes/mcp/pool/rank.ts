// Which of two readings of a credential is the later one.
import type { ServerSettings } from '../settings';

const ranks = new WeakMap<ServerSettings, number>();
let lastRank = 0;

/** Settings are first used just after they are read, so a higher rank means a later reading. */
export function rankOf(settings: ServerSettings): number {
	const rank = ranks.get(settings) ?? ++lastRank;
	ranks.set(settings, rank);
	return rank;
}

/** A plain copy would pass for a new reading. */
export function copyWith(
	settings: ServerSettings,
	changes: Partial<ServerSettings>,
): ServerSettings {
	const copy = { ...settings, ...changes };
	ranks.set(copy, rankOf(settings));
	return copy;
}
