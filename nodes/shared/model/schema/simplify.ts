import { type JsonObject, isObject, listOf } from '../../../mcp';
import { flatten, type Flat } from './flatten';
import { boundsFor, descriptionOf, notesOn, STRUCTURAL, typesOf, valuesOf } from './keywords';
import type { Shape } from './shape';
import { unite } from './unite';
import { outline, quote } from './wording';

const MAX_DEPTH = 10;
const MAX_UNION_DEPTH = 8;
const MAX_PARTS = 64;
/** Sizes are roughly characters. Past the first nothing is nested; past the second only names remain. */
const MAX_NESTED_SIZE = 200_000;
const MAX_SIZE = 400_000;
const MAX_VALUES = 1000;
const SIZE_OF_ENTRY = 10;
const TOO_LARGE = 'Further details are left out, as the schema is too large or too deep';

interface Place {
	root: JsonObject;
	spent: { size: number };
	name: string;
	depth: number;
	/** The schemas being expanded around this one, to notice recursion. */
	ancestors: ReadonlyArray<{ name: string; parts: readonly JsonObject[] }>;
	/** The unions being expanded for this same value. */
	unions: readonly unknown[];
}

/** Reduces any JSON Schema to a finite tree with one type at each place. */
export function simplify(root: JsonObject): Shape {
	const place = {
		root,
		spent: { size: 0 },
		name: 'the arguments',
		depth: 0,
		ancestors: [],
		unions: [],
	};
	const shape = shapeOf([{ type: 'object' }, root], place);
	return shape?.type === 'object' ? shape : { type: 'object', notes: [] };
}

/** The shape of a value that satisfies all the schemas, or undefined where none can. */
function shapeOf(schemas: readonly unknown[], place: Place): Shape | undefined {
	if (place.spent.size > MAX_SIZE) return { type: 'any', notes: [TOO_LARGE] };
	const flat = flatten(schemas, place.root, MAX_PARTS);
	place.spent.size += (flat.size + 1) * SIZE_OF_ENTRY;
	if (flat.impossible || place.unions.includes(flat.unions[0])) return undefined;

	const shape = expand(flat, place);
	const description = descriptionOf(flat, place.name);
	const notes = [...notesOn(flat), ...(flat.cut ? [TOO_LARGE] : [])];
	place.spent.size += notes.join().length + (description?.length ?? 0);
	if (description && shape.description && description !== shape.description)
		notes.unshift(shape.description);
	return {
		...shape,
		description: description ?? shape.description,
		notes: [...new Set([...shape.notes, ...notes])],
	};
}

function expand(flat: Flat, place: Place): Shape {
	const parts = [...flat.parts].filter(
		(part) => part.properties ?? part.items ?? part.anyOf ?? part.oneOf,
	);
	const repeated = place.ancestors.find(
		(ancestor) =>
			parts.length > 0 &&
			ancestor.parts.length === parts.length &&
			ancestor.parts.every((part) => flat.parts.has(part)),
	);
	if (repeated) {
		const outer = choose(flat, { ...place, depth: MAX_DEPTH, ancestors: [] });
		// Of "a text or a list of these", the list alone would never end.
		const type = outer.type === 'array' && outer.isMixed ? 'any' : outer.type;
		return { type, notes: [`Recursive: has the same structure as ${repeated.name}`] };
	}
	return choose(flat, { ...place, ancestors: [...place.ancestors, { name: place.name, parts }] });
}

function choose(flat: Flat, place: Place): Shape {
	const [union] = flat.unions;
	if (!union) return unite(typesOf(flat).map((type) => typedShape(type, flat, place)));
	const maxDepth = place.spent.size > MAX_NESTED_SIZE ? 1 : MAX_UNION_DEPTH;
	if (place.unions.length >= maxDepth) return { type: 'any', notes: [TOO_LARGE] };

	const common = commonPart(flat);
	const inside = { ...place, unions: [...place.unions, union] };
	place.spent.size += union.length;
	return unite(union.flatMap((branch) => shapeOf([branch, common], inside) ?? []));
}

/** What holds for every branch of the first union: the keywords beside it, and the other unions. */
function commonPart({ keywords, properties, required, unions }: Flat): JsonObject {
	const members = [...properties].map(([name, allOf]) => [name, { allOf }]);
	return {
		...Object.fromEntries([...keywords].filter(([keyword]) => STRUCTURAL.has(keyword))),
		...(members.length > 0 && { properties: Object.fromEntries(members) }),
		required: [...required],
		allOf: unions.slice(1).map((anyOf) => ({ anyOf })),
	};
}

function typedShape(type: Shape['type'], flat: Flat, place: Place): Shape {
	const shape: Shape = { type, ...boundsFor(type, flat) };
	const values = valuesOf(flat, type);
	if (values && values.length > MAX_VALUES) {
		shape.notes.push(`One of ${values.length} values, too many to list: ${quote(values)}`);
		place.spent.size += values.length + shape.notes.join().length;
	} else if (values) {
		shape.values = values;
		place.spent.size += values.reduce<number>((size, value) => size + quote(value).length, 0);
	}
	if (type !== 'array' && type !== 'object') return shape;

	const canNest =
		place.depth === 0 || (place.depth < MAX_DEPTH && place.spent.size <= MAX_NESTED_SIZE);
	if (!canNest) return { ...shape, notes: [TOO_LARGE] };
	const parts = type === 'array' ? arrayParts(flat, place) : objectParts(flat, place);
	return { ...shape, ...parts, notes: [...shape.notes, ...(parts.notes ?? [])] };
}

function arrayParts({ keywords }: Flat, place: Place): Partial<Shape> {
	const item = (schema: unknown): Shape[] => {
		const shape = shapeOf([schema], within(place, `an item of ${place.name}`));
		return shape ? [shape] : [];
	};
	const items = keywords.get('items');
	const tuple = listOf(keywords.get('prefixItems') ?? items).flatMap(item);
	if (tuple.length === 0) return { items: item(items)[0] };

	const restSchema = Array.isArray(items) ? keywords.get('additionalItems') : items;
	const rest = isObject(restSchema) ? item(restSchema) : [];
	const order = [
		...tuple.map(outline),
		...rest.map((shape) => `then any number of ${outline(shape)}`),
	];
	return { items: unite([...tuple, ...rest]), notes: [`Items in order: ${order.join(', ')}`] };
}

function objectParts(flat: Flat, place: Place): Partial<Shape> {
	const properties = new Map<string, Shape>();
	const notes: string[] = [];
	// Gemini refuses a required name that is not among the properties.
	for (const name of new Set([...flat.properties.keys(), ...flat.required])) {
		const shape = shapeOf(flat.properties.get(name) ?? [], within(place, quote(name)));
		place.spent.size += name.length;
		if (shape) properties.set(name, shape);
		else notes.push(`Never give ${quote(name)}`);
	}

	const additional = flat.keywords.get('additionalProperties');
	const others = isObject(additional)
		? shapeOf([additional], within(place, `a value of ${place.name}`))
		: undefined;
	if (others)
		notes.push(`${properties.size > 0 ? 'Other' : 'Any'} keys, each holding: ${outline(others)}`);
	const closed = additional === false && !flat.keywords.has('patternProperties');
	return { properties, required: flat.required, closed, notes };
}

function within(place: Place, name: string): Place {
	return { ...place, name, depth: place.depth + 1, unions: [] };
}
