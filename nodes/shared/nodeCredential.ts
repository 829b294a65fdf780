import { isDeepStrictEqual } from 'node:util';
import type { IExecuteFunctions, ILoadOptionsFunctions, ISupplyDataFunctions } from 'n8n-workflow';
import { Fault } from '../mcp/fault';
import type { CredentialSource } from './clientSettings';
import { CONNECTION_TYPES } from './connectionTypes';

export type NodeContext = IExecuteFunctions | ISupplyDataFunctions | ILoadOptionsFunctions;

/** The node's credential, with its expressions resolved for one item. */
export async function readCredential(
	context: NodeContext,
	itemIndex?: number,
): Promise<CredentialSource> {
	const { parameters, credentials } = context.getNode();
	const type = CONNECTION_TYPES.find(({ value }) => value === (parameters.connectionType ?? 'cmd'));
	if (!type)
		throw new Fault('invalid-settings', 'Choose a Connection Type from the list in the node.');
	const read = async (): Promise<CredentialSource['data']> =>
		await context.getCredentials(type.credential, itemIndex);
	const refresh = async (): Promise<unknown> =>
		await context.helpers.refreshOAuth2Token.call(context, type.credential);
	return {
		type,
		id: credentials?.[type.credential]?.id ?? '',
		data: await read(),
		// n8n 1.x has no egress filter.
		egressFilter: context.helpers.getSecureEgressFilter?.(),
		tokenStore: type.value === 'oauth' ? { read, refresh } : undefined,
	};
}

/**
 * Reading a credential costs a database query, more than a call does. So it is read once, unless it
 * has expressions on the item: those give something else, or fail, for an item that does not exist.
 */
export function credentialsByItem(
	context: NodeContext,
	itemCount: number,
): (itemIndex: number) => Promise<CredentialSource> {
	const readIfConstant = async (): Promise<CredentialSource | undefined> => {
		const [first, beyond] = await Promise.all([
			readCredential(context, 0),
			readCredential(context, itemCount),
		]);
		return isDeepStrictEqual(first.data, beyond.data) ? first : undefined;
	};
	const constant = itemCount > 2 ? readIfConstant().catch(() => undefined) : undefined;
	return async (itemIndex) => (await constant) ?? (await readCredential(context, itemIndex));
}
