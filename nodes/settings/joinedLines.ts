// A one-line field turns pasted line breaks into spaces. Where the line could be read in two ways,
// and the wrong one would pass unnoticed, it is refused.
import { invalid } from './text';

/** `nk-1 region=eu`, but not `host=db user=kim`, `--flag a=b` or `text/html; charset=utf-8`. */
const THEN_AN_ENTRY = /^(?:[^\s="'“‘([{-][^\s=]*=*(?<![,;])\s+){1,2}[A-Za-z_][\w.-]*=[^\s=]/;
/** The comment's sentence runs into the entry, as in `Set A=1`, or on after it: `A=1 to turn it on`. */
const LEADS_INTO_ENTRY = /\b(?:set|use|add|with|e\.g\.)$/i;
const THEN_WORDS = /^[^\s"'“‘([{]+\s+\p{Ll}+\s+[^\s#]/u;

/** `value` is as typed, with any quotes. */
export function refuseSecondEntry(value: string, where: string): void {
	if (!THEN_AN_ENTRY.test(value)) return;
	throw invalid(
		`${where} seems to hold a second entry, as if two lines had been joined. Enter each by itself or, if it is all one value, put that value in quotes.`,
	);
}

/** For the entry right after a comment on the same line. */
export function refuseEntryInComment(comment: string, value: string, where: string): void {
	if (!LEADS_INTO_ENTRY.test(comment.trimEnd()) && !THEN_WORDS.test(value)) return;
	throw invalid(
		`${where} may be part of the comment before it, as the lines were joined into one. Leave the comment out.`,
	);
}
