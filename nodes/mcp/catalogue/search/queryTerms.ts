import { termsOf } from './terms';
import type { ToolIndex } from './toolIndex';

const MIN_PREFIX_LENGTH = 4;
const MAX_COMPLETIONS = 50;
const MIN_MISSPELT_LENGTH = 5;
const RELATIVE_WEIGHT = 0.35;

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
		const relatives = relativesOf(term, index.sortedTerms);
		const isKnown = [term, ...relatives].some((each) => index.postings.has(each));
		for (const relative of isKnown ? relatives : respellingsOf(term, index.sortedTerms))
			add(relative, weight * RELATIVE_WEIGHT);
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

/** Terms one slip away, which also joins forms that no English stem does. The first letter is trusted. */
function respellingsOf(term: string, sortedTerms: readonly string[]): string[] {
	if (term.length < MIN_MISSPELT_LENGTH) return [];
	return sortedTerms
		.slice(firstAfter(term[0], sortedTerms), firstAfter(`${term[0]}\uffff`, sortedTerms))
		.filter((other) => isOneSlipApart(term, other));
}

/** One letter changed, added or missing, or two swapped. */
function isOneSlipApart(a: string, b: string): boolean {
	if (Math.abs(a.length - b.length) > 1) return false;
	let at = 0;
	while (at < a.length && a[at] === b[at]) at++;
	const restsMatch = (inA: number, inB: number): boolean => a.slice(at + inA) === b.slice(at + inB);
	const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restsMatch(2, 2);
	return isSwap || restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1);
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
