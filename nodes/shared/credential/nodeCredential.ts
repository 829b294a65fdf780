import { createHash } from 'node:crypto';
import type { IExecuteFunctions, ILoadOptionsFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { Fault, canonicalJson } from '../../mcp';
import type { CredentialSource } from './clientSettings';
import { CONNECTION_TYPES, type ConnectionType } from './connectionTypes';
import { savedWithExpression } from '../host/hostInternals';

export type NodeContext = IExecuteFunctions | ISupplyDataFunctions | ILoadOptionsFunctions;

async function hasExpression(
	context: NodeContext,
	{ credential }: ConnectionType,
): Promise<boolean | undefined> {
	return await savedWithExpression(
		context,
		credential,
		context.getNode().credentials?.[credential],
	);
}

/** By credential id, a hash of its values when it was last found to hold no expression. */
const plainValues = new Map<string, string>();

/**
 * New values under the same id count as an edit, which ends the shared program that had the old
 * ones. Where they come from an expression they are no edit, so each set gets an id of its own.
 */
async function idOf(
	context: NodeContext,
	type: ConnectionType,
	data: CredentialSource['data'],
): Promise<string> {
	const id = context.getNode().credentials?.[type.credential]?.id ?? '';
	if (data.reuse !== 'shared' || !['cmd', 'config'].includes(type.value)) return id;
	const values = createHash('sha256').update(canonicalJson(data)).digest('hex');
	if (plainValues.get(id) === values) return id;
	if (await hasExpression(context, type)) return `${id}:${values}`;
	plainValues.set(id, values);
	return id;
}

/** The node's credential, with its expressions resolved for one item. */
export async function readCredential(
	context: NodeContext,
	itemIndex?: number,
): Promise<CredentialSource> {
	const { parameters } = context.getNode();
	const type = CONNECTION_TYPES.find(({ value }) => value === (parameters.connectionType ?? 'cmd'));
	if (!type)
		throw new Fault('invalid-settings', 'Choose a Connection Type from the list in the node.');
	const read = async (): Promise<CredentialSource['data']> =>
		await context.getCredentials(type.credential, itemIndex);
	const refresh = async (): Promise<unknown> =>
		await context.helpers.refreshOAuth2Token.call(context, type.credential);
	const data = await read();
	return {
		type,
		id: await idOf(context, type, data),
		data,
		// n8n 1.x has no egress filter.
		egressFilter: context.helpers.getSecureEgressFilter?.(),
		tokenStore: type.value === 'oauth' ? { read, refresh } : undefined,
	};
}

/**
 * Reading a credential costs a database query, more than a call does. So it is read once, where it
 * is known to hold no expression.
 */
export function credentialsByItem(
	context: NodeContext,
	itemCount: number,
): (itemIndex: number) => Promise<CredentialSource> {
	const readIfConstant = async (): Promise<CredentialSource | undefined> => {
		const first = await readCredential(context, 0);
		return (await hasExpression(context, first.type)) === false ? first : undefined;
	};
	// A failure comes again, and is reported, when the item reads for itself.
	const constant = itemCount > 2 ? readIfConstant().catch(() => undefined) : undefined;
	return async (itemIndex) => (await constant) ?? (await readCredential(context, itemIndex));
}
