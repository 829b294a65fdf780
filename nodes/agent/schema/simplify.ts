// The one reducer of JSON Schema for models. It writes out references, and cuts recursion and excess.
import { type ResolvedSchema, readSchema, typeOf } from '../../mcp';
import { type JsonObject, isObject, lengthAsJson } from '../../util';
import { boundsFor, descriptionOf, notesOn, typesOf } from './annotations';
import { type Shape, inWords, quote, unite } from './shape';

const MAX_DEPTH = 10;
const MAX_UNION_DEPTH = 8;
/** A schema that nests deeper is never walked as a whole, as that could overflow the stack. */
export const MAX_JSON_DEPTH = 100;
/** Roughly characters. References may make a schema so many times as large as it was listed. */
const ROOM = { growth: 32, least: 20_000, most: 200_000 };
const MAX_VALUES = 1000;
const SIZE_OF_ENTRY = 10;
const TOO_LARGE = 'Further details are left out, as the schema is too large or too deep';

/** Where in the schema a value stands. */
interface Place {
	/** Characters used so far. Past `room` nothing is nested, and past twice that only names remain. */
	spent: { size: number; room: number };
	name: string;
	depth: number;
	/** The schemas being expanded around this one, to notice recursion. */
	ancestors: ReadonlyArray<{ name: string; parts: readonly JsonObject[] }>;
	/** How many unions are being expanded for this same value. */
	unions: number;
}

/** Reduces any JSON Schema to a finite tree with one type at each place. */
export function simplify(root: JsonObject): Shape {
	const grown = ROOM.growth * lengthAsJson(root, MAX_JSON_DEPTH);
	const spent = { size: 0, room: Math.min(Math.max(ROOM.least, grown), ROOM.most) };
	const place = { spent, name: 'the arguments', depth: 0, ancestors: [], unions: 0 };
	const shape = shapeOf(readSchema(root).read([{ type: 'object' }, root]), place);
	return shape?.type === 'object' ? shape : { type: 'object', notes: [] };
}

function isSpent({ spent }: Place): boolean {
	return spent.size > 2 * spent.room;
}

/** The shape of a value that satisfies the schema, or undefined where none can. */
function shapeOf(schema: ResolvedSchema, place: Place): Shape | undefined {
	if (isSpent(place)) return { type: 'any', notes: [TOO_LARGE] };
	const keywords = schema.parts.flatMap(Object.keys).length;
	const entries = 1 + keywords + schema.properties.size + schema.required.size;
	place.spent.size += entries * SIZE_OF_ENTRY;
	if (schema.isImpossible) return undefined;

	const shape = expand(schema, place);
	const description = descriptionOf(schema, place.name);
	const notes = [...notesOn(schema), ...(schema.isCut ? [TOO_LARGE] : [])];
	place.spent.size += notes.join().length + (description?.length ?? 0);
	if (description && shape.description && description !== shape.description)
		notes.unshift(shape.description);
	return {
		...shape,
		description: description ?? shape.description,
		notes: [...new Set([...shape.notes, ...notes])],
	};
}

/** Stops where the same properties, items or branches are being expanded further out. */
function expand(schema: ResolvedSchema, place: Place): Shape {
	const parts = schema.parts.filter(
		(part) =>
			part.properties ??
			part.items ??
			(schema.ownParts.includes(part) && (part.anyOf ?? part.oneOf)),
	);
	const repeated = place.ancestors.find(
		(ancestor) =>
			parts.some((part) => schema.ownParts.includes(part)) &&
			ancestor.parts.length === parts.length &&
			ancestor.parts.every((part) => parts.includes(part)),
	);
	if (repeated) {
		const outer = choose(schema, { ...place, depth: MAX_DEPTH, ancestors: [] });
		// Of "a text or a list of these", the list alone would never end.
		const type = outer.type === 'array' && outer.isMixed ? 'any' : outer.type;
		return { type, notes: [`Recursive: has the same structure as ${repeated.name}`] };
	}
	const ancestors = [...place.ancestors, { name: place.name, parts }];
	return choose(schema, { ...place, ancestors });
}

