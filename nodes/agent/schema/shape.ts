// The reduced schema that a model is given, its description in words, and the union of several.
import { nestsDeeperThan, shorten } from '../../util';

/** A value's schema, reduced to what OpenAI, Anthropic and Gemini all accept. */
export interface Shape {
	type: 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object' | 'null' | 'any';
	/** Whether other types are accepted too, as a note says. */
	isMixed?: boolean;
	/** What is accepted in place of `type`, null included. */
	others?: Shape[];
	description?: string;
	/** Sentences for whatever the other fields cannot say. */
	notes: string[];
	values?: readonly unknown[];
	/** Inclusive bounds of a number, of a string's length or of an array's length. */
	min?: number;
	max?: number;
	items?: Shape;
	properties?: Map<string, Shape>;
	required?: Set<string>;
	closed?: boolean;
	/** Whether the schema says that an object takes further keys. */
	isOpen?: boolean;
}

export const ANY: Shape = { type: 'any', notes: [] };
export const MAX_QUOTED = 2000;
const MAX_QUOTED_DEPTH = 12;

/** The value as JSON, cut short where it is very long or deep. */
export function quote(value: unknown): string {
	if (nestsDeeperThan(value, MAX_QUOTED_DEPTH)) return Array.isArray(value) ? '[…]' : '{…}';
	return shorten(JSON.stringify(value ?? null), MAX_QUOTED);
}

/** The description that a model reads, with the notes in brackets behind it. */
export function textOf({ description, notes }: Shape, firstNotes: string[] = []): string {
	const all = [...firstNotes, ...notes];
	return [description, all.length > 0 && `(${all.join('; ')})`].filter(Boolean).join(' ');
}

function withRemarks(text: string, remarks: Array<string | undefined>): string {
	const said = remarks.filter(Boolean).join('; ');
	return shorten(said ? `${text} (${said})` : text, MAX_QUOTED);
}

/** A shape in one line, such as `{id: integer, tags?: array of string}`. */
export function inWords(shape: Shape): string {
	return withRemarks(typeText(shape), [shape.description, ...boundsOf(shape), ...shape.notes]);
}

function typeText(shape: Shape): string {
	if (shape.values) return shape.values.map(quote).join(' | ');
	if (shape.items) return `array of ${inWords(shape.items)}`;
	if (!shape.properties?.size) return shape.type === 'any' ? 'any JSON value' : shape.type;
	const members = [...shape.properties].map(
		([name, member]) => `${name}${shape.required?.has(name) ? '' : '?'}: ${inWords(member)}`,
	);
	return `{${members.join(', ')}}`;
}

export function boundsOf({ type, min, max }: Shape): string[] {
	const unit = type === 'string' ? ' characters' : type === 'array' ? ' items' : '';
	return [
		...(min === undefined ? [] : [`at least ${min}${unit}`]),
		...(max === undefined ? [] : [`at most ${max}${unit}`]),
	];
}

/** Of several types the first is offered: a list can hold one value, and text can spell a number. */
const PREFERENCE = ['array', 'object', 'string', 'number', 'integer', 'boolean'] as const;

/** One shape for a choice between several, because Gemini on Vertex AI takes exactly one type. */
export function unite(choices: readonly Shape[]): Shape {
	const real = choices.filter((choice) => choice.type !== 'null');
	if (real.length === 0) return { type: choices.length > 0 ? 'null' : 'any', notes: [] };

	const hasFractions = real.some((choice) => choice.type === 'number');
	const typeOf = ({ type }: Shape): Shape['type'] =>
		type === 'integer' && hasFractions ? 'number' : type;
	// Of "auto" or any number, the number is the type to offer.
	const open = real.filter((choice) => !choice.values && choice.type !== 'any');
	const types = new Set((open.length > 0 ? open : real).map(typeOf));
	const type = PREFERENCE.find((candidate) => types.has(candidate)) ?? 'any';

	const united = merge(
		type,
		real.filter((choice) => typeOf(choice) === type),
	);
	const passedOver = real.filter((choice) => typeOf(choice) !== type);
	const words = new Set(passedOver.map(inWords));
	const notes = [...united.notes];
	if (words.size > 0) notes.push(`Also accepts: ${[...words].join(' or ')}`);
	if (real.length < choices.length) notes.push('May be null');
	const others = [
		...passedOver,
		...choices.filter((choice) => choice.type === 'null'),
		...real.flatMap((choice) => choice.others ?? []),
	];
	return {
		...united,
		...(others.length > 0 && {
			others: [...new Map(others.map((one) => [typeText(one), one])).values()],
		}),
		isMixed: united.isMixed || words.size > 0,
		notes: [...new Set(notes)],
	};
}

function merge(type: Shape['type'], choices: readonly Shape[]): Shape {
	if (choices.length === 1) return choices[0];
	const { min, max } = choices[0];
	const hasSameBounds = choices.every((choice) => choice.min === min && choice.max === max);
	const merged: Shape = { type, notes: [], ...(hasSameBounds && { min, max }) };
	if (choices.every((choice) => choice.values))
		merged.values = [...new Set(choices.flatMap((choice) => choice.values ?? []))];
	if (type === 'object') return { ...merged, ...mergeObjects(choices) };
	if (type === 'array') merged.items = unite(choices.map((choice) => choice.items ?? ANY));

	// Choices that differ only in what is merged by now need no note.
	const remarks = choices.map(({ description, min, max, notes, values }) =>
		JSON.stringify([description, min, max, notes, merged.values ? [] : values]),
	);
	if (new Set(remarks).size === 1)
		return { ...merged, description: choices[0].description, notes: choices[0].notes };
	return { ...merged, notes: [`One of: ${[...new Set(choices.map(inWords))].join(' or ')}`] };
}

/** Every branch's properties side by side. A note says which of them go together. */
function mergeObjects(choices: readonly Shape[]): Partial<Shape> {
	const variants = new Map<string, Shape[]>();
	for (const [name, shape] of choices.flatMap((choice) => [...(choice.properties ?? [])])) {
		if (!variants.get(name)?.push(shape)) variants.set(name, [shape]);
	}
	const properties = new Map([...variants].map(([name, shapes]) => [name, unite(shapes)]));
	const required = [...(choices[0].required ?? [])].filter((name) =>
		choices.every((choice) => choice.required?.has(name)),
	);
	const forms = new Set(choices.map(formOf));
	return {
		properties,
		required: new Set(required),
		closed: choices.every((choice) => choice.closed),
		...(forms.size > 1
			? { notes: [`Use one of these forms (? marks optional): ${[...forms].join(' or ')}`] }
			: { description: choices[0].description, notes: choices[0].notes }),
	};
}

function formOf(choice: Shape): string {
	const members = [...(choice.properties ?? [])].map(([name, { values }]) => {
		const tag = values?.length === 1 ? `: ${quote(values[0])}` : '';
		return `${name}${choice.required?.has(name) ? '' : '?'}${tag}`;
	});
	return withRemarks(`{${members.join(', ')}}`, [choice.description, ...choice.notes]);
}
