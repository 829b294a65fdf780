// A catalogue beside the limits that name its tools and their parameters.
import { messageOf } from '../../util';
import { unreadableLimits } from '../policy/argumentLimits';
import type { ArgumentRule, RuledTool } from '../policy/argumentRule';
import { withoutFixed } from '../policy/fixedArguments';
import { refuseSentences } from '../policy/policy';
import { assertLimitsFit, limitWarnings } from '../policy/review';
import type { ClientSettings } from '../settings';
import type { CatalogueEntry, ServerCatalogue } from './catalogue';
import type { Tool } from './tool';

export function asRuled({ names, definition }: CatalogueEntry): RuledTool {
	return { names, schema: definition.inputSchema };
}

function ruledTools(catalogues: ServerCatalogue[]): RuledTool[] {
	return catalogues.flatMap(({ entries }) => entries.map(asRuled));
}

function hasLimits({
	policy: { allowed, blocked, pasted },
	limits,
	fixed,
}: ClientSettings): boolean {
	return (
		Boolean(allowed) || blocked.entries.length + pasted.size + limits.length + fixed.length > 0
	);
}

/** The rules without their values, which may differ by item. */
function shapeOf(...lists: ArgumentRule[][]): string {
	return JSON.stringify(
		lists.map((rules) => rules.map(({ tools, name }) => [tools.entries, name])),
	);
}

interface Review {
	catalogues: ServerCatalogue[];
	shape: string;
	warnings: string[];
}

/** A catalogue is kept for one policy, so a review that has passed holds while the rules are the same. */
const passed = new WeakMap<ServerCatalogue, Review>();

function warningsAfterReview(client: ClientSettings, catalogues: ServerCatalogue[]): string[] {
	const shape = shapeOf(client.limits, client.fixed);
	const last = passed.get(catalogues[0]);
	if (last?.shape === shape && catalogues.every((one, at) => one === last.catalogues[at]))
		return last.warnings;
	const tools = ruledTools(catalogues);
	assertLimitsFit(client, tools);
	const warnings = limitWarnings(client, tools);
	passed.set(catalogues[0], { catalogues, shape, warnings });
	return warnings;
}

/** Throws where the limits do not fit the tools of these servers, and warns where they fit badly. */
export function reviewLimits(client: ClientSettings, catalogues: ServerCatalogue[]): void {
	if (catalogues.length === 0 || !hasLimits(client)) return;
	// An entry may be meant for a server that is not among them. Only a sentence must not wait for it.
	if (catalogues.length < client.servers.length) {
		const names = catalogues.flatMap(({ entries }) => entries.map((entry) => entry.names));
		return refuseSentences(client.policy, names);
	}
	for (const warning of warningsAfterReview(client, catalogues))
		client.recorder?.warn(client.mask(warning));
}

/** All that is wrong with the limits, for a report. `catalogues` are those of the servers that answered. */
export async function limitProblems(
	client: ClientSettings,
	catalogues: ServerCatalogue[],
): Promise<string[]> {
	const problems = [...client.unobeyed, ...(await unreadableLimits(client.limits))];
	try {
		if (catalogues.length === client.servers.length)
			problems.push(...warningsAfterReview(client, catalogues));
	} catch (error) {
		problems.unshift(messageOf(error));
	}
	return problems.map(client.mask);
}

/** The search index is kept by array, so the same rules must give the same array. */
const hidden = new WeakMap<ServerCatalogue, Map<string, Tool[]>>();

/** The tools that the policy lets through, without the parameters that are fixed. */
export function toolsToOffer({ fixed }: ClientSettings, catalogue: ServerCatalogue): Tool[] {
	if (fixed.length === 0) return catalogue.tools;
	const shape = shapeOf(fixed);
	const known = hidden.get(catalogue) ?? new Map<string, Tool[]>();
	const tools =
		known.get(shape) ??
		catalogue.entries
			.filter(({ withheld }) => !withheld)
			.map((entry) => ({ ...entry.offered, inputSchema: withoutFixed(asRuled(entry), fixed) }));
	hidden.set(catalogue, known.set(shape, tools));
	return tools;
}
