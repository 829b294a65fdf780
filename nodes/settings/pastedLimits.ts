// The keys of a desktop client's server entry that limit what the server may do.

/** The lists of tools in a server's pasted entry, by the key that holds each. */
export interface PastedLists {
	allowed: Array<{ key: string; names: string[] }>;
	blocked: Array<{ key: string; names: string[] }>;
}

import { type JsonNode, type ObjectNode, childOf, textOf } from './looseJson';

const BLOCK_LIST = /^(?:disabled|excluded?|blocked|denied|disallowed)[_-]?tools$/i;
const ALLOW_LIST = /^(?:(?:enabled|included?|allowed)[_-]?)?tools$/i;
const PROMISES_SAFETY = /sandbox|read[_-]?only|approval|confirm|permission|tool[_-]?filter/i;
/** Nothing, or no limit. An empty list of allowed tools is what a template holds. */
const ASKS_NOTHING = /^(?:|false|null|never|auto|\{\}|\[\])$/;
/** No limit either, except in a list of blocked tools. */
const EVERYTHING = '["*"]';

export interface PastedLimits extends PastedLists {
	/** The keys that promise a limit which this package cannot keep. */
	unobeyed: string[];
}

function namesIn(node: JsonNode): string[] | undefined {
	const items = node.type === 'array' ? node.items : [node];
	return items.every(({ type }) => type === 'string') ? items.map(textOf) : undefined;
}

export function pastedLimitsOf(entry: ObjectNode): PastedLimits | undefined {
	const nested = childOf(entry, 'tool_configuration');
	const limits: PastedLimits = { allowed: [], blocked: [], unobeyed: [] };
	for (const [key, node] of [
		...entry.entries,
		...(nested?.type === 'object' ? nested.entries : []),
	]) {
		const kind = BLOCK_LIST.test(key) ? 'blocked' : ALLOW_LIST.test(key) && 'allowed';
		const text = textOf(node);
		if (ASKS_NOTHING.test(text) || (text === EVERYTHING && kind !== 'blocked')) continue;
		const names = kind && namesIn(node);
		if (kind && names) limits[kind].push({ key, names });
		else if (kind || PROMISES_SAFETY.test(key)) limits.unobeyed.push(key);
	}
	return Object.values(limits).some(({ length }) => length > 0) ? limits : undefined;
}
