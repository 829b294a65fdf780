import type { INodeProperties } from 'n8n-workflow';
import {
	type DeclinedQuestion,
	type JsonObject,
	type Outcome,
	type ResourceList,
	type ServerSettings,
	type UnreachableServer,
	chooseServer,
	listEntries,
	narrowToServer,
} from '../../mcp';
import { textParameter } from '../../shared/editor/pickers';
import { fitValue } from '../../shared/model/fitResult';
import type { ItemOutput, ItemRequest } from './operation';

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

export function reportDeclined(declined: DeclinedQuestion[]): JsonObject {
	return declined.length > 0 ? { declinedQuestions: declined } : {};
}

export function chosenServer(request: ItemRequest): ServerSettings {
	return chooseServer(request.client, textParameter(request, 'server'));
}

function fitted(request: ItemRequest, value: JsonObject): unknown {
	return request.servesAgent ? fitValue(value, request.maxResultTokens) : value;
}

export async function listFromServers(
	request: ItemRequest,
	list: ResourceList,
): Promise<ItemOutput> {
	const client = narrowToServer(request.client, textParameter(request, 'server'));
	const { entries, unreachable } = await listEntries(request.run, client, list);
	return {
		json: { [list]: fitted(request, { [list]: entries }), ...reportUnreachable(unreachable) },
	};
}

/** An item's JSON, with the resource or the prompt under `key`. */
export function reportRead(
	request: ItemRequest,
	key: string,
	{ result, declined }: Outcome,
): JsonObject {
	return { [key]: fitted(request, result), ...reportDeclined(declined) };
}
