// Text to the terms that search compares, and a query to the indexed terms that it asks for.
import { stem } from 'porter2';

const UNSPACED =
	'\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD_OR_RUN = new RegExp(
	`((?:(?=[\\p{L}\\p{M}])[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`,
	'gu',
);
const IDENTIFIER_JOINT = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s\b)\p{Ll})/u;
const ACCENTS = /[\u0300-\u036f]/g;

/** English words that say nothing about a tool. */
const STOP_WORD =
	/^(?:a|an|and|are|as|at|be|been|but|by|can|do|does|for|from|has|have|how|i|if|in|into|is|it|its|me|my|of|on|or|our|such|than|that|the|their|them|then|there|these|they|this|those|to|was|we|were|what|when|which|will|with|would|you|your)$/;
const MIN_PREFIX_LENGTH = 4;
const MAX_COMPLETIONS = 50;
const MIN_MISSPELT_LENGTH = 5;
/** Of a term that only begins like one of the query's, or is one typo away from it. */
const SIMILAR_WEIGHT = 0.35;

/** Word stems, and character pairs where a script has no spaces. */
export function termsOf(text: string): string[] {
	const unaccented = text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC');
	const terms: string[] = [];
	for (const [word, run] of unaccented.matchAll(WORD_OR_RUN)) {
		const characters = [...(run ?? '')];
		characters.forEach((one, at) => terms.push(one, ...(at > 0 ? [characters[at - 1] + one] : [])));
		const parts = run ? [] : word.split(IDENTIFIER_JOINT);
		// "GitHub" is found by "github" as well as by its parts.
		if (parts.length > 1) parts.push(word);
		for (const part of parts.map((one) => one.toLowerCase()))
			if (!STOP_WORD.test(part)) terms.push(stem(part));
	}
	return terms;
}

export interface AskedTerm {
	weight: number;
	/** The query's own terms that it stands for. */
	askedAs: string[];
}

/** The terms that a query asks for. `byInitial` holds the keys of `index`, sorted. */
export function queryTerms(
	query: string,
	index: ReadonlyMap<string, unknown>,
	byInitial: ReadonlyMap<string, string[]>,
): Map<string, AskedTerm> {
	const counts = new Map<string, number>();
	for (const term of termsOf(query)) counts.set(term, (counts.get(term) ?? 0) + 1);
	// "mind map" also asks for "mindmap".
	const words = query.toLowerCase().split(/[^\p{L}\p{N}]+/u);
	for (const term of words.slice(1).flatMap((word, at) => termsOf(words[at] + word)))
		if (index.has(term) && !counts.has(term)) counts.set(term, 1);

	const asked = new Map<string, AskedTerm>();
	for (const [term, count] of counts) {
		const add = (found: string, more: number): void => {
			const { weight = 0, askedAs = [] } = asked.get(found) ?? {};
			if (index.has(found))
				asked.set(found, { weight: weight + more, askedAs: [...askedAs, term] });
		};
		add(term, Math.sqrt(count));
		const sortedTerms = byInitial.get(term[0]) ?? [];
		const similar = withSameStart(term, sortedTerms);
		const isKnown = [term, ...similar].some((each) => index.has(each));
		for (const other of isKnown ? similar : respellingsOf(term, sortedTerms))
			add(other, Math.sqrt(count) * SIMILAR_WEIGHT);
	}
	return asked;
}

/** Shorter and longer terms with the same beginning, so that "repo" and "repository" meet. */
function withSameStart(term: string, sortedTerms: readonly string[]): string[] {
	if (term.length < MIN_PREFIX_LENGTH) return [];
	const shorter = Array.from({ length: term.length - MIN_PREFIX_LENGTH }, (_, extra) =>
		term.slice(0, MIN_PREFIX_LENGTH + extra),
	);
	const longer = sortedTerms.filter((other) => other !== term && other.startsWith(term));
	return [...shorter, ...longer.slice(0, MAX_COMPLETIONS)];
}

/** Terms one typo away, which also joins forms that no English stem does. The first letter is trusted. */
function respellingsOf(term: string, sortedTerms: readonly string[]): string[] {
	if (term.length < MIN_MISSPELT_LENGTH) return [];
	return sortedTerms.filter((other) => isOneTypoApart(term, other));
}

/** One letter changed, added or missing, or two swapped. */
function isOneTypoApart(a: string, b: string): boolean {
	if (Math.abs(a.length - b.length) > 1) return false;
	let at = 0;
	while (at < a.length && a[at] === b[at]) at++;
	const restsMatch = (inA: number, inB: number): boolean => a.slice(at + inA) === b.slice(at + inB);
	const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restsMatch(2, 2);
	return isSwap || restsMatch(1, 1) || restsMatch(1, 0) || restsMatch(0, 1);
}
