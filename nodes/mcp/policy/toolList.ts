// A typed list of tool names and globs, as in Allowed Tools.
import { GlobSet } from './globs';

export const SERVER_SEPARATOR = '__';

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
	/** The entry as one name, which may hold spaces. */
	whole: string;
	/** The entry as names that spaces separate, each without a closing mark. */
	words: string[];
	/** Whether only a line break parts it from the next entry. */
	runsOn: boolean;
}

/** What pasting adds to a name. Names lose it too, so that one which has it can still be blocked. */
const PASTED_NOISE = /["'`“”‘’[\]\\\p{Default_Ignorable_Code_Point}]/gu;

function fold(text: string): string {
	return text.replace(PASTED_NOISE, '').toLowerCase();
}

function wordsOf(whole: string, serverNames: string[]): string[] {
	const prefix = serverNames
		.map((name) => fold(name) + SERVER_SEPARATOR)
		.find((candidate) => whole.startsWith(candidate));
	// The spaces in a server's name separate nothing.
	const [first, ...others] = whole.slice(prefix?.length).split(/\s+/);
	return [(prefix ?? '') + first, ...others].map((word) => word.replace(/(?:\(\))?[.:：]?$/, ''));
}

/** "Get *" must not read as the pattern that matches everything. */
function patternsOf({ whole, words }: ListEntry): string[] {
	return [...new Set([whole, ...words.filter((word) => /[^*?]/.test(word))])];
}

/** The entries of a list as typed, without their bullets. */
function entriesOf(text: string, serverNames: string[]): ListEntry[] {
	const groups = fold(text)
		.split(/[,;|，、]/)
		.map((group) => group.split(/[\r\n]/).map((line) => line.trim()));
	// In a Markdown list, a lone star is an empty bullet and not the pattern for everything.
	const blank = groups.flat().some((line) => /^\*\s/.test(line)) ? ['', '*'] : [''];
	return groups.flatMap((group) =>
		group
			.filter((line) => !blank.includes(line))
			.map((line) => line.replace(/^(?:[-*]\s+|•\s*)/, ''))
			.map((whole, at, { length }) => ({
				whole,
				words: wordsOf(whole, serverNames),
				runsOn: at < length - 1,
			})),
	);
}

export class ToolList {
	readonly entries: ListEntry[];
	private readonly plain: GlobSet;
	private readonly prefixed: GlobSet;

	/** A list that `grants` reads a name narrowly, and one that restricts reads it widely. */
	constructor(
		text: string,
		private readonly effect: 'grants' | 'restricts',
		serverNames: string[] = [],
	) {
		this.entries = entriesOf(text, serverNames);
		const patterns = this.entries.flatMap(patternsOf);
		this.plain = new GlobSet(patterns.filter((pattern) => !pattern.includes(SERVER_SEPARATOR)));
		this.prefixed = new GlobSet(patterns.filter((pattern) => pattern.includes(SERVER_SEPARATOR)));
	}

	/**
	 * `*file*` is not about a lone server's name, which nobody sees in its tools' names. And among
	 * several servers, none may pass for another by putting its prefix in a tool's name.
	 */
	matching({ own, offered, qualified = own }: ToolNames): string[] {
		if (this.entries.length === 0) return [];
		const [plainNames, prefixedNames] =
			this.effect === 'grants'
				? [[own], [qualified, offered]]
				: [
						[own, offered],
						[qualified, own],
					];
		return [
			...[...new Set(plainNames)].flatMap((name) => this.plain.matching(fold(name))),
			...[...new Set(prefixedNames)].flatMap((name) => this.prefixed.matching(fold(name))),
		];
	}

	has(names: ToolNames): boolean {
		return this.matching(names).length > 0;
	}

	/** The patterns that match at least one of the tools. */
	matchedAmong(tools: ToolNames[]): Set<string> {
		return new Set(tools.flatMap((names) => this.matching(names)));
	}

	/** The names that match none of the tools. An entry that matches as a whole has none. */
	unmatchedAmong(tools: ToolNames[]): string[] {
		const matched = this.matchedAmong(tools);
		return this.entries
			.filter(({ whole }) => !matched.has(whole))
			.flatMap(({ words }) => words.filter((word) => /[^*?]/.test(word) && !matched.has(word)));
	}
}
