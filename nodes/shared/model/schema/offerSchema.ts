import type { JsonObject } from '../../../mcp';
import { hostZod } from '../../host/hostZod';
import { restoreNames } from './parameterNames';
import { simplify } from './simplify';
import { toZod } from './toZod';

export interface OfferedSchema {
	/** An object schema of n8n's own Zod 3. */
	schema: unknown;
	/** Gives the server's names back to parameters that were offered under others. */
	restore(args: JsonObject): JsonObject;
}

// Agent 3 asks for its tools again at every step.
const offers = new WeakMap<JsonObject, OfferedSchema>();

/** A tool's input schema in a form that n8n passes on and that every model provider accepts. */
export function offerSchema(inputSchema: JsonObject): OfferedSchema {
	const known = offers.get(inputSchema);
	if (known) return known;

	const shape = simplify(inputSchema);
	const offer: OfferedSchema = {
		schema: toZod(shape, hostZod()),
		restore: (args) => restoreNames(args, shape),
	};
	offers.set(inputSchema, offer);
	return offer;
}
