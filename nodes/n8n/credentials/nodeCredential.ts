// The credential that a node has chosen, with what n8n lends for using it.
import type { ILoadOptionsFunctions, IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import { Fault, type JsonObject } from '../../util';
import { callRecorder } from '../callRecorder';
import type { ExecutionContext } from '../executionState';
import { ifPresent, nodeOf, readHost } from '../host';
import type { CredentialSource } from './clientSettings';
import { CONNECTION_TYPES, type ConnectionType } from './connectionTypes';
import { assertResolved } from './unresolved';

type NodeContext = ExecutionContext | ILoadOptionsFunctions | IPollFunctions | ITriggerFunctions;

export function connectionTypeOf(context: NodeContext): ConnectionType {
	const { parameters } = nodeOf(context);
	const type = CONNECTION_TYPES.find(({ value }) => value === (parameters.connectionType ?? 'cmd'));
	if (type) return type;
	throw new Fault('invalid-settings', 'Choose a Connection Type from the list in the node.');
}

/** `read` gives the credential's values anew, for a token that another execution has renewed. */
export function credentialSource(
	context: NodeContext,
	type: ConnectionType,
	data: JsonObject,
	{ hasExpression, read }: { hasExpression: boolean; read(): Promise<JsonObject> },
): CredentialSource {
	const reference = nodeOf(context).credentials?.[type.credential];
	// n8n reads the credential again to renew a token, and must get this item's values.
	const reader: NodeContext = Object.create(context, { getCredentials: { value: read } });
	const refresh = async (): Promise<unknown> =>
		await context.helpers.refreshOAuth2Token.call(reader, type.credential);
	return {
		type,
		id: reference?.id ?? '',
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
