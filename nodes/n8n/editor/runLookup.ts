// Apart from lookUp.ts, so that reading a credential is not loaded when n8n starts.
import type { ILoadOptionsFunctions } from 'n8n-workflow';
import type { ClientSettings, ConnectionScope } from '../../mcp';
import { type CredentialSource, clientSettings } from '../credentials/clientSettings';
import { readCredential } from '../credentials/nodeCredential';
import { explainListFailure } from '../credentials/unresolved';
import { toNodeError } from '../errors';
import { inOwnScope } from '../executionState';
import type { NodeValues } from './pickers';

/** `parameter` reads the node as it stands in the editor, saved or not. */
export interface Lookup extends Pick<NodeValues, 'parameter'> {
	scope: ConnectionScope;
	client: ClientSettings;
}

export async function runLookup<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	const parameter = (name: string): unknown => context.getCurrentNodeParameter(name);
	let source: CredentialSource | undefined;
	let known: ClientSettings | undefined;
	try {
		source = await readCredential(context);
		const client = clientSettings(source, parameter);
		known = client;
		return await inOwnScope(async (scope) => await task({ scope, client, parameter }));
	} catch (error) {
		const failure = source ? explainListFailure(source, error) : error;
		throw toNodeError(context.getNode(), failure, 0, known?.mask);
	}
}
