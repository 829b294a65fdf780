// Finds tools by name, or by words for a task: BM25F over their names, descriptions and parameters.
import { Memo, isObject, processState } from '../../util';
import { listOf } from '../schema/resolvedSchema';
import { queryTerms, termsOf } from './searchTerms';
import type { Tool } from './tool';

/** How much a word counts in the name, the first sentence, the other sentences and the parameters. */
const FIELD_WEIGHTS = [5, 1.5, 0.4, 0.4];
/** BM25's usual constants. */
const SATURATION = 1.2;
const LENGTH_DISCOUNT = 0.75;
/** Models pad a search with common words, so a rare one counts more than in plain BM25. */
const RARITY_POWER = 1.5;
/** A tool whose whole name is among the query's words scores this much more. */
const NAME_BONUS = 0.4;
/** A query's verb is the first of its leading terms that begins or ends at least so many names. */
const VERB = { leadingTerms: 3, minNames: 3 };
const MAX_QUERY_LENGTH = 2000;
const MAX_FIELD_LENGTH = 10_000;
const MAX_PARAMETER_DEPTH = 4;
const NAME_JOINT = /[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u;
const LOOKS_LIKE_IDENTIFIER = /[_.-]|\p{Ll}\p{Lu}/u;

/** One term in one tool. */
interface Posting {
	/** The tool's position in the list. */
	at: number;
	score: number;
	/** The part of the tool's name that this term makes up, with rare words counting more. */
	nameShare: number;
}

/** One query in one tool. */
interface Match extends Posting {
	/** Equal for tools that answer the same terms of the query, its verb aside, and the same in their names. */
	pattern: bigint;
	isNamedWithVerb?: boolean;
}

function append<K, T>(lists: Map<K, T[]>, key: K, item: T): void {
	if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

function add(counts: Map<string, number>, key: string, amount = 1): void {
	counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** The texts that `FIELD_WEIGHTS` are for. */
function fieldsOf({ name, title = '', description, inputSchema }: Tool): string[] {
	const text = (description ?? '').trim();
	const end = text.search(/\n|。|\.\s|$/);
	const parameters = parameterText(inputSchema, MAX_PARAMETER_DEPTH);
	return [name, `${title} ${text.slice(0, end)}`, text.slice(end), parameters];
}

function parameterText(schema: unknown, levels: number): string {
	if (levels === 0 || !isObject(schema) || !isObject(schema.properties)) return '';
	const texts = Object.entries(schema.properties).flatMap(([name, property]) => {
		const about = isObject(property) ? [property.description, ...listOf(property.enum)] : [];
		return [name, ...about, parameterText(property, levels - 1)];
	});
	return texts.filter((text) => typeof text === 'string').join(' ');
}

/** For each tool, how often it holds each term, weighted by the field and its length. */
function weightedCounts(tools: string[][][]): Array<Map<string, number>> {
	const counts = tools.map(() => new Map<string, number>());
	FIELD_WEIGHTS.forEach((weight, field) => {
		const lengths = tools.map((fields) => fields[field].length).filter(Boolean);
		const usual = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
		tools.forEach(({ [field]: terms }, at) => {
			const length = 1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * terms.length) / usual;
			for (const term of terms) add(counts[at], term, weight / length);
		});
	});
	return counts;
}

class ToolIndex {
	/** Positions by lower-case name, with and without the `<server>__`. */
	readonly byName = new Map<string, number[]>();
	private readonly postings = new Map<string, Posting[]>();
	private readonly byInitial = new Map<string, string[]>();
	/** For each term, how many names begin or end with it. */
	private readonly verbs = new Map<string, number>();

	/** Each score is worked out here, so that a search only adds. */
	constructor(texts: string[][]) {
		const tools = texts.map((all) => all.map((text) => termsOf(text.slice(0, MAX_FIELD_LENGTH))));
		const counts = weightedCounts(tools);
		const holders = new Map<string, number>();
		for (const terms of counts) for (const term of terms.keys()) add(holders, term);
		const rarity = (term: string): number => {
			const count = holders.get(term) ?? 0;
			return Math.log(1 + (tools.length - count + 0.5) / (count + 0.5)) ** RARITY_POWER;
		};
		texts.forEach(([name], at) => {
			const nameTerms = new Set(tools[at][0]);
			const nameRarity = [...nameTerms].reduce((sum, term) => sum + rarity(term), 0);
			for (const [term, count] of counts[at]) {
				const score = (rarity(term) * count) / (count + SATURATION);
				const nameShare = nameTerms.has(term) ? rarity(term) / nameRarity : 0;
				append(this.postings, term, { at, score, nameShare });
			}
			const own = name.replace(/^.*?__/s, '');
			for (const one of new Set([name, own])) append(this.byName, one.toLowerCase(), at);
			const words = own.slice(0, MAX_FIELD_LENGTH).split(NAME_JOINT);
			for (const term of new Set([words[0], ...words.slice(-1)].flatMap(termsOf)))
				add(this.verbs, term);
		});
		for (const term of [...this.postings.keys()].sort()) append(this.byInitial, term[0], term);
	}

	/** The positions of the tools that match, the best first. */
	search(query: string): number[] {
		const verb = termsOf(query)
			.slice(0, VERB.leadingTerms)
			.find((term) => (this.verbs.get(term) ?? 0) >= VERB.minNames);
		const matches = new Map<number, Match>();
		const asked = queryTerms(query, this.postings, this.byInitial);
		const own = [...new Set([...asked.values()].flatMap(({ askedAs }) => askedAs))];
		for (const [term, { weight, askedAs }] of asked) {
			// Two bits for each of the query's terms: the tool holds it, and its name does.
			const held = askedAs
				.filter((one) => one !== verb)
				.reduce((bits, one) => bits | (1n << BigInt(2 * own.indexOf(one))), 0n);
			for (const { at, score, nameShare } of this.postings.get(term) ?? []) {
				const match = matches.get(at) ?? { at, score: 0, nameShare: 0, pattern: 0n };
				matches.set(at, match);
				match.score += weight * score;
				match.nameShare += Math.min(weight, 1) * nameShare;
				if (term === verb) match.isNamedWithVerb = nameShare > 0;
				match.pattern |= nameShare > 0 ? held | (held << 1n) : held;
			}
		}
		for (const match of matches.values()) match.score *= 1 + NAME_BONUS * match.nameShare;
		const ranked = [...matches.values()].sort((a, b) => b.score - a.score || a.at - b.at);
		if (verb === undefined) return ranked.map(({ at }) => at);

		// A verb is too common to score much, yet it tells create_task from delete_task. So tools that
		// otherwise match alike trade places among themselves, and those named with the verb lead.
		const alike = new Map<bigint, number[]>();
		const leading = ranked.filter((match) => match.isNamedWithVerb);
		for (const { pattern, at } of [...new Set([...leading, ...ranked])].reverse())
			append(alike, pattern, at);
		return ranked.map(({ pattern, at }) => alike.get(pattern)?.pop() ?? at);
	}
}

declare global {
	interface McpToolkitState {
		/** By the tools' text: each execution lists its tools anew, and mostly gets the same ones. */
		toolIndexes?: Memo<string[][], ToolIndex>;
		/** Spares the searches of a batch from reading every tool again, and keeps no list alive. */
		lastSearch?: WeakRef<{ tools: readonly Tool[]; index: ToolIndex }>;
	}
}

function indexOf(tools: readonly Tool[]): ToolIndex {
	const state = processState();
	const last = state.lastSearch?.deref();
	if (last?.tools.length === tools.length && tools.every((tool, at) => tool === last.tools[at]))
		return last.index;
	state.toolIndexes ??= new Memo(4, (texts) => new ToolIndex(texts));
	const index = state.toolIndexes.get(tools.map(fieldsOf));
	state.lastSearch = new WeakRef({ tools: [...tools], index });
	return index;
}

/** The tools that the query names, as a whole or by an identifier among its words, then the best matches. */
export function searchTools<T extends Tool>(tools: readonly T[], given: string): T[] {
	if (tools.length === 0) return [];
	const index = indexOf(tools);
	const query = given.trim().slice(0, MAX_QUERY_LENGTH);
	const words = (query.match(/[^\s,;:"'`()]+/g) ?? []).map((word) => word.replace(/[.?!]$/, ''));
	const identifiers = words.filter((one) => words.length === 1 || LOOKS_LIKE_IDENTIFIER.test(one));
	const named = [...new Set([query, ...identifiers])].flatMap((name) => {
		const positions = index.byName.get(name.toLowerCase()) ?? [];
		return [...positions.filter((at) => tools[at].name === name), ...positions];
	});
	const seen = new Set<string>();
	const [firsts, repeats]: T[][] = [[], []];
	// Tools are called by name, so a second of one name goes last, unless the query is that name.
	for (const at of new Set([...named, ...index.search(query)])) {
		const { name } = tools[at];
		(seen.has(name) && name !== query ? repeats : firsts).push(tools[at]);
		seen.add(name);
	}
	return [...firsts, ...repeats];
}
