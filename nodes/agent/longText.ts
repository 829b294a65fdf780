// The views that a model gets of a text that is too long for it. Offsets count characters from 0.
import { Fault, fittingLength, pieceFrom, sliceWhole } from '../util';

/** With its notes, a reply stays under 10,000 characters. */
export const PIECE_TOKENS = 2000;
const END_SHARE = 0.2;
const SEARCH = { length: 200, around: 200, counted: 10_000 };

/** The start, the end, and the size. */
export function startAndEnd(text: string, maxTokens: number, reader: string): string {
	const start = sliceWhole(text, 0, fittingLength(text, maxTokens * (1 - END_SHARE)));
	const endTokens = Math.floor(maxTokens * END_SHARE);
	const reversed = text
		.slice(-endTokens * 4 - 1)
		.split('')
		.reverse();
	const end = sliceWhole(text, text.length - fittingLength(reversed.join(''), endTokens));
	const missing = text.length - start.length - end.length;
	return `${start}\n[Cut here: ${missing} of this result's ${text.length} characters are left out. Do not run the tool again: call ${reader} with a search, or with offset ${start.length} to read on.]\n${end}`;
}

export function readFrom(text: string, offset: number, maxTokens: number): string {
	if (offset >= text.length)
		return `[Offset ${offset} is past the end of this result, which has ${text.length} characters.]`;
	const start = sliceWhole(text, 0, offset).length;
	const piece = pieceFrom(text, start, maxTokens);
	const end = start + piece.length;
	const next = end < text.length ? `Read on with offset ${end}.` : 'That is the end.';
	return `${piece}\n[Characters ${start} to ${end} of ${text.length}. ${next}]`;
}

/** The match with what stands around it, in whole lines where those are short. */
function around(text: string, at: number, length: number): { start: number; end: number } {
	const from = Math.max(0, at - SEARCH.around);
	const to = Math.min(text.length, at + length + SEARCH.around);
	const firstBreak = from === 0 ? -1 : text.slice(from, at).indexOf('\n');
	const lastBreak = to === text.length ? -1 : text.slice(at + length, to).lastIndexOf('\n');
	return { start: from + firstBreak + 1, end: lastBreak === -1 ? to : at + length + lastBreak };
}

/** Where the words stand from `offset` on, in any letter case. */
export function searchIn(text: string, words: string, offset: number, maxTokens: number): string {
	if (words.length > SEARCH.length) {
		throw new Fault(
			'invalid-arguments',
			`A search has at most ${SEARCH.length} characters. Give a shorter part of the text.`,
		);
	}
	const pattern = new RegExp(words.replace(/[^\w\s]/g, '\\$&'), 'gi');
	pattern.lastIndex = offset;
	let shown = '';
	let shownUpTo = 0;
	let count = 0;
	let next: number | undefined;
	for (const { index } of text.matchAll(pattern)) {
		if (++count > SEARCH.counted) break;
		if (next !== undefined || index + words.length <= shownUpTo) continue;
		const { start, end } = around(text, index, words.length);
		const more = `${shown}\n[At offset ${start}]\n${sliceWhole(text, start, end)}`;
		if (shown !== '' && pieceFrom(more, 0, maxTokens) !== more) next = index;
		else [shown, shownUpTo] = [more, end];
	}
	const where = `${offset > 0 ? `from offset ${offset} on, ` : ''}in ${text.length} characters`;
	if (count === 0)
		return `[No match ${where}. The search is for plain text in any letter case, so try fewer or other words.]`;
	const total = count > SEARCH.counted ? `More than ${SEARCH.counted}` : count;
	const rest = next === undefined ? '' : `\n[For more matches, search again with offset ${next}.]`;
	return `[${total} ${count === 1 ? 'match' : 'matches'} ${where}]${shown}${rest}`;
}
