import type { Tool } from '../tool';
import { queryTerms } from './queryTerms';
import { termsOf } from './terms';
import { type ToolIndex, indexTools } from './toolIndex';

const MAX_QUERY_LENGTH = 2000;
/** A tool whose whole name is among the query's words scores this much more. */
const NAME_BONUS = 0.4;
/** A verb is too common to count by its rarity, yet it tells "create" from "delete". */
const ACTION = { leadingTerms: 3, factor: 2 };
const LOOKS_LIKE_IDENTIFIER = /[_.-]|\p{Ll}\p{Lu}/u;

/** By first tool, as a list that is filtered or joined from several servers is a new array each time. */
const indexes = new WeakMap<Tool, { tools: readonly Tool[]; index: ToolIndex }>();

function indexOf(tools: readonly Tool[]): ToolIndex {
	const known = indexes.get(tools[0]);
	const isSame =
		known?.tools.length === tools.length && tools.every((tool, at) => tool === known.tools[at]);
	if (isSame) return known.index;
	const index = indexTools(tools);
	indexes.set(tools[0], { tools: [...tools], index });
	return index;
}

/** The tools that match the query, the best first. The same tools again reuse their index. */
export function searchTools<T extends Tool>(tools: readonly T[], query: string): T[] {
	if (tools.length === 0) return [];
	const index = indexOf(tools);
	const text = query.trim().slice(0, MAX_QUERY_LENGTH);
	const positions = new Set([...named(text, tools, index), ...ranked(text, tools.length, index)]);
	return repeatsLast(
		[...positions].map((at) => tools[at]),
		text,
	);
}

/** The tools that the query calls by name: as a whole, or with an identifier among its words. */
function named(query: string, tools: readonly Tool[], index: ToolIndex): number[] {
	const words = query
		.split(/[\s,;:"'`()]+/)
		.filter(Boolean)
		.map((word) => word.replace(/[.?!]$/, ''));
	const names = [
		query,
		...words.filter((word) => words.length === 1 || LOOKS_LIKE_IDENTIFIER.test(word)),
	];
	return [...new Set(names)].flatMap((name) => {
		const positions = index.byName.get(name.toLowerCase()) ?? [];
		return [...positions.filter((at) => tools[at].name === name), ...positions];
	});
}

function ranked(query: string, toolCount: number, index: ToolIndex): number[] {
	const scores = new Float64Array(toolCount);
	const nameShares = new Float64Array(toolCount);
	const matches: number[] = [];
	for (const [term, weight] of queryTerms(query, index)) {
		for (const { at, score, nameShare } of index.postings.get(term) ?? []) {
			if (scores[at] === 0) matches.push(at);
			scores[at] += weight * score;
			nameShares[at] += Math.min(weight, 1) * nameShare;
		}
	}
	for (const at of matches) scores[at] *= 1 + NAME_BONUS * nameShares[at];
	const action = termsOf(query)
		.slice(0, ACTION.leadingTerms)
		.find((term) => index.actions.has(term));
	for (const { at, nameShare } of index.postings.get(action ?? '') ?? []) {
		if (nameShare > 0) scores[at] *= ACTION.factor;
	}
	return matches.sort((a, b) => scores[b] - scores[a] || a - b);
}

/** Tools are called by name, so a namesake takes a place at the top only when that name is asked for. */
function repeatsLast<T extends Tool>(tools: readonly T[], query: string): T[] {
	const seen = new Set<string>();
	const firsts: T[] = [];
	const repeats: T[] = [];
	for (const tool of tools) {
		(seen.has(tool.name) && tool.name !== query ? repeats : firsts).push(tool);
		seen.add(tool.name);
	}
	return [...firsts, ...repeats];
}
