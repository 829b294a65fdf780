// Reading a credential costs a database query and two decryptions, more than a call does.
import { type JsonObject, isObject } from '../../util';
import type { CredentialSource } from '../credentials/clientSettings';
import { connectionTypeOf, credentialSource } from '../credentials/nodeCredential';
import { assertResolved } from '../credentials/unresolved';
import { type ExecutionContext as Context, executionOf, executionState } from '../executionState';
import { NO_EVALUATOR, refusal } from '../host';
import { savedWithExpression } from '../hostInternals';
import { nodeOf } from '../nodeOf';
import { openCredential } from './evaluator';
import { expressionsIn } from './expressionText';
import { type Candidates, resolveFields } from './resolveFields';

interface CredentialSnapshot {
	hasExpression: boolean;
	dataFor(candidates: Candidates): JsonObject;
}

/** An agent asks for its tools and makes its calls in quick succession. An edit holds after this time. */
const JUST_READ_MS = 1000;

declare global {
	interface McpToolkitExecutionMembers {
		/** By node, the values of a credential without an expression. */
		credentials?: Map<string, { data: JsonObject; at: number }>;
	}
}

function constant(data: JsonObject): CredentialSnapshot {
	return { hasExpression: false, dataFor: () => data };
}

function recentReadings(context: Context): McpToolkitExecutionMembers['credentials'] {
	// A sign-in changes whenever its token is renewed.
	if (!executionOf(context) || connectionTypeOf(context).value === 'oauth') return undefined;
	return (executionState(context).members.credentials ??= new Map());
}

function justRead(context: Context): CredentialSnapshot | undefined {
	const last = recentReadings(context)?.get(nodeOf(context).name);
	return last && performance.now() - last.at < JUST_READ_MS ? constant(last.data) : undefined;
}

/** n8n's public method would evaluate an expression for the wrong item, so none may be there. */
async function readWithoutEvaluator(context: Context, type: string): Promise<CredentialSnapshot> {
	const reference = nodeOf(context).credentials?.[type];
	if ((await savedWithExpression(context, type, reference)) !== false)
		throw refusal('a credential that may hold an expression', NO_EVALUATOR);
	return constant(await context.getCredentials(type, 0));
}

async function readAnew(context: Context, type: string): Promise<CredentialSnapshot> {
	const opened = await openCredential(context, type);
	if (!opened) return await readWithoutEvaluator(context, type);
	const { entered, evaluate } = opened;
	if (expressionsIn(entered).length === 0) {
		recentReadings(context)?.set(nodeOf(context).name, { data: entered, at: performance.now() });
		return constant(entered);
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
	let forAll: CredentialSource | undefined;
	return (candidates) => {
		if (forAll) return forAll;
		const data = dataFor(candidates);
		if (hasExpression) assertResolved(type, data, 'run');
		const source = credentialSource(context, type, data, {
			hasExpression,
			read: async () => (await readAnew(context, type.credential)).dataFor(candidates),
		});
		if (!hasExpression) forAll = source;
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
