// The credential that a node has chosen, with what n8n lends for using it.
import type { ILoadOptionsFunctions, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { invalid } from '../../settings';
import { type JsonObject, isObject } from '../../util';
import { callRecorder } from '../callRecorder';
import { type ExecutionContext, executionOf, executionState } from '../executionState';
import { expressionsIn } from '../expressions/expressionText';
import { type Candidates, resolveFields } from '../expressions/resolveFields';
import { NO_EVALUATOR, ifPresent, nodeOf, readHost, refusal } from '../host';
import { type Evaluate, openCredential } from '../workarounds/itemEvaluator';
import type { CredentialSource } from './clientSettings';
import { CONNECTION_TYPES, type ConnectionType } from './connectionTypes';
import { assertResolved } from './unresolved';

type NodeContext = ExecutionContext | ILoadOptionsFunctions | IPollFunctions | ITriggerFunctions;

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

export function connectionTypeOf(context: NodeContext): ConnectionType {
	const { parameters } = nodeOf(context);
	const type = CONNECTION_TYPES.find(({ value }) => value === (parameters.connectionType ?? 'cmd'));
	if (type) return type;
	throw invalid('Choose a Connection Type from the list in the node.');
}

/** `read` gives the credential's values anew, for a token that another execution has renewed. */
function credentialSource(
	context: NodeContext,
	type: ConnectionType,
	data: JsonObject,
	{ hasExpression, read }: { hasExpression: boolean; read(): Promise<JsonObject> },
): CredentialSource {
	// n8n reads the credential again to renew a token, and must get this item's values.
	const reader: NodeContext = Object.create(context, { getCredentials: { value: read } });
	const refresh = async (): Promise<unknown> =>
		await context.helpers.refreshOAuth2Token.call(reader, type.credential);
	return {
		type,
		id: nodeOf(context).credentials?.[type.credential]?.id ?? '',
		hasExpression,
		savedVersion: ifPresent(readHost(context).storedCredential(type.credential)),
		data,
		// n8n 1.x has no egress filter.
		egressFilter: context.helpers.getSecureEgressFilter?.(),
		tokenStore: type.value === 'oauth' ? { read, refresh } : undefined,
		recorder: callRecorder(context, type.credential, data.maxCalls),
	};
}

/** The node's credential where there is no item, as in the editor. A call uses `callItems`. */
export async function readCredential(context: NodeContext): Promise<CredentialSource> {
	const type = connectionTypeOf(context);
	const read = async (): Promise<JsonObject> => await context.getCredentials(type.credential);
	const data = await read();
	assertResolved(type, data, 'getCurrentNodeParameter' in context ? 'list' : 'run');
	const isSharedProgram = data.reuse === 'shared' && ['cmd', 'config'].includes(type.value);
	const hasExpression =
		isSharedProgram && (await readHost(context).credentialHasExpression(type.credential)) === true;
	return credentialSource(context, type, data, { hasExpression, read });
}

async function readAnew(context: ExecutionContext, type: string): Promise<CredentialSnapshot> {
	const opened = await openCredential(context, type);
	if (opened)
		return expressionsIn(opened.entered).length > 0 ? opened : { entered: opened.entered };
	// n8n's public method would evaluate an expression for the wrong item, so none may be there.
	if ((await readHost(context).credentialHasExpression(type)) !== false)
		throw refusal('a credential that may hold an expression', NO_EVALUATOR);
	return { entered: await context.getCredentials(type, 0) };
}

async function readUnlessJustRead(context: ExecutionContext): Promise<CredentialSnapshot> {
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

/**
 * Gives the credential's values for any of a node's items, from one reading. That costs a database
 * query and two decryptions, more than a call does.
 */
export function credentialReader(
	context: ExecutionContext,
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
