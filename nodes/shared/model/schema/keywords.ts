import { JSON_TYPES, listOf, typeOf } from '../../../mcp';
import type { Flat } from './flatten';
import type { Shape } from './shape';
import { clip, noteOn, quote } from './wording';

type Type = Shape['type'];

const BOUNDS: Partial<Record<Type, [string, string]>> = {
	string: ['minLength', 'maxLength'],
	array: ['minItems', 'maxItems'],
	number: ['minimum', 'maximum'],
	integer: ['minimum', 'maximum'],
};

/** The keywords that a shape holds in its fields. Every other one becomes a note. */
export const STRUCTURAL = new Set([
	'type',
	'nullable',
	'enum',
	'const',
	'items',
	'prefixItems',
	'additionalItems',
	'additionalProperties',
	...Object.values(BOUNDS).flat(),
]);

/** Type names of programming languages, which hand-written schemas use by mistake. */
const FOREIGN_TYPES = new Map<string, Type>([
	['str', 'string'],
	['int', 'integer'],
	['long', 'integer'],
	['float', 'number'],
	['double', 'number'],
	['bool', 'boolean'],
	['list', 'array'],
	['dict', 'object'],
]);

export function typesOf(flat: Flat): Type[] {
	const declared = typeNames(flat).flatMap((name) => knownType(name) ?? []);
	const listed = listedValues(flat);
	const types = new Set<Type>(listed ? listed.map(typeOf) : declared);
	if (types.has('integer') && declared.includes('number')) {
		types.delete('integer');
		types.add('number');
	}
	if (types.size === 0) types.add(impliedType(flat));
	if (flat.keywords.get('nullable') === true) types.add('null');
	return [...types];
}

export function valuesOf(flat: Flat, type: Type): unknown[] | undefined {
	const fits = (value: unknown): boolean =>
		typeOf(value) === type || (type === 'number' && typeof value === 'number');
	const listed = listedValues(flat);
	return listed && [...new Set(listed.filter(fits))];
}

/** The type's bounds, with a note for one that a provider would refuse, such as a length of -1. */
export function boundsFor(type: Type, { keywords }: Flat): Pick<Shape, 'min' | 'max' | 'notes'> {
	const isCount = type === 'string' || type === 'array';
	const notes: string[] = [];
	const [min, max] = (BOUNDS[type] ?? []).map((keyword) => {
		const bound = keywords.get(keyword) ?? undefined;
		const usable =
			typeof bound === 'number' &&
			(isCount ? Number.isSafeInteger(bound) && bound >= 0 : Number.isFinite(bound));
		if (!usable) notes.push(...noteOn(keyword, bound));
		return usable ? bound : undefined;
	});
	return { min, max, notes };
}

export function descriptionOf({ keywords }: Flat, name: string): string | undefined {
	const description = keywords.get('description');
	if (typeof description === 'string' && description.trim() !== '') return description;
	// Python servers title every parameter with its own name, and the whole with "…Arguments".
	const title = keywords.get('title');
	const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
	return typeof title === 'string' &&
		letters(title) !== letters(name) &&
		!title.endsWith('Arguments')
		? title
		: undefined;
}

export function notesOn(flat: Flat): string[] {
	const unknownTypes = typeNames(flat).filter((name) => !knownType(name) && name !== 'any');
	const clashes = flat.clashes.filter(([keyword]) => keyword !== 'type' && keyword !== 'default');
	return [
		...unknownTypes.map((name) => `The server calls its type ${quote(name)}`),
		...flat.unresolved.map((ref) => `Its definition is missing (${clip(ref, 200)})`),
		...[...flat.keywords].flatMap(([keyword, value]) =>
			STRUCTURAL.has(keyword) ? [] : noteOn(keyword, value),
		),
		...clashes.flatMap(([keyword, value]) => noteOn(keyword, value)),
	];
}

function typeNames({ keywords }: Flat): readonly unknown[] {
	const declared = keywords.get('type') ?? [];
	return Array.isArray(declared) ? declared : [declared];
}

function knownType(name: unknown): Type | undefined {
	const lower = typeof name === 'string' ? name.toLowerCase() : '';
	return JSON_TYPES.find((type) => type === lower) ?? FOREIGN_TYPES.get(lower);
}

function listedValues({ keywords }: Flat): readonly unknown[] | undefined {
	const listed = keywords.has('const') ? [keywords.get('const')] : listOf(keywords.get('enum'));
	return listed.length > 0 ? listed : undefined;
}

function impliedType({ keywords, properties, required }: Flat): Type {
	const has = (...names: string[]): boolean => names.some((name) => keywords.has(name));
	if (properties.size > 0 || required.size > 0 || has('additionalProperties')) return 'object';
	if (has('items', 'prefixItems', 'minItems', 'maxItems')) return 'array';
	if (has('minimum', 'maximum')) return 'number';
	return has('minLength', 'maxLength', 'pattern') ? 'string' : 'any';
}
