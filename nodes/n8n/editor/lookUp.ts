import type { ILoadOptionsFunctions } from 'n8n-workflow';
import { type ClientSettings, type ConnectionScope, chooseServer, listEntries } from '../../mcp';
import type { JsonObject } from '../../util';
import { type NodeValues, textParameter } from './pickers';

/** What the editor's lookups have of an item's request: the node as it stands in the editor. */
export interface Lookup extends Pick<NodeValues, 'parameter'> {
	scope: ConnectionScope;
	client: ClientSettings;
}

/** Runs a lookup with the credential, policy and overrides that an execution would have. */
export async function lookUp<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	const { runLookup } = await import('./runLookup');
	return await runLookup(context, task);
}

export function pickedName(context: ILoadOptionsFunctions, picker: string): string {
	return textParameter({ parameter: (key) => context.getCurrentNodeParameter(key) }, picker);
}

/** What Read Resource or Get Prompt could be given. */
export async function listOfChosenServer(
	lookup: Lookup,
	list: 'resources' | 'prompts',
): Promise<JsonObject[]> {
	const { scope, client } = lookup;
	const servers = [chooseServer(client, textParameter(lookup, 'server'))];
	return (await listEntries(scope, { ...client, servers }, list)).entries;
}
