// Which program ends so that another can start. None ends in mid-request.
import type { Entry } from './poolEntry';

export function familiesOf(entry: Entry): object[] {
	return [...entry.holders].map(({ family }) => family);
}

function longestIdle(programs: Entry[]): Entry | undefined {
	return programs.reduce<Entry | undefined>(
		(oldest, entry) => (oldest && oldest.lastUsed <= entry.lastUsed ? oldest : entry),
		undefined,
	);
}

/** Whether no execution is left that could finish and give a program up. */
export function isDeadlock(programs: Entry[], waitingFamilies: Set<object>): boolean {
	return programs.every(
		(entry) =>
			!entry.isClosing &&
			[...entry.holders].every(
				({ isRunning, family }) => !isRunning || (entry.isIdle && waitingFamilies.has(family)),
			),
	);
}

/**
 * The least loss comes first. A server that another execution is still working with is never chosen.
 * @param isLastResort Waiting will not help, so the asker gives up state of its own.
 */
export function chooseToEnd(idle: Entry[], asker: Entry, isLastResort: boolean): Entry | undefined {
	const families = familiesOf(asker);
	const isOwn = (entry: Entry): boolean =>
		familiesOf(entry).every((family) => families.includes(family));
	const choices: Array<(entry: Entry) => boolean> = [
		(entry) => entry.hasDied,
		(entry) => entry.isSpare,
		(entry) => entry.holders.size === 0 && entry.lastCaller === undefined,
		(entry) => entry.holders.size === 0,
		(entry) => isOwn(entry) && entry.lastCaller === undefined,
		(entry) => [...entry.holders].every((holder) => holder.hasMovedOnFrom(entry)),
		(entry) => isLastResort && isOwn(entry),
	];
	for (const fits of choices) {
		const chosen = longestIdle(idle.filter(fits));
		if (chosen) return chosen;
	}
	return undefined;
}
