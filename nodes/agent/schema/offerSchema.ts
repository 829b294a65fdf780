import { hostZod } from '../../n8n/hostModules';
import { type JsonObject, isObject } from '../../util';
import { restoreNames } from './parameterNames';
import type { Shape } from './shape';
import { simplify } from './simplify';
import { readSpelt } from './speltValues';
import { toZod } from './toZod';

/** What JSON Schema spends on the keywords of a value, and on those of an object besides. */
const CHARACTERS = { value: 24, described: 20, object: 44 };

export interface OfferedSchema {
	/** An object schema of n8n's own Zod 3. */
	schema: unknown;
	/** Gives back what had to be offered otherwise: the server's names, and numbers spelt as text. */
	restore(args: JsonObject): JsonObject;
}

// Agent 3 asks for its tools again at every step.
const known = new WeakMap<JsonObject, { shape: Shape; offers: Map<boolean, OfferedSchema> }>();

function entryFor(inputSchema: JsonObject): { shape: Shape; offers: Map<boolean, OfferedSchema> } {
	const entry = known.get(inputSchema) ?? { shape: simplify(inputSchema), offers: new Map() };
	known.set(inputSchema, entry);
	return entry;
}

/**
 * A tool's input schema in a form that n8n passes on and that every model provider accepts.
 * @param takesUnions whether the provider is known to accept several types in one place
 */
export function offerSchema(inputSchema: JsonObject, takesUnions = false): OfferedSchema {
	const { shape, offers } = entryFor(inputSchema);
	const offer = offers.get(takesUnions) ?? {
		schema: toZod(shape, { z: hostZod(), takesUnions }),
		restore(args: JsonObject): JsonObject {
			const named = restoreNames(args, shape);
			const read = takesUnions ? named : readSpelt(named, shape);
			return isObject(read) ? read : named;
		},
	};
	offers.set(takesUnions, offer);
	return offer;
}

function sizeOf({ description = '', notes, values = [], items, properties }: Shape): number {
	const words = description + notes.join('; ') + values.join('","');
	let size = CHARACTERS.value + (words === '' ? 0 : CHARACTERS.described + words.length);
	if (items) size += sizeOf(items);
	if (properties) size += CHARACTERS.object;
	for (const [name, member] of properties ?? []) size += name.length + sizeOf(member);
	return size;
}

/** About how many characters the schema takes as it is offered, with each reference written out. */
export function offeredSize(inputSchema: JsonObject): number {
	return sizeOf(entryFor(inputSchema).shape);
}
