const SHOWN_RANGES = 50;

/** `partly`: a call of it ran, and then a later page or the reading of its result failed. */
export type Fate = 'ran' | 'partly' | 'unknown' | 'failed' | 'not-run';

const HEADINGS: Array<[Fate, string]> = [
	['ran', 'Ran'],
	['partly', 'Ran, but gave no output'],
	['unknown', 'May have run'],
	['failed', 'Failed'],
	['not-run', 'Did not run'],
];

function asRanges(indexes: number[]): string {
	const ranges: Array<[number, number]> = [];
	for (const index of indexes) {
		const last = ranges.at(-1);
		if (last?.[1] === index - 1) last[1] = index;
		else ranges.push([index, index]);
	}
	const shown = ranges
		.slice(0, SHOWN_RANGES)
		.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
	const more = ranges.length > SHOWN_RANGES ? ` and more, ${indexes.length} in all` : '';
	return shown.join(', ') + more;
}

/** Items are counted from 0, as n8n does in the title of an error. */
export function describeFates(fates: Fate[]): string {
	const parts = HEADINGS.flatMap(([fate, heading]) => {
		const indexes = fates.flatMap((other, index) => (other === fate ? [index] : []));
		return indexes.length > 0 ? [`${heading}: ${asRanges(indexes)}.`] : [];
	});
	const ran = fates.filter((fate) => fate === 'ran' || fate === 'partly').length;
	const advice =
		ran === 0
			? ''
			: ' Running this step again repeats those that ran. To keep their results when an item fails, set On Error to Continue under Settings.';
	return `${ran} of ${fates.length} items ran (counted from 0). ${parts.join(' ')}${advice}`;
}
