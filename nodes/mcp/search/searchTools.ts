import type { Tool } from '../tools/tool';
import { termsOf } from './terms';

const indexes = new WeakMap<readonly Tool[], Array<Set<string>>>();

/** The tools that match the query, the best first. */
export function searchTools<T extends Tool>(tools: readonly T[], query: string): T[] {
	const index =
		indexes.get(tools) ??
		tools.map((tool) => new Set(termsOf(`${tool.name} ${tool.description ?? ''}`)));
	indexes.set(tools, index);
	const terms = termsOf(query);
	return tools
		.map((tool, at) => ({
			tool,
			score:
				tool.name === query.trim()
					? terms.length + 1
					: terms.filter((term) => index[at].has(term)).length,
		}))
		.filter(({ score }) => score > 0)
		.sort((a, b) => b.score - a.score)
		.map(({ tool }) => tool);
}
