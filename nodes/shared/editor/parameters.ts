// A tool's top-level parameters, as forms and descriptions show them.
import {
	JSON_TYPES,
	type JsonObject,
	type Reading,
	allows,
	casesOf,
	itemCases,
	readSchema,
	textOrNothing,
} from '../../mcp';

export interface Parameter {
	name: string;
	required: boolean;
	readings: readonly Reading[];
}

export type Kind = 'string' | 'number' | 'boolean' | 'array' | 'object';

export function objectCases(cases: readonly Reading[]): Reading[] {
	return cases.filter((reading) => reading.admits('object'));
}

/** The required ones first. Of a union, one is required only if each branch requires it. */
export function membersOf(cases: readonly Reading[]): Parameter[] {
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

export function kindsOf(readings: readonly Reading[]): Kind[] {
	const types = JSON_TYPES.filter((type) => allows(readings, type));
	return [
		...new Set(
			types.flatMap((type) => (type === 'null' ? [] : type === 'integer' ? 'number' : type)),
		),
	];
}

export function entriesOf(readings: readonly Reading[]): readonly Reading[] {
	return itemCases(readings.filter((reading) => reading.admits('array')))(Infinity);
}

export function keywordOf(readings: readonly Reading[], name: string): unknown {
	const parts = readings.flatMap((reading) => reading.parts);
	return parts.find((part) => (part[name] ?? '') !== '')?.[name];
}

export function descriptionOf(readings: readonly Reading[]): string {
	return textOrNothing(keywordOf(readings, 'description')) ?? '';
}
