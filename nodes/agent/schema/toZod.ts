import type { Zod, ZodBounded, ZodObject, ZodSchema } from '../../n8n/hostModules';
import { isObject } from '../../util';
import { aliasesOf } from './parameterNames';
import type { Shape } from './shape';
import { SPELT_AS_TEXT } from './speltValues';
import { boundsOf, quote } from './wording';

const ANY: Shape = { type: 'any', notes: [] };
const ANY_SCALARS = ['number', 'boolean'] as const;

interface Target {
	z: Zod;
	/** Whether the model's provider accepts several types in one place. */
	takesUnions: boolean;
}

/**
 * An object schema that describes the shape and lets any object through untouched, because the
 * server is the judge. Zod's own `catch` would do that too, but makes required parameters optional.
 */
export function toZod(shape: Shape, target: Target): ZodSchema {
	const { z } = target;
	class Unchecked extends z.ZodObject {
		override _parse(input: { data: unknown }): unknown {
			return isObject(input.data) ? z.OK(input.data) : super._parse(input);
		}
	}
	return described(new Unchecked(objectOf(shape, target, true)._def), shape);
}

/** Always a new instance: converters write `$ref` for one that they meet twice. */
function schemaOf(shape: Shape, target: Target): ZodSchema {
	const { z, takesUnions } = target;
	const { values } = shape;
	// Gemini takes only strings in an enum, and no empty one.
	if (values?.every((value): value is string => typeof value === 'string' && value !== '')) {
		return described(z.enum(values), shape, boundsOf(shape));
	}
	const notes = values ? [`Allowed values: ${values.map(quote).join(', ')}`] : [];
	if (shape.type === 'any') notes.push('Not limited to a string: give whichever JSON type fits');
	if (shape.type === 'null') notes.push('Only null is accepted');
	const scalars = shape.type === 'any' ? ANY_SCALARS : shape.scalars;
	if (scalars && takesUnions) {
		const members = [shape, ...scalars.map((type) => ({ type, notes: [] }))];
		return described(z.union(members.map((member) => typed(member, target))), shape, notes);
	}
	if (shape.scalars) notes.push(SPELT_AS_TEXT);
	return described(typed(shape, target), shape, notes);
}

function typed(shape: Shape, target: Target): ZodSchema {
	const { z } = target;
	switch (shape.type) {
		case 'object':
			return objectOf(shape, target, false);
		case 'array':
			return bounded(z.array(schemaOf(shape.items ?? ANY, target)), shape);
		case 'boolean':
			return z.boolean();
		case 'integer':
			return bounded(z.number().int(), shape);
		case 'number':
			return bounded(z.number(), shape);
		default:
			return bounded(z.string(), shape);
	}
}

function objectOf(shape: Shape, target: Target, isRoot: boolean): ZodObject {
	const aliases = aliasesOf(shape, isRoot);
	const properties = [...(shape.properties ?? [])].map(([name, member]) => {
		const alias = aliases.get(name);
		const notes = alias ? [...member.notes, `The server calls this ${quote(name)}`] : member.notes;
		const schema = schemaOf({ ...member, notes }, target);
		return [alias ?? name, shape.required?.has(name) ? schema : schema.optional()] as const;
	});
	const object = target.z.object(Object.fromEntries(properties));
	return shape.closed ? object.strict() : object.passthrough();
}

function bounded(schema: ZodBounded, { min, max }: Shape): ZodSchema {
	const above = min === undefined ? schema : schema.min(min);
	return max === undefined ? above : above.max(max);
}

function described(schema: ZodSchema, shape: Shape, more: readonly string[] = []): ZodSchema {
	const notes = [...more, ...shape.notes];
	const text = [shape.description, notes.length > 0 && `(${notes.join('; ')})`]
		.filter(Boolean)
		.join(' ');
	return text ? schema.describe(text) : schema;
}
