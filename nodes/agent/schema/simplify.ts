import { type ResolvedSchema, readSchema } from '../../mcp';
import { type JsonObject, isObject } from '../../util';
import { boundsFor, descriptionOf, notesOn, typesOf, valuesOf } from './annotations';
import type { Shape } from './shape';
import { unite } from './unite';
import { outline, quote } from './wording';

const MAX_DEPTH = 10;
const MAX_UNION_DEPTH = 8;
/** Roughly characters. References may make a schema so many times as large as it was listed. */
const ROOM = { growth: 32, least: 20_000, most: 200_000 };
const MAX_VALUES = 1000;
const SIZE_OF_ENTRY = 10;
const TOO_LARGE = 'Further details are left out, as the schema is too large or too deep';

interface Place {
	/** Past `room` nothing is nested, and past twice that only names remain. */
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
	const room = Math.max(ROOM.least, ROOM.growth * listedSize(root, ROOM.most / ROOM.growth));
	const place = {
		spent: { size: 0, room },
		name: 'the arguments',
		depth: 0,
		ancestors: [],
		unions: 0,
	};
	const shape = shapeOf(readSchema(root).read([{ type: 'object' }, root]), place);
	return shape?.type === 'object' ? shape : { type: 'object', notes: [] };
}

/** About its length as JSON. It needs no recursion, as a server decides how deep a schema is. */
function listedSize(root: JsonObject, most: number): number {
	let size = 0;
	const pending: unknown[] = [root];
	while (pending.length > 0 && size < most) {
		const value = pending.pop();
		const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
		size += typeof value === 'string' ? value.length + 2 : 2;
		for (const [key, member] of members) {
			size += key.length + 4;
			pending.push(member);
		}
	}
	return Math.min(size, most);
}

function isSpent({ spent }: Place): boolean {
	return spent.size > 2 * spent.room;
}

/** The shape of a value that satisfies the reading, or undefined where none can. */
function shapeOf(reading: ResolvedSchema, place: Place): Shape | undefined {
	if (isSpent(place)) return { type: 'any', notes: [TOO_LARGE] };
	const keywords = reading.parts.flatMap(Object.keys).length;
	const entries = 1 + keywords + reading.properties.size + reading.required.size;
	place.spent.size += entries * SIZE_OF_ENTRY;
	if (reading.isImpossible) return undefined;

	const shape = expand(reading, place);
	const description = descriptionOf(reading, place.name);
	const notes = [...notesOn(reading), ...(reading.isCut ? [TOO_LARGE] : [])];
	place.spent.size += notes.join().length + (description?.length ?? 0);
	if (description && shape.description && description !== shape.description)
		notes.unshift(shape.description);
	return {
		...shape,
		description: description ?? shape.description,
		notes: [...new Set([...shape.notes, ...notes])],
	};
}

function expand(reading: ResolvedSchema, place: Place): Shape {
	const parts = reading.parts.filter(
		(part) =>
			part.properties ??
			part.items ??
			(reading.ownParts.includes(part) && (part.anyOf ?? part.oneOf)),
	);
	const repeated = place.ancestors.find(
		(ancestor) =>
			parts.some((part) => reading.ownParts.includes(part)) &&
			ancestor.parts.length === parts.length &&
			ancestor.parts.every((part) => parts.includes(part)),
	);
	if (repeated) {
		const outer = choose(reading, { ...place, depth: MAX_DEPTH, ancestors: [] });
		// Of "a text or a list of these", the list alone would never end.
		const type = outer.type === 'array' && outer.isMixed ? 'any' : outer.type;
		return { type, notes: [`Recursive: has the same structure as ${repeated.name}`] };
	}
	return choose(reading, {
		...place,
		ancestors: [...place.ancestors, { name: place.name, parts }],
	});
}

function choose(reading: ResolvedSchema, place: Place): Shape {
	if (!reading.hasUnion)
		return unite(typesOf(reading).map((type) => typedShape(type, reading, place)));
	const maxDepth = place.spent.size > place.spent.room ? 1 : MAX_UNION_DEPTH;
	if (place.unions >= maxDepth) return { type: 'any', notes: [TOO_LARGE] };

	const choices: Shape[] = [];
	for (const branch of reading.branches()) {
		const isLast = isSpent(place);
		const shape = shapeOf(branch, { ...place, unions: place.unions + 1 });
		if (shape) choices.push(shape);
		if (isLast) break;
	}
	return unite(choices);
}

function typedShape(type: Shape['type'], reading: ResolvedSchema, place: Place): Shape {
	const shape: Shape = { type, ...boundsFor(type, reading) };
	const values = valuesOf(reading, type);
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
	const parts = type === 'array' ? arrayParts(reading, place) : objectParts(reading, place);
	return { ...shape, ...parts, notes: [...shape.notes, ...(parts.notes ?? [])] };
}

function arrayParts(reading: ResolvedSchema, place: Place): Partial<Shape> {
	const item = (schema: unknown): Shape[] => {
		const shape = member(reading, [schema], `an item of ${place.name}`, place);
		return shape ? [shape] : [];
	};
	const tuple = reading.items.tuple.flatMap(item);
	if (tuple.length === 0) return { items: item(reading.items.rest)[0] };

	const rest = isObject(reading.items.rest) ? item(reading.items.rest) : [];
	const order = [
		...tuple.map(outline),
		...rest.map((shape) => `then any number of ${outline(shape)}`),
	];
	return { items: unite([...tuple, ...rest]), notes: [`Items in order: ${order.join(', ')}`] };
}

function objectParts(reading: ResolvedSchema, place: Place): Partial<Shape> {
	const properties = new Map<string, Shape>();
	const notes: string[] = [];
	// Gemini refuses a required name that is not among the properties.
	for (const name of new Set([...reading.properties.keys(), ...reading.required])) {
		const shape = member(reading, reading.properties.get(name) ?? [], quote(name), place);
		place.spent.size += name.length;
		if (shape) properties.set(name, shape);
		else notes.push(`Never give ${quote(name)}`);
	}

	const additional = reading.keyword('additionalProperties');
	const others = isObject(additional)
		? member(reading, [additional], `a value of ${place.name}`, place)
		: undefined;
	if (others)
		notes.push(`${properties.size > 0 ? 'Other' : 'Any'} keys, each holding: ${outline(others)}`);
	return { properties, required: reading.required, closed: reading.isClosed, notes };
}

/** Past the budget a member is not even read, as reading a large one many times over is slow. */
function member(
	outer: ResolvedSchema,
	schemas: unknown[],
	name: string,
	place: Place,
): Shape | undefined {
	const reading = outer.read(isSpent(place) ? [] : schemas);
	return shapeOf(reading, { ...place, name, depth: place.depth + 1, unions: 0 });
}
