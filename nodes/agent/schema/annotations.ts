// What a model is told of one place in a schema: its types, bounds, description and notes.
import { type ResolvedSchema, typeOf } from '../../mcp';
import { shorten } from '../../util';
import { MAX_QUOTED, type Shape, quote } from './shape';

type Type = Shape['type'];

const BOUNDS: Partial<Record<Type, [string, string]>> = {
	string: ['minLength', 'maxLength'],
	array: ['minItems', 'maxItems'],
	number: ['minimum', 'maximum'],
	integer: ['minimum', 'maximum'],
};

/** `ResolvedSchema` has merged these keywords already. */
const FOLDED = /^(?:type|(?:all|any|one)Of|properties|required)$/;
/** A shape has fields for these. Any other keyword becomes a note, and so does a second value of these. */
const HELD =
	/^(?:enum|const|items|prefixItems|additionalItems|additionalProperties|(?:min|max)(?:imum|Length|Items))$/;

const LABELS = new Map([
	['default', 'Default'],
	['format', 'Format'],
	['pattern', 'Must match the pattern'],
	['exclusiveMinimum', 'Greater than'],
	['exclusiveMaximum', 'Less than'],
	['multipleOf', 'A multiple of'],
	['example', 'Example'],
	['examples', 'Examples'],
	['not', 'Must not match'],
]);

/** Keywords that say nothing about which values are right. */
const BOOKKEEPING =
	/^(?:\$|x-|definitions$|id$|title$|description$|markdownDescription$|nullable$|discriminator$)/;

/** A sentence for a keyword that some provider refuses or that Zod cannot carry. */
function noteOn(keyword: string, value: unknown): string[] {
	if (BOOKKEEPING.test(keyword) || value === undefined) return [];
	if (value === false && keyword !== 'default') return [];
	// Draft 4 sets a flag beside the bound.
	if (value === true && keyword === 'exclusiveMinimum') return ['Not the minimum itself'];
	if (value === true && keyword === 'exclusiveMaximum') return ['Not the maximum itself'];
	const text =
		keyword === 'pattern' && typeof value === 'string' ? shorten(value, MAX_QUOTED) : quote(value);
	return [`${LABELS.get(keyword) ?? shorten(keyword, MAX_QUOTED)}: ${text}`];
}

export function typesOf(schema: ResolvedSchema): Type[] {
	const types = new Set<Type>(schema.values?.map(typeOf) ?? schema.types);
	if (schema.types.includes('number') && types.delete('integer')) types.add('number');
	if (types.size === 0) types.add(impliedType(schema));
	if (schema.isNullable) types.add('null');
	return [...types];
}

function impliedType(schema: ResolvedSchema): Type {
	const has = (...names: string[]): boolean =>
		names.some((name) => schema.keyword(name) !== undefined);
	if (schema.properties.size + schema.required.size > 0 || has('additionalProperties'))
		return 'object';
	if (has('items', 'prefixItems', 'minItems', 'maxItems')) return 'array';
	if (has('minimum', 'maximum')) return 'number';
	return has('minLength', 'maxLength', 'pattern') ? 'string' : 'any';
}

/** The type's bounds, with a note for one that a provider would refuse, such as a length of -1. */
export function boundsFor(
	type: Type,
	schema: ResolvedSchema,
): Pick<Shape, 'min' | 'max' | 'notes'> {
	const isCount = type === 'string' || type === 'array';
	const notes: string[] = [];
	const [min, max] = (BOUNDS[type] ?? []).map((keyword) => {
		const bound = schema.keyword(keyword) ?? undefined;
		const usable =
			typeof bound === 'number' &&
			(isCount ? Number.isSafeInteger(bound) && bound >= 0 : Number.isFinite(bound));
		if (!usable) notes.push(...noteOn(keyword, bound));
		return usable ? bound : undefined;
	});
	return { min, max, notes };
}

export function descriptionOf(schema: ResolvedSchema, name: string): string | undefined {
	const description = schema.keyword('description', schema.ownParts);
	if (typeof description === 'string' && description.trim() !== '') return description;
	// Python servers title every parameter with its own name, and the whole with "…Arguments".
	const title = schema.keyword('title', schema.ownParts);
	const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
	return typeof title === 'string' &&
		letters(title) !== letters(name) &&
		!title.endsWith('Arguments')
		? title
		: undefined;
}

export function notesOn(schema: ResolvedSchema): string[] {
	const unknownTypes = schema.unknownTypes.filter((name) => name !== 'any');
	const keywords = schema.parts.flatMap((part) =>
		Object.entries(part).filter(([keyword, value]) => {
			if (HELD.test(keyword)) return value !== schema.keyword(keyword);
			if (keyword === 'default' && value !== schema.keyword(keyword)) return false;
			return !FOLDED.test(keyword) && schema.ownParts.includes(part);
		}),
	);
	return [
		...unknownTypes.map((name) => `The server calls its type ${quote(name)}`),
		...schema.unresolved.map((ref) => `Its definition is missing (${shorten(ref, 200)})`),
		...keywords.flatMap(([keyword, value]) => noteOn(keyword, value)),
	];
}
