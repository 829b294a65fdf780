// A list of tool names and globs, as typed or pasted. Commas, semicolons, `|` and line breaks
// separate its entries. Letter case, bullets, quotes and brackets count for nothing, so
// `a, b_*`, `- A` with `- b_*` below it, and `["a", "b_*"]` are the same list.
import { SERVER_SEPARATOR } from '../../settings';

/** The names that a tool goes by. */
export interface ToolNames {
	/** As its server calls it. */
	own: string;
	/** As users and models call it: with its server in front where there are several. */
	offered: string;
	/** With its server in front, for any server of a pasted configuration. */
	qualified?: string;
}

export interface ListEntry {
	/** Counted from 1. */
	line: number;
	/** The entry as one name, which may hold spaces. */
	whole: string;
	/** The names that it may stand for besides, each without a closing mark. */
	words: string[];
	/** It has a space, as "not write", or is a plain word at a line's end, as the heading "Except". */
	mayBeProse: boolean;
}

/** What pasting adds to a name. Names lose it too, so that one which has it can still be blocked. */
const PASTED_NOISE = /["'`“”‘’[\]\\\p{Default_Ignorable_Code_Point}]/gu;
const BULLET = /^(?:(?:[-*]|\d+[.)])\s+|•\s*)/;
const CLOSING_MARK = /(?:\(\))?[.:：]?$/;
export const LINE_BREAK = /\r\n?|\n/;

export function fold(text: string): string {
	return text.replace(PASTED_NOISE, '').toLowerCase();
}

export function isGlob(pattern: string): boolean {
	return /[*?]/.test(pattern);
}

/** No regular expression, as the server chooses the name. Only the last star is ever tried again. */
function matchesGlob(glob: string, name: string): boolean {
	let [inGlob, inName, star, afterStar] = [0, 0, -1, 0];
	while (inName < name.length) {
		if (glob[inGlob] === '*') {
			star = inGlob++;
			afterStar = inName;
		} else if (glob[inGlob] === '?' || glob[inGlob] === name[inName]) {
			inGlob++;
			inName++;
		} else {
			if (star === -1) return false;
			inGlob = star + 1;
			inName = ++afterStar;
		}
	}
	while (glob[inGlob] === '*') inGlob++;
	return inGlob === glob.length;
}

function wordsOf(whole: string, serverNames: string[]): string[] {
	const prefix = serverNames
		.map((name) => fold(name) + SERVER_SEPARATOR)
		.find((candidate) => whole.startsWith(candidate));
	// The spaces in a server's name separate nothing.
	const [first, ...others] = whole.slice(prefix?.length).split(/\s+/);
	return [(prefix ?? '') + first, ...others].map((word) => word.replace(CLOSING_MARK, ''));
}

export class ToolList {
	readonly entries: ListEntry[];
	/** Those for a tool's own name, and those with a server's name in front. */
	private readonly patterns: Array<{ names: Set<string>; globs: string[] }>;

	/** A list that `grants` reads "a b" as one name, and one that restricts as "a" and "b" too. */
	constructor(
		text: string,
		private readonly effect: 'grants' | 'restricts',
		serverNames: string[] = [],
	) {
		const lines = fold(text).split(LINE_BREAK);
		const cells = lines.flatMap((line, at) =>
			line
				.split(/[,;|，、]/)
				.map((cell, column, { length }) => [cell.trim(), at + 1, column === length - 1] as const),
		);
		// In a Markdown list, a lone star is an empty bullet and not the pattern for everything.
		const blank = cells.some(([cell]) => /^\*\s/.test(cell)) ? ['', '*'] : [''];
		this.entries = cells
			.filter(([cell]) => !blank.includes(cell))
			.map(([cell, line, endsLine], at, { length }) => {
				const whole = cell.replace(BULLET, '');
				const words = wordsOf(whole, serverNames);
				const mayBeHeading = endsLine && at < length - 1 && /^[\p{L}\p{M}]+$/u.test(words[0]);
				const names = effect === 'grants' ? [whole.replace(CLOSING_MARK, '')] : words;
				// "Get *" must not read as the pattern that matches everything.
				const specific = names.filter((name) => /[^*?]/.test(name));
				return { line, whole, words: specific, mayBeProse: mayBeHeading || words.length > 1 };
			});
		const all = [...new Set(this.entries.flatMap(({ whole, words }) => [whole, ...words]))];
		this.patterns = [false, true]
			.map((hasServer) => all.filter((one) => one.includes(SERVER_SEPARATOR) === hasServer))
			.map((some) => ({ names: new Set(some), globs: some.filter(isGlob) }));
	}

	/**
	 * The patterns that match the tool. `*file*` must not match by a lone server's name, which nobody
	 * sees. And no server may gain another's grant by putting that one's prefix in a tool's name.
	 */
	matching({ own, offered, qualified = own }: ToolNames): string[] {
		if (this.entries.length === 0) return [];
		const grants = this.effect === 'grants';
		const compared = [grants ? [own] : [own, offered], [qualified, grants ? offered : own]];
		return this.patterns.flatMap(({ names, globs }, at) =>
			[...new Set(compared[at])]
				.map(fold)
				.flatMap((name) => [
					...(names.has(name) ? [name] : []),
					...globs.filter((glob) => matchesGlob(glob, name)),
				]),
		);
	}

	has(names: ToolNames): boolean {
		return this.matching(names).length > 0;
	}

	/** The names in the entries that match none of the tools. An entry that matches as a whole has none. */
	unmatchedAmong(tools: ToolNames[]): string[] {
		const matched = new Set(tools.flatMap((names) => this.matching(names)));
		return this.entries
			.filter(({ whole }) => !matched.has(whole))
			.flatMap(({ words }) => words.filter((word) => !matched.has(word)));
	}
}
