import { findCloser, findPairs } from './enclosed';
import { closersOf, invalid, lineAt } from './text';

/** Splits at spaces outside quotes. Nothing is expanded, and backslashes stay for Windows paths. */
export function splitWords(text: string, field: string, firstLine = 1): string[] {
	const pairs = findPairs(text);
	const words: string[] = [];
	const where = (at: number): string => `${field}, line ${firstLine + lineAt(text, at) - 1}`;
	for (let at = 0; at < text.length; at++) {
		if (/\s/.test(text[at])) continue;
		if (/^[–—−]-?[A-Za-z]/.test(text.slice(at, at + 3))) {
			throw invalid(
				`${where(at)}: an option starts with a long dash, which a word processor put there. Type - or -- in its place.`,
			);
		}
		const { word, end } = readWord(text, at, pairs, where);
		if (!isContinuation(text, at, end)) words.push(word);
		at = end;
	}
	return words;
}

/** A lone backslash also counts in mid-line, where a one-line field dropped the line break. */
function isContinuation(text: string, start: number, end: number): boolean {
	if (end - start !== 1) return false;
	return (
		text[start] === '\\' || ('^`'.includes(text[start]) && /^ *\n/.test(text.slice(end, end + 80)))
	);
}

function readWord(
	text: string,
	start: number,
	pairs: Map<number, number>,
	where: (at: number) => string,
): { word: string; end: number } {
	const isUnixPath = /^(?:~|\.{0,2})\//.test(text.slice(start, start + 3));
	let word = '';
	let at = start;
	let afterQuote = false;
	for (; at < text.length && !/\s/.test(text[at]); at++) {
		const character = text[at];
		const startsValue: boolean = at === start || text[at - 1] === '=' || afterQuote;
		const closers: string | undefined =
			startsValue || '"“'.includes(character) ? closersOf(character) : undefined;
		const jsonEnd = /^[{[]\s*["{]/.test(text.slice(at, at + 8)) ? pairs.get(at) : undefined;
		afterQuote = closers !== undefined;
		if (closers) {
			const end = findCloser(text, at + 1, closers);
			if (end === -1) {
				throw invalid(`${where(at)}: a quote is not closed. Close it, or take it out.`);
			}
			const inner = text.slice(at + 1, end);
			word += closers === '"' ? inner.replaceAll('\\"', '"') : inner;
			at = end;
		} else if (startsValue && jsonEnd !== undefined) {
			word += text.slice(at, jsonEnd + 1);
			at = jsonEnd;
		} else if (
			character === '\\' &&
			(text[at + 1] === '"' || (isUnixPath && text[at + 1] === ' '))
		) {
			word += text[++at];
		} else word += character;
	}
	return { word, end: at };
}