function choose(schema: ResolvedSchema, place: Place): Shape {
	if (!schema.hasUnion)
		return unite(typesOf(schema).map((type) => typedShape(type, schema, place)));
	const maxDepth = place.spent.size > place.spent.room ? 1 : MAX_UNION_DEPTH;
	if (place.unions >= maxDepth) return { type: 'any', notes: [TOO_LARGE] };

	const choices: Shape[] = [];
	for (const branch of schema.branches()) {
		const isLast = isSpent(place);
		const shape = shapeOf(branch, { ...place, unions: place.unions + 1 });
		if (shape) choices.push(shape);
		if (isLast) break;
	}
	return unite(choices);
}

function typedShape(type: Shape['type'], schema: ResolvedSchema, place: Place): Shape {
	const shape: Shape = { type, ...boundsFor(type, schema) };
	const isOfType = (value: unknown): boolean =>
		typeOf(value) === type || (type === 'number' && typeof value === 'number');
	const values = schema.values && [...new Set(schema.values.filter(isOfType))];
	if (values && values.length > MAX_VALUES) {
		shape.notes.push(`One of ${values.length} values, too many to list: ${quote(values)}`);
		place.spent.size += values.length + shape.notes.join().length;
	} else if (values) {
		shape.values = values;
		place.spent.size += values.reduce<number>((size, value) => size + quote(value).length, 0);
	}
	if (type !== 'array' && type !== 'object') return shape;

	const canNest =
		place.depth === 0 || (place.depth < MAX_DEPTH && place.spent.size <= place.spent.room);
	if (!canNest) return { ...shape, notes: [TOO_LARGE] };
	const parts = type === 'array' ? arrayParts(schema, place) : objectParts(schema, place);
	return { ...shape, ...parts, notes: [...shape.notes, ...(parts.notes ?? [])] };
}

function arrayParts(schema: ResolvedSchema, place: Place): Partial<Shape> {
	const item = (one: unknown): Shape[] => member(schema, [one], `an item of ${place.name}`, place);
	const tuple = schema.items.tuple.flatMap(item);
	if (tuple.length === 0) return { items: item(schema.items.rest)[0] };

	const rest = isObject(schema.items.rest) ? item(schema.items.rest) : [];
	const order = [
		...tuple.map(inWords),
		...rest.map((shape) => `then any number of ${inWords(shape)}`),
	];
	return { items: unite([...tuple, ...rest]), notes: [`Items in order: ${order.join(', ')}`] };
}

function objectParts(schema: ResolvedSchema, place: Place): Partial<Shape> {
	const properties = new Map<string, Shape>();
	const notes: string[] = [];
	// Gemini refuses a required name that is not among the properties.
	for (const name of new Set([...schema.properties.keys(), ...schema.required])) {
		const [shape] = member(schema, schema.properties.get(name) ?? [], quote(name), place);
		place.spent.size += name.length;
		if (shape) properties.set(name, shape);
		else notes.push(`Never give ${quote(name)}`);
	}

	const additional = schema.keyword('additionalProperties');
	const [others] = isObject(additional)
		? member(schema, [additional], `a value of ${place.name}`, place)
		: [];
	if (others)
		notes.push(`${properties.size > 0 ? 'Other' : 'Any'} keys, each holding: ${inWords(others)}`);
	const isOpen = Boolean(additional);
	return { properties, required: schema.required, closed: schema.isClosed, isOpen, notes };
}

/** None where no value can fit. Past the budget it is not even read, as that is slow for a large one. */
function member(outer: ResolvedSchema, schemas: unknown[], name: string, place: Place): Shape[] {
	const inner = outer.read(isSpent(place) ? [] : schemas);
	const shape = shapeOf(inner, { ...place, name, depth: place.depth + 1, unions: 0 });
	return shape ? [shape] : [];
}
