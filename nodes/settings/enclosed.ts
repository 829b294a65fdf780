import { closersOf } from './text';

export interface Gap {
	start: number;
	end: number;
}

const BRACKETS = new Map([
	['(', ')'],
	['[', ']'],
	['{', '}'],
]);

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
		} else if (BRACKETS.has(character)) open.push(at);
		else if (open.length > 0 && BRACKETS.get(text[open[open.length - 1]]) === character) {
			pairs.set(open[open.length - 1], at);
			open.pop();
		}
	}
	return pairs;
}

/** Finds the closing quote. `\"` is skipped, unless it ends a Windows folder as in "D:\data\". */
export function findCloser(text: string, from: number, closers: string): number {
	const isWindowsPath = /^(?:[A-Za-z]:\\|\\\\\w|\.{1,2}\\)/.test(text.slice(from, from + 3));
	const hasEscapes = closers === '"' && !isWindowsPath;
	for (let at = from; at < text.length; at++) {
		if (hasEscapes && text[at] === '\\') at++;
		else if (closers.includes(text[at])) return at;
	}
	return -1;
}

/** Gives each run of spaces and commas outside quotes and brackets: where a line may be split. */
export function findGaps(line: string): Gap[] {
	const pairs = findPairs(line);
	const gaps: Gap[] = [];
	for (let at = 0; at < line.length; at = (pairs.get(at) ?? at) + 1) {
		if (!/[\s,]/.test(line[at])) continue;
		const last = gaps.length - 1;
		if (last >= 0 && gaps[last].end === at) gaps[last].end++;
		else gaps.push({ start: at, end: at + 1 });
	}
	return gaps;
}
