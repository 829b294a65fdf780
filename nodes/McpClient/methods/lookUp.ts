import type { ILoadOptionsFunctions } from 'n8n-workflow';
import type { ClientSettings } from '../../mcp/config/settings';
import { clientSettings } from '../../shared/clientSettings';
import { asText } from '../../shared/credentialAddresses';
import { toNodeError } from '../../shared/errors';
import { inOwnRun } from '../../shared/executionRun';
import { readCredential } from '../../shared/nodeCredential';
import type { ItemRequest } from '../operations/operation';

/** What the editor's lookups have of an item's request: the node as it stands in the editor. */
export type Lookup = Pick<ItemRequest, 'run' | 'client' | 'parameter'>;

/** Runs a lookup with the credential, policy and overrides that an execution would have. */
export async function lookUp<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	const parameter = (name: string): unknown => context.getCurrentNodeParameter(name);
	let known: ClientSettings | undefined;
	try {
		const client = clientSettings(await readCredential(context), {
			uri: asText(parameter('uriOverride')),
			headers: asText(parameter('headersOverride')),
		});
		known = client;
		return await inOwnRun(async (run) => await task({ run, client, parameter }));
	} catch (error) {
		throw toNodeError(context.getNode(), error, 0, known?.mask);
	}
}
