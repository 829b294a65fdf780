// A tool as its server lists it, and the names that are nearest to a mistyped one.
import { type JsonObject, isObject, parseJson, textOrNothing } from '../../util';

export interface Tool {
	name: string;
	title?: string;
	description?: string;
	inputSchema: JsonObject;
	outputSchema?: JsonObject;
	annotations?: JsonObject;
}

/** Undefined where the entry has no name. A part of the wrong type is left out. */
export function readTool(entry: JsonObject): Tool | undefined {
	const { name, inputSchema, outputSchema, annotations } = entry;
	if (typeof name !== 'string' || name === '') return undefined;
	const schema = typeof inputSchema === 'string' ? parseJson(inputSchema) : inputSchema;
	const hasSchema = isObject(schema) && Object.keys(schema).length > 0;
	return {
		name,
		title: textOrNothing(entry.title),
		description: textOrNothing(entry.description),
		inputSchema: hasSchema ? schema : { type: 'object', properties: {} },
		outputSchema: isObject(outputSchema) ? outputSchema : undefined,
		annotations: isObject(annotations) ? annotations : undefined,
	};
}

const MAX_SUGGESTIONS = 5;
const MAX_COMPARED_LENGTH = 200;
const MIN_LIKENESS = 0.3;

/** Up to five names that look like the given one, the nearest first. */
export function nearestNames(name: string, names: readonly string[]): string[] {
	const wanted = plain(name);
	if (wanted === '') return [];
	const wantedPairs = pairsOf(wanted);
	const likeness = (candidate: string): number => {
		const pairs = pairsOf(plain(candidate));
		const shared = [...pairs].filter((pair) => wantedPairs.has(pair)).length;
		return (2 * shared) / (pairs.size + wantedPairs.size);
	};
	return [...new Set(names)]
		.map((candidate) => {
			// The `<server>__` before a tool's name is easily left out.
			const withoutServer = candidate.slice(candidate.indexOf('__') + 1);
			return { candidate, score: Math.max(likeness(candidate), 0.99 * likeness(withoutServer)) };
		})
		.filter(({ score }) => score >= MIN_LIKENESS)
		.sort((a, b) => b.score - a.score)
		.slice(0, MAX_SUGGESTIONS)
		.map(({ candidate }) => candidate);
}

/** A sentence to append to a message, or nothing where no name is near. */
export function suggestNames(name: string, names: readonly string[]): string {
	const nearest = nearestNames(name, names);
	return nearest.length > 0 ? ` The nearest names are: ${nearest.join(', ')}.` : '';
}

function plain(name: string): string {
	return name
		.slice(0, MAX_COMPARED_LENGTH)
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');
}

/** Neighbouring characters, which survive typos and swapped words. The ends count too. */
function pairsOf(text: string): Set<string> {
	const padded = ` ${text} `;
	return new Set(Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2)));
}
