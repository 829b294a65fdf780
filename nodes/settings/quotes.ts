// Quotes and brackets in typed text, and the splitting of a line outside them.
import { invalid, lineAt } from './text';

const WINDOWS_PATH = /^(?:[A-Za-z]:\\|\\\\\w|\.{1,2}\\)/;

/** The marks that may close an opening quote. Word processors curl them either way. */
export function closersOf(mark: string): string | undefined {
	if (mark === '“' || mark === '”' || mark === '„') return '”“"';
	if (mark === '‘' || mark === '’') return "’‘'";
	return mark === '"' || mark === "'" ? mark : undefined;
}

/** Takes away one pair of quotes, when it holds the whole text. */
export function unquote(text: string): string {
	const closers = closersOf(text.charAt(0));
	if (!closers || text.length < 2 || !closers.includes(text.slice(-1))) return text;
	const inner = text.slice(1, -1);
	return inner.includes(text.slice(-1)) ? text : inner;
}

/**
 * Maps the offset of each opening quote or bracket to the offset of its partner. One without a
 * partner is an ordinary character, as in a password or in O'Brien.
 */
export function findPairs(text: string): Map<number, number> {
	const pairs = new Map<number, number>();
	const open: number[] = [];
	const neverClosed = new Set<string>();
	for (let at = 0; at < text.length; at++) {
		const character = text[at];
		const closers = closersOf(character);
		if (closers) {
			if (neverClosed.has(closers) || /[^\s=:,([{]/.test(text.charAt(at - 1))) continue;
			const end = findCloser(text, at + 1, closers);
			if (end === -1) neverClosed.add(closers);
			else {
				pairs.set(at, end);
				at = end;
			}
		} else if ('([{'.includes(character)) open.push(at);
		else if (['()', '[]', '{}'].includes(text[open[open.length - 1]] + character)) {
			pairs.set(open[open.length - 1], at);
			open.pop();
		}
	}
	return pairs;
}

/** The offset of the closing quote, or -1. `\"` is skipped, unless it ends a folder: "D:\data\". */
export function findCloser(
	text: string,
	from: number,
	closers: string,
	hasEscapes = closers === '"' && !WINDOWS_PATH.test(text.slice(from, from + 3)),
): number {
	for (let at = from; at < text.length; at++) {
		if (hasEscapes && text[at] === '\\') at++;
		else if (closers.includes(text[at])) return at;
	}
	return -1;
}

/** The text at the same length, with `_` in place of all that stands inside quotes or brackets. */
export function blankEnclosed(text: string): string {
	const pairs = findPairs(text);
	let blanked = '';
	for (let at = 0; at < text.length; at = blanked.length) {
		blanked += text[at] + '_'.repeat((pairs.get(at) ?? at) - at);
	}
	return blanked;
}

/** Splits at those spaces and commas, outside quotes and brackets, where `startsEntry` holds. */
export function splitAtGaps(
	line: string,
	startsEntry: (after: string, before: string, gap: string) => boolean,
): string[] {
	const pieces: string[] = [];
	let start = 0;
	for (const { 0: gap, index } of blankEnclosed(line).matchAll(/[\s,]+/g)) {
		if (!startsEntry(line.slice(index + gap.length), line.slice(start, index), gap)) continue;
		pieces.push(line.slice(start, index));
		start = index + gap.length;
	}
	return [...pieces, line.slice(start)];
}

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
		// A lone backslash also continues in mid-line, where a one-line field dropped the line break.
		if (!/^(?:\\(?:\s|$)|[\^`] *\n)/.test(text.slice(at, at + 80))) words.push(word);
		at = end;
	}
	return words;
}

function readWord(
	text: string,
	start: number,
	pairs: Map<number, number>,
	where: (at: number) => string,
): { word: string; end: number } {
	// A backslash escapes a quote, and in a Unix path a space too.
	const escaped = /^(?:~|\.{0,2})\//.test(text.slice(start, start + 3)) ? ['"', ' '] : ['"'];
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
		} else word += character === '\\' && escaped.includes(text[at + 1]) ? text[++at] : character;
	}
	return { word, end: at };
}
