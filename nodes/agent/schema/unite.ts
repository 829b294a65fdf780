import { SCALARS, type Shape } from './shape';
import { boundsOf, clip, outline, quote } from './wording';

/** Of several types the first is offered: a list can hold one value, and text can spell a number. */
const PREFERENCE: ReadonlyArray<Shape['type']> = [
	'array',
	'object',
	'string',
	'number',
	'integer',
	'boolean',
	'any',
];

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
	const others = new Set(real.filter((choice) => typeOf(choice) !== type).map(outline));
	const notes = [...united.notes];
	if (others.size > 0) notes.push(`Also accepts: ${[...others].join(' or ')}`);
	if (real.length < choices.length) notes.push('May be null');
	const accepted = open.flatMap((choice) => [typeOf(choice), ...(choice.scalars ?? [])]);
	const scalars = type === 'string' ? SCALARS.filter((scalar) => accepted.includes(scalar)) : [];
	return {
		...united,
		...(scalars.length > 0 && { scalars }),
		isMixed: united.isMixed || others.size > 0,
		notes: [...new Set(notes)],
	};
}

function merge(type: Shape['type'], choices: readonly Shape[]): Shape {
	if (choices.length === 1) return choices[0];
	const merged: Shape = { type, notes: [] };
	const { min, max } = choices[0];
	if (choices.every((choice) => choice.min === min && choice.max === max))
		Object.assign(merged, { min, max });
	if (choices.every((choice) => choice.values))
		merged.values = [...new Set(choices.flatMap((choice) => choice.values ?? []))];
	if (type === 'object') return { ...merged, ...mergeObjects(choices) };
	if (type === 'array')
		merged.items = unite(choices.map((choice) => choice.items ?? { type: 'any', notes: [] }));

	const remarks = choices.map((choice) =>
		JSON.stringify([
			choice.description,
			boundsOf(choice),
			choice.notes,
			merged.values ? [] : choice.values,
		]),
	);
	if (new Set(remarks).size === 1)
		return { ...merged, description: choices[0].description, notes: choices[0].notes };
	return { ...merged, notes: [`One of: ${[...new Set(choices.map(outline))].join(' or ')}`] };
}

/** Every branch's properties side by side. A note says which of them go together. */
function mergeObjects(choices: readonly Shape[]): Partial<Shape> {
	const variants = new Map<string, Shape[]>();
	for (const [name, shape] of choices.flatMap((choice) => [...(choice.properties ?? [])])) {
		const known = variants.get(name) ?? [];
		variants.set(name, known);
		known.push(shape);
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
	const remarks = [choice.description, ...choice.notes].filter(Boolean).join('; ');
	return clip(`{${members.join(', ')}}${remarks && ` (${remarks})`}`);
}
