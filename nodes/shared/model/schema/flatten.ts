import { type JsonObject, isObject, listOf, resolveRef } from '../../../mcp';

/** A schema with its `$ref` and `allOf` folded in. */
export interface Flat {
	keywords: Map<string, unknown>;
	/** For each property, every schema that it must satisfy. */
	properties: Map<string, unknown[]>;
	required: Set<string>;
	/** The branches of each `anyOf` and `oneOf`. */
	unions: Array<readonly unknown[]>;
	/** The schemas that were folded in. */
	parts: Set<JsonObject>;
	/** Keywords that a second part sets differently. */
	clashes: Array<[string, unknown]>;
	unresolved: string[];
	/** Whether some part accepts no value at all. */
	impossible: boolean;
	/** Whether parts were left unread. */
	cut: boolean;
	/** How many entries were read. */
	size: number;
}

const FOLDED = new Set(['$ref', 'allOf', 'anyOf', 'oneOf', 'properties', 'required']);

/** Folds schemas that must all hold into one. The nearest part wins, so a `$ref` can be annotated. */
export function flatten(schemas: readonly unknown[], root: JsonObject, maxParts: number): Flat {
	const flat: Flat = {
		keywords: new Map(),
		properties: new Map(),
		required: new Set(),
		unions: [],
		parts: new Set(),
		clashes: [],
		unresolved: [],
		impossible: false,
		cut: false,
		size: 0,
	};
	const queue = [...schemas];
	for (const part of queue) {
		if (part === false) flat.impossible = true;
		if (!isObject(part) || flat.parts.has(part)) continue;
		if (flat.parts.size >= maxParts) return { ...flat, cut: true };
		absorb(flat, part);
		if (typeof part.$ref === 'string') {
			const target = resolveRef(root, part.$ref);
			if (target === undefined) flat.unresolved.push(part.$ref);
			queue.push(target);
		}
		for (const ref of [part.$dynamicRef, part.$recursiveRef])
			if (typeof ref === 'string') flat.unresolved.push(ref);
		queue.push(...listOf(part.allOf).slice(0, maxParts));
	}
	return flat;
}

function absorb(flat: Flat, part: JsonObject): void {
	flat.parts.add(part);
	const keywords = Object.entries(part);
	for (const [keyword, value] of keywords) {
		if (FOLDED.has(keyword)) continue;
		if (keyword === 'not' && isObject(value) && Object.keys(value).length === 0)
			flat.impossible = true;
		else if (!flat.keywords.has(keyword)) flat.keywords.set(keyword, value);
		else if (flat.keywords.get(keyword) !== value) flat.clashes.push([keyword, value]);
	}
	const properties = isObject(part.properties) ? Object.entries(part.properties) : [];
	for (const [name, schema] of properties) {
		flat.properties.set(name, [...(flat.properties.get(name) ?? []), schema]);
		// Draft 3 marks the property itself, and some servers still do.
		if (isObject(schema) && schema.required === true) flat.required.add(name);
	}
	for (const name of listOf(part.required)) if (typeof name === 'string') flat.required.add(name);
	flat.unions.push(...[listOf(part.anyOf), listOf(part.oneOf)].filter((union) => union.length > 0));
	flat.size += keywords.length + properties.length + listOf(part.required).length;
}
