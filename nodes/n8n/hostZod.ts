import { createRequire } from 'node:module';

import { Fault, isObject, processState } from '../util';

/** As much of Zod 3 as is used here. */
export interface ZodSchema {
	describe(text: string): ZodSchema;
	optional(): ZodSchema;
}

export interface ZodBounded extends ZodSchema {
	min(bound: number): ZodBounded;
	max(bound: number): ZodBounded;
}

export interface ZodObject extends ZodSchema {
	readonly _def: object;
	_parse(input: { data: unknown }): unknown;
	strict(): ZodObject;
	passthrough(): ZodObject;
}

export interface Zod {
	ZodObject: new (definition: object) => ZodObject;
	OK(value: unknown): unknown;
	string(): ZodBounded;
	number(): ZodBounded & { int(): ZodBounded };
	boolean(): ZodSchema;
	enum(values: readonly string[]): ZodSchema;
	union(members: readonly ZodSchema[]): ZodSchema;
	array(item: ZodSchema): ZodBounded;
	object(properties: Record<string, ZodSchema>): ZodObject;
}

declare global {
	interface McpToolkitState {
		hostZod?: Zod;
	}
}

/**
 * The Zod that n8n's `instanceof` checks know. A plain import would find the MCP SDK's Zod 4, and
 * another community package may bring its own n8n-workflow, so the running program is asked first.
 */
export function hostZod(): Zod {
	const found = (processState().hostZod ??=
		zodSeenFrom(() => require.main?.filename) ??
		zodSeenFrom(() => require.resolve('n8n-workflow')));
	if (found) return found;
	throw new Fault(
		'unexpected',
		'This n8n does not provide Zod 3, which MCP Toolkit needs to describe tools to an agent. Update this package, or connect the MCP Client node as a tool instead.',
	);
}

function zodSeenFrom(locate: () => string | undefined): Zod | undefined {
	try {
		const file = locate();
		const zod: unknown = file && createRequire(file)('zod');
		return isZod3(zod) ? zod : undefined;
	} catch {
		return undefined;
	}
}

function isZod3(exported: unknown): exported is Zod {
	return isObject(exported) && 'ZodEffects' in exported && 'OK' in exported;
}
