import type { ILoadOptionsFunctions } from 'n8n-workflow';
import type { ClientSettings } from '../../mcp';
import { type CredentialSource, clientSettings } from '../credentials/clientSettings';
import { asText } from '../credentials/credentialAddresses';
import { readCredential } from '../credentials/nodeCredential';
import { explainListFailure } from '../credentials/unresolved';
import { toNodeError } from '../errors';
import { inOwnScope } from '../executionScope';
import type { Lookup } from './lookUp';

export async function runLookup<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	const parameter = (name: string): unknown => context.getCurrentNodeParameter(name);
	let source: CredentialSource | undefined;
	let known: ClientSettings | undefined;
	try {
		source = await readCredential(context);
		const client = clientSettings(source, {
			uri: asText(parameter('uriOverride')),
			headers: asText(parameter('headersOverride')),
		});
		known = client;
		return await inOwnScope(async (scope) => await task({ scope, client, parameter }));
	} catch (error) {
		const failure = source ? explainListFailure(source.type, source.data, error) : error;
		throw toNodeError(context.getNode(), failure, 0, known?.mask);
	}
}
