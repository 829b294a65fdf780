// A tool's top-level parameters, as forms and descriptions show them.
import { JSON_TYPES, type ResolvedSchema, allows, casesOf, itemCases, readSchema } from '../../mcp';
import { type JsonObject, textOrNothing } from '../../util';

export interface Parameter {
	name: string;
	required: boolean;
	readings: readonly ResolvedSchema[];
}

export type Kind = 'string' | 'number' | 'boolean' | 'array' | 'object';

export function objectCases(cases: readonly ResolvedSchema[]): ResolvedSchema[] {
	return cases.filter((reading) => reading.admits('object'));
}

/** The required ones first. Of a union, one is required only if each branch requires it. */
export function membersOf(cases: readonly ResolvedSchema[]): Parameter[] {
	const branches = objectCases(cases);
	const names = new Set(branches.flatMap(({ properties }) => [...properties.keys()]));
	const members = [...names].map((name) => {
		const declaring = branches.filter(({ properties }) => properties.has(name));
		return {
			name,
			required: branches.every((branch) => branch.required.has(name)),
			readings: casesOf(declaring.map((branch) => branch.property(name))),
		};
	});
	return members.sort((a, b) => Number(b.required) - Number(a.required));
}

export function parametersOf(schema: JsonObject): Parameter[] {
	return membersOf(readSchema(schema).cases);
}

export function kindsOf(readings: readonly ResolvedSchema[]): Kind[] {
	const types = JSON_TYPES.filter((type) => allows(readings, type));
	return [
		...new Set(
			types.flatMap((type) => (type === 'null' ? [] : type === 'integer' ? 'number' : type)),
		),
	];
}

export function entriesOf(readings: readonly ResolvedSchema[]): readonly ResolvedSchema[] {
	return itemCases(readings.filter((reading) => reading.admits('array')))(Infinity);
}

export function keywordOf(readings: readonly ResolvedSchema[], name: string): unknown {
	const parts = readings.flatMap((reading) => reading.parts);
	return parts.find((part) => (part[name] ?? '') !== '')?.[name];
}

export function descriptionOf(readings: readonly ResolvedSchema[]): string {
	return textOrNothing(keywordOf(readings, 'description')) ?? '';
}
