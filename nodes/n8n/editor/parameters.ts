// A tool's top-level parameters, as forms and descriptions show them.
import {
	JSON_TYPES,
	type ResolvedSchema,
	allows,
	casesOf,
	describeType,
	itemCases,
	readSchema,
} from '../../mcp';
import { type JsonObject, textOrNothing } from '../../util';

export interface Parameter {
	name: string;
	required: boolean;
	/** One for each branch, where the schema is a union. */
	cases: readonly ResolvedSchema[];
}

export type Kind = 'string' | 'number' | 'boolean' | 'array' | 'object';

export function objectCases(cases: readonly ResolvedSchema[]): ResolvedSchema[] {
	return cases.filter((branch) => branch.admits('object'));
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
			cases: casesOf(declaring.map((branch) => branch.property(name))),
		};
	});
	return members.sort((a, b) => Number(b.required) - Number(a.required));
}

export function parametersOf(schema: JsonObject): Parameter[] {
	return membersOf(readSchema(schema).cases);
}

export function kindsOf(cases: readonly ResolvedSchema[]): Kind[] {
	const types = JSON_TYPES.filter((type) => allows(cases, type));
	return [
		...new Set(
			types.flatMap((type) => (type === 'null' ? [] : type === 'integer' ? 'number' : type)),
		),
	];
}

export function entriesOf(cases: readonly ResolvedSchema[]): readonly ResolvedSchema[] {
	return itemCases(cases.filter((branch) => branch.admits('array')))(Infinity);
}

export function keywordOf(cases: readonly ResolvedSchema[], name: string): unknown {
	const parts = cases.flatMap((branch) => branch.parts);
	return parts.find((part) => (part[name] ?? '') !== '')?.[name];
}

export function descriptionOf(cases: readonly ResolvedSchema[]): string {
	return textOrNothing(keywordOf(cases, 'description')) ?? '';
}

export function describeValues(cases: readonly ResolvedSchema[]): string {
	return kindsOf(cases).length > 3 ? 'any value' : describeType(cases);
}
