import type { Tool } from '../mcp';
import { Memo } from '../util';

const MAX_NAMES = 40;
const MAX_CANDIDATES = 2000;
/** Steps of this share of a list fall evenly over it, whatever order repeats in it. */
const GOLDEN_RATIO = 0.6180339887;

/** Each execution lists the tools anew, and mostly gets the same ones. */
const recent = new Memo(16, chooseNames);
/** Agent 3 asks for its tools again at every step. */
const latest = new WeakMap<readonly Tool[], { characters: number; sample: string }>();

export function sampleOf(tools: readonly Tool[], characters: number): string {
	if (tools.length === 0) return '';
	const known = latest.get(tools);
	if (known?.characters === characters) return known.sample;
	const sample = recent.get({ names: tools.map(({ name }) => name), characters });
	latest.set(tools, { characters, sample });
	return sample;
}

/**
 * Names that show what is worth searching for. Each next one is the name whose words are the least
 * used so far, so no verb, subject or server crowds out the others.
 */
function chooseNames({ names, characters }: { names: string[]; characters: number }): string {
	const candidates = names
		.map((name, at) => ({ name, at, rank: (at * GOLDEN_RATIO) % 1 }))
		.filter(({ name }) => name.length <= characters / 4)
		.sort((a, b) => a.rank - b.rank)
		.slice(0, MAX_CANDIDATES)
		.map((one) => ({ ...one, words: one.name.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u) }));
	const uses = new Map<string, number>();
	const costOf = ({ words }: { words: string[] }): number =>
		words.reduce((sum, word) => sum + (uses.get(word) ?? 0), 0);

	const chosen: typeof candidates = [];
	for (let room = characters; chosen.length < MAX_NAMES && candidates.length > 0;) {
		const costs = candidates.map(costOf);
		const [next] = candidates.splice(costs.indexOf(Math.min(...costs)), 1);
		room -= next.name.length + ', '.length;
		if (room < 0) break;
		chosen.push(next);
		for (const word of next.words) uses.set(word, (uses.get(word) ?? 0) + 1);
	}
	return chosen
		.sort((a, b) => a.at - b.at)
		.map(({ name }) => name)
		.join(', ');
}
