import { stem } from 'porter2';

const UNSPACED =
	'\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD_OR_RUN = new RegExp(
	`((?:(?=[\\p{L}\\p{M}])[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`,
	'gu',
);
const IDENTIFIER_JOINT = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s\b)\p{Ll})/u;
const ACCENTS = /[\u0300-\u036f]/g;

/** English words that only hold a sentence together. */
const FUNCTION_WORDS = new Set(
	'a an and are as at be been but by can do does for from has have how i if in into is it its me my of on or our such than that the their them then there these they this those to was we were what when which will with would you your'.split(
		' ',
	),
);

/** The text as the index holds it: word stems, and character pairs where a script has no spaces. */
export function termsOf(text: string): string[] {
	const terms: string[] = [];
	const unaccented = text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC');
	for (const [word, run] of unaccented.matchAll(WORD_OR_RUN)) {
		if (run) {
			const characters = [...run];
			characters.forEach((character, at) => {
				terms.push(character);
				if (at > 0) terms.push(characters[at - 1] + character);
			});
			continue;
		}
		const parts = word.split(IDENTIFIER_JOINT);
		// "GitHub" is found by "github" as well as by its parts.
		if (parts.length > 1) parts.push(word);
		for (const part of parts) {
			const lower = part.toLowerCase();
			if (!FUNCTION_WORDS.has(lower)) terms.push(stem(lower));
		}
	}
	return terms;
}
