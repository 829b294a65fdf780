// Reading a credential costs a database query and two decryptions, more than a call does.
import { type JsonObject, isObject } from '../../util';
import type { CredentialSource } from '../credentials/clientSettings';
import { connectionTypeOf, credentialSource } from '../credentials/nodeCredential';
import { assertResolved } from '../credentials/unresolved';
import { type ExecutionContext as Context, executionOf, executionState } from '../executionState';
import { NO_EVALUATOR, nodeOf, readHost, refusal } from '../host';
import { type Evaluate, openCredential } from '../workarounds/itemEvaluator';
import { expressionsIn } from './expressionText';
import { type Candidates, resolveFields } from './resolveFields';

interface CredentialSnapshot extends Pick<CredentialSource, 'parsed'> {
	entered: JsonObject;
	/** Only where the fields hold an expression. */
	evaluate?: Evaluate;
}

/** An agent asks for its tools and makes its calls in quick succession. An edit holds after this time. */
const JUST_READ_MS = 1000;

declare global {
	interface McpToolkitExecutionMembers {
		/** By node, the values of a credential without an expression. */
		credentials?: Map<string, CredentialSnapshot & { at: number }>;
	}
}

async function readAnew(context: Context, type: string): Promise<CredentialSnapshot> {
	const opened = await openCredential(context, type);
	if (opened)
		return expressionsIn(opened.entered).length > 0 ? opened : { entered: opened.entered };
	// n8n's public method would evaluate an expression for the wrong item, so none may be there.
	if ((await readHost(context).credentialHasExpression(type)) !== false)
		throw refusal('a credential that may hold an expression', NO_EVALUATOR);
	return { entered: await context.getCredentials(type, 0) };
}

async function readUnlessJustRead(context: Context): Promise<CredentialSnapshot> {
	const { credential, value } = connectionTypeOf(context);
	// A sign-in changes whenever its token is renewed.
	if (!executionOf(context) || value === 'oauth') return await readAnew(context, credential);
	const recent = (executionState(context).members.credentials ??= new Map());
	const { name } = nodeOf(context);
	const last = recent.get(name);
	if (last && performance.now() - last.at < JUST_READ_MS) return last;
	const snapshot = await readAnew(context, credential);
	if (snapshot.evaluate) return snapshot;
	const kept = { ...snapshot, parsed: {}, at: performance.now() };
	recent.set(name, kept);
	return kept;
}

function dataFor({ entered, evaluate }: CredentialSnapshot, candidates: Candidates): JsonObject {
	const data = evaluate ? resolveFields(entered, [], evaluate, candidates) : entered;
	return isObject(data) ? data : {};
}

/** Gives the credential's values for any of a node's items, from one reading. */
export function credentialReader(
	context: Context,
): (candidates: Candidates) => Promise<CredentialSource> {
	let reading: Promise<CredentialSnapshot> | undefined;
	let forAll: CredentialSource | undefined;
	return async (candidates) => {
		const snapshot = await (reading ??= readUnlessJustRead(context));
		if (forAll) return forAll;
		const type = connectionTypeOf(context);
		const [data, hasExpression] = [dataFor(snapshot, candidates), snapshot.evaluate !== undefined];
		if (hasExpression) assertResolved(type, data, 'run');
		const source = credentialSource(context, type, data, {
			hasExpression,
			read: async () => dataFor(await readAnew(context, type.credential), candidates),
		});
		source.parsed = snapshot.parsed;
		if (!hasExpression) forAll = source;
		return source;
	};
}
