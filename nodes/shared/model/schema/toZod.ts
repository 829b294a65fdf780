import { isObject } from '../../../mcp';
import type { Zod, ZodBounded, ZodObject, ZodSchema } from '../../host/hostZod';
import { aliasesOf } from './parameterNames';
import type { Shape } from './shape';
import { boundsOf, quote } from './wording';

const ANY: Shape = { type: 'any', notes: [] };

/**
 * An object schema that describes the shape and lets any object through untouched, because the
 * server is the judge. Zod's own `catch` would do that too, but makes required parameters optional.
 */
export function toZod(shape: Shape, z: Zod): ZodSchema {
	class Unchecked extends z.ZodObject {
		override _parse(input: { data: unknown }): unknown {
			return isObject(input.data) ? z.OK(input.data) : super._parse(input);
		}
	}
	return described(new Unchecked(objectOf(shape, z, true)._def), shape);
}

/** Always a new instance: converters write `$ref` for one that they meet twice. */
function schemaOf(shape: Shape, z: Zod): ZodSchema {
	const { values } = shape;
	// Gemini takes only strings in an enum, and no empty one.
	if (values?.every((value): value is string => typeof value === 'string' && value !== '')) {
		return described(z.enum(values), shape, boundsOf(shape));
	}
	const notes = values ? [`Allowed values: ${values.map(quote).join(', ')}`] : [];
	if (shape.type === 'any') notes.push('Not limited to a string: give whichever JSON type fits');
	if (shape.type === 'null') notes.push('Only null is accepted');
	return described(typed(shape, z), shape, notes);
}

function typed(shape: Shape, z: Zod): ZodSchema {
	switch (shape.type) {
		case 'object':
			return objectOf(shape, z, false);
		case 'array':
			return bounded(z.array(schemaOf(shape.items ?? ANY, z)), shape);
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

function objectOf(shape: Shape, z: Zod, isRoot: boolean): ZodObject {
	const aliases = aliasesOf(shape, isRoot);
	const properties = [...(shape.properties ?? [])].map(([name, member]) => {
		const alias = aliases.get(name);
		const notes = alias ? [...member.notes, `The server calls this ${quote(name)}`] : member.notes;
		const schema = schemaOf({ ...member, notes }, z);
		return [alias ?? name, shape.required?.has(name) ? schema : schema.optional()] as const;
	});
	const object = z.object(Object.fromEntries(properties));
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
