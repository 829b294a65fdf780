import { termsOf } from './terms';
import type { ToolIndex } from './toolIndex';

const MIN_PREFIX_LENGTH = 4;
const MAX_COMPLETIONS = 50;
const PREFIX_WEIGHT = 0.35;

/** The indexed terms that a query asks for, each with its weight. */
export function queryTerms(query: string, index: ToolIndex): Map<string, number> {
	const counts = new Map<string, number>();
	for (const term of termsOf(query)) counts.set(term, (counts.get(term) ?? 0) + 1);
	for (const term of joinedNeighbours(query)) {
		if (index.postings.has(term) && !counts.has(term)) counts.set(term, 1);
	}

	const weights = new Map<string, number>();
	const add = (term: string, weight: number): void => {
		if (index.postings.has(term)) weights.set(term, (weights.get(term) ?? 0) + weight);
	};
	for (const [term, count] of counts) {
		const weight = Math.sqrt(count);
		add(term, weight);
		for (const relative of relativesOf(term, index.sortedTerms))
			add(relative, weight * PREFIX_WEIGHT);
	}
	return weights;
}

/** "mind map" also asks for "mindmap". */
function joinedNeighbours(query: string): string[] {
	const words = query.toLowerCase().split(/[^\p{L}\p{N}]+/u);
	return words.slice(1).flatMap((word, at) => termsOf(words[at] + word));
}

/** Shorter and longer terms with the same beginning, so that "repo" and "repository" meet. */
function relativesOf(term: string, sortedTerms: readonly string[]): string[] {
	if (term.length < MIN_PREFIX_LENGTH) return [];
	const shorter = Array.from({ length: term.length - MIN_PREFIX_LENGTH }, (_, extra) =>
		term.slice(0, MIN_PREFIX_LENGTH + extra),
	);
	const start = firstAfter(term, sortedTerms);
	const longer = sortedTerms
		.slice(start, start + MAX_COMPLETIONS)
		.filter((other) => other.startsWith(term));
	return [...shorter, ...longer];
}

function firstAfter(term: string, sortedTerms: readonly string[]): number {
	let [low, high] = [0, sortedTerms.length];
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (sortedTerms[middle] <= term) low = middle + 1;
		else high = middle;
	}
	return low;
}
