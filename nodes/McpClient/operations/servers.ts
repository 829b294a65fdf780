import type { INodeProperties } from 'n8n-workflow';
import { fitValue } from '../../agent/fitResult';
import {
	type Outcome,
	type ResourceList,
	type ServerSettings,
	type UnreachableServer,
	chooseServer,
	listEntries,
	narrowToServer,
} from '../../mcp';
import { textParameter } from '../../n8n/editor/pickers';
import type { JsonObject } from '../../util';
import { wantsData } from '../results/outputField';
import { entryRows } from '../results/toRows';
import {
	type AgentRequest,
	type ItemRequest,
	type Row,
	type StepRequest,
	detached,
} from './operation';

export const serverField: INodeProperties = {
	// eslint-disable-next-line n8n-nodes-base/node-param-display-name-wrong-for-dynamic-options -- a server has no ID
	displayName: 'Server',
	name: 'server',
	type: 'options',
	typeOptions: { loadOptionsMethod: 'getServers' },
	default: '',
	displayOptions: { show: { connectionType: ['config'] } },
	// eslint-disable-next-line n8n-nodes-base/node-param-description-wrong-for-dynamic-options -- as above
	description:
		'Which server of the pasted configuration to ask. A list operation can ask all of them; reading needs one.',
};

export function reportUnreachable(unreachable: UnreachableServer[]): JsonObject {
	return unreachable.length > 0 ? { unreachableServers: unreachable } : {};
}

/** What an item or a model is told beside the result. */
export function notesOf({ declined, restarted }: Outcome): JsonObject {
	return {
		...(declined.length > 0 && { declinedQuestions: declined }),
		...(restarted !== undefined && { serverRestarted: restarted }),
	};
}

export function chosenServer(request: ItemRequest): ServerSettings {
	return chooseServer(request.client, textParameter(request, 'server'));
}

async function listFromServers(request: ItemRequest, list: ResourceList) {
	const client = narrowToServer(request.client, textParameter(request, 'server'));
	return await listEntries(request.scope, client, list);
}

export async function listInStep(request: StepRequest, list: ResourceList): Promise<Row[]> {
	const { entries, unreachable } = await request.batch.send(
		request,
		async () => await listFromServers(request, list),
	);
	if (wantsData(request)) return entryRows(request, entries, unreachable);
	return [{ json: detached({ [list]: { [list]: entries }, ...reportUnreachable(unreachable) }) }];
}

export async function listForAgent(request: ItemRequest, list: ResourceList): Promise<JsonObject> {
	const { entries, unreachable } = await listFromServers(request, list);
	const fitted = fitValue({ [list]: entries }, request.maxResultTokens);
	return { [list]: fitted, ...reportUnreachable(unreachable) };
}

/** What a model gets, with the resource or the prompt under `key`. */
export async function readForAgent(
	{ files, maxResultTokens }: AgentRequest,
	key: string,
	outcome: Outcome,
): Promise<JsonObject> {
	const value = await files.naming((keep) => fitValue(outcome.result, maxResultTokens, keep));
	return { [key]: value, ...notesOf(outcome) };
}
