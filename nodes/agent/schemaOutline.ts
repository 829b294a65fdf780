// A schema that is too large to show, cut down to what a first call needs.
import { listOf, resolveRef } from '../mcp';
import { type JsonObject, fits, isObject, shorten } from '../util';

interface Detail {
	levels: number;
	/** Of a description. */
	characters: number;
	/** Of one object, and of one list of values or alternatives. */
	members: number;
}

/** From the most to the least. */
const DETAILS: Detail[] = [
	{ levels: 3, characters: 120, members: 100 },
	{ levels: 2, characters: 200, members: 100 },
	{ levels: 2, characters: 60, members: 100 },
	{ levels: 1, characters: 200, members: 200 },
	{ levels: 1, characters: 0, members: 200 },
	{ levels: 1, characters: 0, members: 40 },
	{ levels: 1, characters: 0, members: 5 },
];
const BRANCHES = ['anyOf', 'oneOf', 'allOf'];
/** Shared definitions can fan out to any size, and an outline of more parts never fits. */
const MAX_PARTS = 3000;
const MAX_NESTING = 12;

/** The parameters of an object schema, the required ones first. */
export function parametersOf({ properties, required }: JsonObject): Array<[string, unknown]> {
	const needed = new Set(listOf(required));
	const entries = Object.entries(isObject(properties) ? properties : {});
	return entries.sort(([a], [b]) => Number(needed.has(b)) - Number(needed.has(a)));
}

function outlineAt(root: JsonObject, detail: Detail): JsonObject | undefined {
	let parts = 0;
	const outline = (given: unknown, levels: number, nesting: number): JsonObject => {
		if (!isObject(given) || ++parts > MAX_PARTS || nesting > MAX_NESTING) return {};
		const target = typeof given.$ref === 'string' ? resolveRef(root, given.$ref) : undefined;
		const schema = isObject(target) ? { ...target, ...given } : given;
		const { type, description, items, required } = schema;
		const within = (member: unknown, left: number) => outline(member, left, nesting + 1);
		const all = levels > 0 ? parametersOf(schema) : [];
		const shown = all.slice(0, detail.members);
		const isDescribed = typeof description === 'string' && detail.characters > 0;
		const values = listOf(schema.enum);
		const branches = BRANCHES.filter((key) => key in schema && detail.characters > 0).map((key) => [
			key,
			listOf(schema[key])
				.slice(0, detail.members)
				.map((branch) => within(branch, levels)),
		]);
		return {
			type,
			...(isDescribed && { description: shorten(description, detail.characters) }),
			...(values.length > 0 && detail.characters > 0 && values.length <= 20 && { enum: values }),
			...(shown.length > 0 && {
				required: listOf(required).slice(0, detail.members),
				properties: Object.fromEntries(shown.map(([key, one]) => [key, within(one, levels - 1)])),
			}),
			...(shown.length < all.length && { parametersLeftOut: all.length - shown.length }),
			...(isObject(items) && { items: within(items, levels) }),
			...Object.fromEntries(branches),
		};
	};
	const result = outline(root, detail.levels, 0);
	return parts > MAX_PARTS ? undefined : result;
}

/** The required and top-level parameters, with as much below them as fits. */
export function outlineOf(schema: JsonObject, maxTokens: number): JsonObject {
	for (const detail of DETAILS) {
		const outline = outlineAt(schema, detail);
		if (outline && fits(JSON.stringify(outline), maxTokens)) return outline;
	}
	return { type: 'object' };
}
