import type { FieldType, INodePropertyOptions, ResourceMapperField } from 'n8n-workflow';
import {
	JSON_TYPES,
	type JsonObject,
	type Mask,
	type Reading,
	allows,
	casesOf,
	readSchema,
	shorten,
	textOrNothing,
} from '../../mcp';
import { encodeText, labelOf } from './inertText';

const DEFAULT_LENGTH = 40;
const JSON_KINDS = new Map<FieldType | undefined, string>([
	['array', 'JSON list'],
	['object', 'JSON object'],
]);

/** n8n saves the fields with the node. `builtFor` tells a form that was left from another tool. */
export type FormField = ResourceMapperField & { builtFor: string };

function toOption(value: unknown): INodePropertyOptions[] {
	if (typeof value === 'string')
		return [{ name: labelOf(value || '""'), value: encodeText(value) }];
	const isPlain = typeof value === 'number' || typeof value === 'boolean';
	return isPlain ? [{ name: String(value), value }] : [];
}

/** Every value that the readings allow, where they allow only some. */
function choicesOf(readings: readonly Reading[]): unknown[] | undefined {
	const choices = readings.map((reading) => {
		if (reading.values) return reading.values;
		const types = typesOf([reading]);
		if (types.length === 0) return [];
		// A list and not a switch, since a switch cannot be left unset.
		return types.join() === 'boolean' ? [true, false] : undefined;
	});
	if (choices.includes(undefined)) return undefined;
	const values = [...new Set(choices.flat())].filter((value) => value !== null);
	return values.length > 0 && values.every((value) => typeof value !== 'object')
		? values
		: undefined;
}

function typesOf(readings: readonly Reading[]): FieldType[] {
	const types = JSON_TYPES.filter((type) => allows(readings, type));
	return [
		...new Set(
			types.flatMap((type) => (type === 'null' ? [] : type === 'integer' ? 'number' : type)),
		),
	];
}

/** A parameter of several types gets a text box, whose text is converted as any argument is. */
function inputOf(readings: readonly Reading[]): Pick<ResourceMapperField, 'type' | 'options'> {
	const choices = choicesOf(readings);
	if (choices) return { type: 'options', options: choices.flatMap(toOption) };
	const types = typesOf(readings);
	return types.length === 1 ? { type: types[0] } : {};
}

/** Masked, since a server may take a default from its environment, and the label is saved. */
function describe(
	name: string,
	isRequired: boolean,
	readings: readonly Reading[],
	mask: Mask,
): string {
	const parts = readings.flatMap((reading) => reading.parts);
	const preset = parts.find((part) => (part.default ?? null) !== null)?.default;
	const note =
		preset === undefined
			? 'optional'
			: `default: ${shorten(mask(JSON.stringify(preset)), DEFAULT_LENGTH)}`;
	const description = parts.map((part) => textOrNothing(part.description)).find(Boolean);
	return labelOf(isRequired ? name : `${name} (${note})`, mask(description ?? ''));
}

/** One field for each top-level parameter, the required ones first. None has a value to begin with. */
export function formFields(
	builtFor: string,
	schema: JsonObject,
	mask: Mask = (text) => text,
): FormField[] {
	const branches = readSchema(schema).cases.filter((reading) => reading.admits('object'));
	const names = new Set(branches.flatMap(({ properties }) => [...properties.keys()]));

	const fields = [...names].map((name): FormField => {
		const declaring = branches.filter(({ properties }) => properties.has(name));
		const readings = casesOf(declaring.map((branch) => branch.property(name)));
		const required = branches.every((branch) => branch.required.has(name));
		const input = inputOf(readings);
		const kind = JSON_KINDS.get(input.type);
		return {
			id: encodeText(name),
			displayName: describe(kind ? `${name}: ${kind}` : name, required, readings, mask),
			required,
			...input,
			// An empty JSON box shows a syntax error, so an optional one waits under "Add".
			removed: kind !== undefined && !required,
			defaultValue: null,
			defaultMatch: false,
			display: true,
			builtFor: encodeText(builtFor),
		};
	});
	return fields.sort((a, b) => Number(b.required) - Number(a.required));
}
