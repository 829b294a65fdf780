import type { ILoadOptionsFunctions } from 'n8n-workflow';
import {
	type ClientSettings,
	type JsonObject,
	type Run,
	chooseServer,
	listEntries,
} from '../../mcp';
import { type CredentialSource, clientSettings } from '../credential/clientSettings';
import { asText } from '../credential/credentialAddresses';
import { explainListFailure } from '../credential/unresolved';
import { toNodeError } from '../errors';
import { inOwnRun } from '../host/executionRun';
import { readCredential } from '../credential/nodeCredential';
import { type NodeValues, textParameter } from './pickers';

/** What the editor's lookups have of an item's request: the node as it stands in the editor. */
export interface Lookup extends Pick<NodeValues, 'parameter'> {
	run: Run;
	client: ClientSettings;
}

/** Runs a lookup with the credential, policy and overrides that an execution would have. */
export async function lookUp<T>(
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
		return await inOwnRun(async (run) => await task({ run, client, parameter }));
	} catch (error) {
		const failure = source ? explainListFailure(source.type, source.data, error) : error;
		throw toNodeError(context.getNode(), failure, 0, known?.mask);
	}
}

export function pickedName(context: ILoadOptionsFunctions, picker: string): string {
	return textParameter({ parameter: (key) => context.getCurrentNodeParameter(key) }, picker);
}

/** What Read Resource or Get Prompt could be given. */
export async function listOfChosenServer(
	lookup: Lookup,
	list: 'resources' | 'prompts',
): Promise<JsonObject[]> {
	const { run, client } = lookup;
	const servers = [chooseServer(client, textParameter(lookup, 'server'))];
	return (await listEntries(run, { ...client, servers }, list)).entries;
}
