// Reading a credential costs a database query and two decryptions, more than a call does.
import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { type JsonObject, isObject } from '../../util';
import type { CredentialSource } from '../credentials/clientSettings';
import { connectionTypeOf, credentialSource } from '../credentials/nodeCredential';
import { assertResolved } from '../credentials/unresolved';
import { nodeOf } from '../nodeOf';
import { hostChanged, openCredential } from './evaluator';
import { expressionsIn } from './expressionText';
import { type Candidates, resolveFields } from './resolveFields';

type Context = IExecuteFunctions | ISupplyDataFunctions;

interface CredentialSnapshot {
	hasExpression: boolean;
	dataFor(candidates: Candidates): JsonObject;
}

/** An agent asks for its tools and makes its calls in quick succession. An edit holds after this time. */
const JUST_READ_MS = 1000;

/** By execution and node, the values of a credential without an expression. */
const lastRead = new WeakMap<AbortSignal, Map<string, { data: JsonObject; at: number }>>();

function constantReading(data: JsonObject): CredentialSnapshot {
	return { hasExpression: false, dataFor: () => data };
}

function remember(context: Context, data: JsonObject): void {
	const execution = context.getExecutionCancelSignal();
	// A sign-in changes whenever its token is renewed.
	if (!execution || connectionTypeOf(context).value === 'oauth') return;
	const byNode = lastRead.get(execution) ?? new Map();
	lastRead.set(execution, byNode.set(nodeOf(context).name, { data, at: performance.now() }));
}

function justRead(context: Context): CredentialSnapshot | undefined {
	const execution = context.getExecutionCancelSignal();
	const last = execution && lastRead.get(execution)?.get(nodeOf(context).name);
	return last && performance.now() - last.at < JUST_READ_MS
		? constantReading(last.data)
		: undefined;
}

async function readAnew(context: Context, type: string): Promise<CredentialSnapshot> {
	const opened = await openCredential(context, type);
	if (!opened) throw hostChanged();
	const { entered, evaluate } = opened;
	if (expressionsIn(entered).length === 0) {
		remember(context, entered);
		return constantReading(entered);
	}
	return {
		hasExpression: true,
		dataFor(candidates) {
			const data = resolveFields(entered, [], evaluate, candidates);
			return isObject(data) ? data : {};
		},
	};
}

async function open(context: Context): Promise<(candidates: Candidates) => CredentialSource> {
	const type = connectionTypeOf(context);
	const { hasExpression, dataFor } =
		justRead(context) ?? (await readAnew(context, type.credential));
	let constant: CredentialSource | undefined;
	return (candidates) => {
		if (constant) return constant;
		const data = dataFor(candidates);
		if (hasExpression) assertResolved(type, data, 'run');
		const source = credentialSource(context, type, data, {
			hasExpression,
			read: async () => (await readAnew(context, type.credential)).dataFor(candidates),
		});
		if (!hasExpression) constant = source;
		return source;
	};
}

/** Gives the credential's values for any of a node's items, from one reading. */
export function credentialReader(
	context: Context,
): (candidates: Candidates) => Promise<CredentialSource> {
	let opened: ReturnType<typeof open> | undefined;
	return async (candidates) => (await (opened ??= open(context)))(candidates);
}
