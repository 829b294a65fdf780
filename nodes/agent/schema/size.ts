// What a schema costs a model, and an outline of one that costs too much.
import { type JsonObject, Memo, fits, nestsDeeperThan, processState, shorten } from '../../util';
import { type Shape, textOf } from './shape';
import { MAX_JSON_DEPTH, simplify } from './simplify';

type Detail = [levels: number, descriptionLength: number, members: number, values: number];

const WHOLE: Detail = [Infinity, Infinity, Infinity, Infinity];
/** From the most to the least. */
const OUTLINES: Detail[] = [
	[3, 120, 100, 20],
	[2, 200, 100, 20],
	[2, 60, 100, 20],
	[1, 200, 200, 20],
	[1, 0, 200, 0],
	[1, 0, 40, 0],
	[1, 0, 5, 0],
];

/** The shape as JSON Schema, with the required parameters first. */
function toJson(shape: Shape, [levels, ...rest]: Detail): JsonObject {
	const [descriptionLength, members, mostValues] = rest;
	const { type, values, items, properties = [], required = new Set() } = shape;
	const all = levels > 0 ? [...properties] : [];
	all.sort(([a], [b]) => Number(required.has(b)) - Number(required.has(a)));
	const shown = all
		.slice(0, members)
		.map(([name, one]) => [name, toJson(one, [levels - 1, ...rest])]);
	return {
		type: type === 'any' ? undefined : type,
		description: (descriptionLength > 0 && shorten(textOf(shape), descriptionLength)) || undefined,
		enum: values && values.length <= mostValues ? values : undefined,
		items: items && toJson(items, [levels, ...rest]),
		...(shown.length > 0 && {
			required: [...required].slice(0, members),
			properties: Object.fromEntries(shown),
		}),
		parametersLeftOut: all.length - shown.length || undefined,
	};
}

/** The required and top-level parameters, with as much below them as fits. */
export function outlineOf(inputSchema: JsonObject, maxTokens: number): JsonObject {
	const shape = simplify(inputSchema);
	const outlines = OUTLINES.map((detail) => toJson(shape, detail));
	return outlines.find((outline) => fits(JSON.stringify(outline), maxTokens)) ?? { type: 'object' };
}

declare global {
	interface McpToolkitState {
		/** Agent 3 asks for its tools again at every step. */
		offeredSizes?: Memo<JsonObject, number>;
	}
}

const sizeOf = (schema: JsonObject): number =>
	JSON.stringify(toJson(simplify(schema), WHOLE)).length;

/** About how many characters the schema takes as it is offered, with each reference written out. */
export function offeredSize(inputSchema: JsonObject): number {
	if (nestsDeeperThan(inputSchema, MAX_JSON_DEPTH)) return sizeOf(inputSchema);
	return (processState().offeredSizes ??= new Memo(1000, sizeOf)).get(inputSchema);
}
