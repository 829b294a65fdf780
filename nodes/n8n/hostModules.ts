// What is taken from the modules of the running n8n. A plain import would find another copy, such as
// the MCP SDK's Zod 4, and n8n recognises its own classes by `instanceof`.
import { createRequire } from 'node:module';
import type { NodeEgressFilter } from 'n8n-workflow';
import { Fault, isObject, processState } from '../util';

export type EgressFilter = Pick<NodeEgressFilter, 'validateUrl' | 'createSecureLookup'>;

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
	null(): ZodSchema;
	unknown(): ZodSchema;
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

/** Undefined where n8n lacks what is asked for, or has moved it. */
function fromHost<T>(take: (load: NodeJS.Require) => T): T | undefined {
	try {
		return require.main && take(createRequire(require.main.filename));
	} catch {
		return undefined;
	}
}

function isZod3(exported: unknown): exported is Zod {
	return isObject(exported) && 'ZodEffects' in exported && 'OK' in exported;
}

/** Another community package may bring its own n8n-workflow, so the running program is asked first. */
export function hostZod(): Zod {
	const found = (processState().hostZod ??= [
		fromHost((load) => load('zod')),
		fromHost(() => createRequire(require.resolve('n8n-workflow'))('zod')),
	].find(isZod3));
	if (found) return found;
	throw new Fault(
		'unexpected',
		'This n8n does not provide Zod 3, which MCP Toolkit needs to describe tools to an agent. Update this package, or connect the MCP Client node as a tool instead.',
	);
}

/**
 * The tools in n8n's own toolkit class, as a worker behind the MCP Server Trigger takes no other
 * group. n8n 1.x lacks the class, and takes the array.
 */
export function asHostToolkit(tools: object[]): unknown {
	return fromHost((load) => new (load('n8n-core').StructuredToolkit)(tools)) ?? tools;
}

/** n8n gives a credential test no egress filter, so it is taken from where n8n's own helper gets it. */
export function hostEgressFilter(): EgressFilter | undefined {
	return fromHost((load) =>
		load('@n8n/di').Container.get(load('@n8n/backend-network').OutboundHttp).egressFilter(),
	);
}
