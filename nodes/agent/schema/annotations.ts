// What a model is told of one place in a schema: its types, bounds, description and notes.
import { type ResolvedSchema, typeOf } from '../../mcp';
import type { Shape } from './shape';
import { clip, noteOn, quote } from './wording';

type Type = Shape['type'];

const BOUNDS: Partial<Record<Type, [string, string]>> = {
	string: ['minLength', 'maxLength'],
	array: ['minItems', 'maxItems'],
	number: ['minimum', 'maximum'],
	integer: ['minimum', 'maximum'],
};

/** The reader folds these from all parts. */
const FOLDED = /^(?:type|(?:all|any|one)Of|properties|required)$/;
/** A shape holds these in its fields, as the nearest part sets them. Any other keyword becomes a note. */
const HELD =
	/^(?:enum|const|items|prefixItems|additionalItems|additionalProperties|(?:min|max)(?:imum|Length|Items))$/;

export function typesOf(reading: ResolvedSchema): Type[] {
	const types = new Set<Type>(reading.values?.map(typeOf) ?? reading.types);
	if (reading.types.includes('number') && types.delete('integer')) types.add('number');
	if (types.size === 0) types.add(impliedType(reading));
	if (reading.isNullable) types.add('null');
	return [...types];
}

function impliedType(reading: ResolvedSchema): Type {
	const has = (...names: string[]): boolean =>
		names.some((name) => reading.keyword(name) !== undefined);
	if (reading.properties.size + reading.required.size > 0 || has('additionalProperties'))
		return 'object';
	if (has('items', 'prefixItems', 'minItems', 'maxItems')) return 'array';
	if (has('minimum', 'maximum')) return 'number';
	return has('minLength', 'maxLength', 'pattern') ? 'string' : 'any';
}

export function valuesOf({ values }: ResolvedSchema, type: Type): unknown[] | undefined {
	const fits = (value: unknown): boolean =>
		typeOf(value) === type || (type === 'number' && typeof value === 'number');
	return values && [...new Set(values.filter(fits))];
}

/** The type's bounds, with a note for one that a provider would refuse, such as a length of -1. */
export function boundsFor(
	type: Type,
	reading: ResolvedSchema,
): Pick<Shape, 'min' | 'max' | 'notes'> {
	const isCount = type === 'string' || type === 'array';
	const notes: string[] = [];
	const [min, max] = (BOUNDS[type] ?? []).map((keyword) => {
		const bound = reading.keyword(keyword) ?? undefined;
		const usable =
			typeof bound === 'number' &&
			(isCount ? Number.isSafeInteger(bound) && bound >= 0 : Number.isFinite(bound));
		if (!usable) notes.push(...noteOn(keyword, bound));
		return usable ? bound : undefined;
	});
	return { min, max, notes };
}

export function descriptionOf(reading: ResolvedSchema, name: string): string | undefined {
	const description = reading.keyword('description', reading.ownParts);
	if (typeof description === 'string' && description.trim() !== '') return description;
	// Python servers title every parameter with its own name, and the whole with "…Arguments".
	const title = reading.keyword('title', reading.ownParts);
	const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
	return typeof title === 'string' &&
		letters(title) !== letters(name) &&
		!title.endsWith('Arguments')
		? title
		: undefined;
}

export function notesOn(reading: ResolvedSchema): string[] {
	const unknownTypes = reading.unknownTypes.filter((name) => name !== 'any');
	const keywords = reading.parts.flatMap((part) =>
		Object.entries(part).filter(([keyword, value]) => {
			if (HELD.test(keyword)) return value !== reading.keyword(keyword);
			if (keyword === 'default' && value !== reading.keyword(keyword)) return false;
			return !FOLDED.test(keyword) && reading.ownParts.includes(part);
		}),
	);
	return [
		...unknownTypes.map((name) => `The server calls its type ${quote(name)}`),
		...reading.unresolved.map((ref) => `Its definition is missing (${clip(ref, 200)})`),
		...keywords.flatMap(([keyword, value]) => noteOn(keyword, value)),
	];
}
