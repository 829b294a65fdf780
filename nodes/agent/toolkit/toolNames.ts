// The names under which a model is offered a toolkit's tools. Providers take only a few characters.
import { createHash } from 'node:crypto';

/** The toolkit's own tools. */
export const SEARCH_PAIR = ['search_tools', 'call_tool'];
export const READER = 'read_result';
export const SCRIPT = 'run_script';

const MAX_LENGTH = 64;
const MAX_PREFIX_LENGTH = 32;
const TAG_LENGTH = 6;
const ACCEPTED = /^[a-zA-Z_][\w-]{0,63}$/;

/**
 * The name under which a model is offered each tool: `<node>_<tool>`, or `<node>_<tag>_<tool>`
 * where that is too long, had to be respelled or could be another tool's. The tag is a hash of both
 * real names, so a name never passes to a different tool when the server's list changes.
 */
export function offeredNames(
	nodeName: string,
	toolNames: readonly string[],
	otherNodeNames: readonly string[],
): string[] {
	const prefix = prefixOf(nodeName);
	const others = otherNodeNames.filter((other) => other !== nodeName);
	const otherPrefixes = others.map((other) => `${prefixOf(other)}_`.toLowerCase());
	// Where nodes "a" and "a_b" could both say "a_b_c", the longer prefix keeps it.
	const rivals = otherPrefixes.filter((other) => other.length > prefix.length);
	const spellings = new Map<string, number>();
	for (const tool of new Set(toolNames))
		spellings.set(tool.toLowerCase(), (spellings.get(tool.toLowerCase()) ?? 0) + 1);

	const taken = new Set<string>();
	const claim = (name: string | undefined, foreign: readonly string[]): string | undefined => {
		if (name === undefined || !ACCEPTED.test(name)) return undefined;
		const key = name.toLowerCase();
		// A node that is a single tool goes by its prefix alone.
		if (taken.has(key) || foreign.some((other) => `${key}_`.startsWith(other))) return undefined;
		taken.add(key);
		return name;
	};

	const untagged = toolNames.map((tool) =>
		spellings.get(tool.toLowerCase()) === 1
			? (claim(`${prefix}_${tool}`, rivals) ??
				claim(squeezed(nodeName, tool, others), otherPrefixes))
			: undefined,
	);
	const attempts = new Map<string, number>();
	return toolNames.map((tool, index) => {
		let name = untagged[index];
		while (name === undefined) {
			const attempt = attempts.get(tool) ?? 0;
			attempts.set(tool, attempt + 1);
			name = claim(tagged(prefix, tagOf(nodeName, tool, attempt), tool), []);
		}
		return name;
	});
}

function prefixOf(nodeName: string): string {
	const prefix = respell(nodeName).replace(/^(?=[\d-])/, '_');
	return prefix.slice(0, MAX_PREFIX_LENGTH) || 'MCP';
}

function respell(text: string): string {
	const unaccented = text.normalize('NFKD').replace(/\p{M}/gu, '');
	return unaccented
		.split(/[^\w-]+/)
		.filter(Boolean)
		.join('_');
}

function tagged(prefix: string, tag: string, tool: string): string {
	// The end is kept, because what comes before a long name is mostly its server or its group.
	const ending = `${tag}_${respell(tool).slice(tag.length + 1 - MAX_LENGTH)}`;
	const head = prefix.slice(0, Math.max(0, MAX_LENGTH - ending.length - 1));
	return head ? `${head}_${ending}` : ending;
}

/** A name that leaves no room for a whole tag gets as much of one as tells the nodes apart. */
function squeezed(nodeName: string, tool: string, others: readonly string[]): string | undefined {
	const room = MAX_LENGTH - tool.length;
	if (room < 0 || room > TAG_LENGTH) return undefined;
	const lead = tagOf(nodeName).slice(0, room);
	return others.some((other) => tagOf(other).startsWith(lead)) ? undefined : lead + tool;
}

/** Letters only, so that it can begin a name. */
function tagOf(...parts: Array<string | number>): string {
	const hash = createHash('sha256').update(JSON.stringify(parts)).digest();
	return String.fromCharCode(...hash.subarray(0, TAG_LENGTH).map((byte) => 97 + (byte % 26)));
}
