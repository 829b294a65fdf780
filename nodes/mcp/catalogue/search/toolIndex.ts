import { Memo, isObject } from '../../../util';
import { listOf } from '../../schema/schemaKeywords';
import type { Tool } from '../tool';
import { termsOf } from './terms';

/** How much a word counts in the name, the first sentence, the other sentences and the parameters. */
const FIELD_WEIGHTS = [5, 1.5, 0.4, 0.4];
/** BM25's usual constants. */
const SATURATION = 1.2;
const LENGTH_DISCOUNT = 0.75;
/** Models pad a search with common words, so a rare one counts more than in plain BM25. */
const RARITY_POWER = 1.5;
const MAX_FIELD_LENGTH = 10_000;
const MAX_PARAMETER_DEPTH = 4;
const MIN_ACTION_USES = 3;
const NAME_JOINT = /[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u;

export interface Posting {
	/** The tool's position in the list. */
	at: number;
	score: number;
	/** The part of the tool's name that this term makes up, with rare words counting more. */
	nameShare: number;
}

export interface ToolIndex {
	postings: Map<string, Posting[]>;
	sortedTerms: string[];
	/** Positions by lower-case name, with and without the `<server>__`. */
	byName: Map<string, number[]>;
	/** Terms that begin or end several names, as the verbs of a catalogue do. */
	actions: Set<string>;
}

/** All that an index is made from. */
interface ToolText {
	name: string;
	fields: string[];
}

/** Each execution lists the tools anew, and mostly gets the same ones. */
const recent = new Memo(4, buildIndex);

export function indexTools(tools: readonly Tool[]): ToolIndex {
	return recent.get(tools.map((tool) => ({ name: tool.name, fields: fieldsOf(tool) })));
}

/** A BM25F index. Each score is worked out here, so that a search only adds. */
function buildIndex(tools: ToolText[]): ToolIndex {
	const documents = tools.map(({ fields }) =>
		fields.map((text) => termsOf(text.slice(0, MAX_FIELD_LENGTH))),
	);
	const usualLengths = FIELD_WEIGHTS.map((_, field) =>
		mean(documents.map((fields) => fields[field].length).filter(Boolean)),
	);
	const counts = documents.map((fields) => weightedCounts(fields, usualLengths));

	const holders = new Map<string, number>();
	for (const terms of counts)
		for (const term of terms.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
	const rarity = (term: string): number => {
		const count = holders.get(term) ?? 0;
		return Math.log(1 + (tools.length - count + 0.5) / (count + 0.5)) ** RARITY_POWER;
	};

	const postings = new Map<string, Posting[]>();
	const byName = new Map<string, number[]>();
	tools.forEach((tool, at) => {
		const nameTerms = new Set(documents[at][0]);
		const nameRarity = [...nameTerms].reduce((sum, term) => sum + rarity(term), 0);
		for (const [term, count] of counts[at]) {
			const score = (rarity(term) * count) / (count + SATURATION);
			append(postings, term, {
				at,
				score,
				nameShare: nameTerms.has(term) ? rarity(term) / nameRarity : 0,
			});
		}
		const name = tool.name.toLowerCase();
		append(byName, name, at);
		if (name.includes('__')) append(byName, name.slice(name.indexOf('__') + 2), at);
	});
	return { postings, sortedTerms: [...postings.keys()].sort(), byName, actions: actionsOf(tools) };
}

function actionsOf(tools: ToolText[]): Set<string> {
	const counts = new Map<string, number>();
	for (const { name } of tools) {
		const words = (name.slice(0, MAX_FIELD_LENGTH).split('__').at(-1) ?? '').split(NAME_JOINT);
		for (const term of new Set([words[0], ...words.slice(-1)].flatMap(termsOf)))
			counts.set(term, (counts.get(term) ?? 0) + 1);
	}
	return new Set([...counts].filter(([, count]) => count >= MIN_ACTION_USES).map(([term]) => term));
}

function fieldsOf(tool: Tool): string[] {
	const description = (tool.description ?? '').trim();
	const end = description.search(/\n|。|\.\s|$/);
	return [
		tool.name,
		`${tool.title ?? ''} ${description.slice(0, end)}`,
		description.slice(end),
		parameterText(tool.inputSchema, MAX_PARAMETER_DEPTH),
	];
}

function parameterText(schema: unknown, levels: number): string {
	if (levels === 0 || !isObject(schema) || !isObject(schema.properties)) return '';
	const texts = Object.entries(schema.properties).map(([name, property]) => {
		const about = isObject(property) ? [property.description, ...listOf(property.enum)] : [];
		return [
			name,
			...about.filter((text) => typeof text === 'string'),
			parameterText(property, levels - 1),
		].join(' ');
	});
	return texts.join(' ');
}

function weightedCounts(
	fields: readonly string[][],
	usualLengths: readonly number[],
): Map<string, number> {
	const counts = new Map<string, number>();
	fields.forEach((terms, field) => {
		const length = 1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * terms.length) / usualLengths[field];
		for (const term of terms)
			counts.set(term, (counts.get(term) ?? 0) + FIELD_WEIGHTS[field] / length);
	});
	return counts;
}

function mean(numbers: readonly number[]): number {
	return numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
	const list = lists.get(key);
	if (list) list.push(item);
	else lists.set(key, [item]);
}
