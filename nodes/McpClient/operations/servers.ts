import type { INodeProperties } from 'n8n-workflow';
import type { ClientSettings, ServerSettings } from '../../mcp/config/settings';
import type { ListName } from '../../mcp/connection/lists';
import { type DeclinedQuestion, interviewing } from '../../mcp/connection/questions';
import { Fault } from '../../mcp/fault';
import type { JsonObject } from '../../mcp/json';
import { type UnreachableServer, askEachServer } from '../../mcp/tools/catalogue';
import { fitValue } from '../../shared/model/fitResult';
import { type ItemOutput, type ItemRequest, textParameter } from './operation';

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

function chooseServerFault(problem: string, { servers }: ClientSettings): Fault {
	const names = servers.map(({ name }) => name).join(', ');
	return new Fault('invalid-settings', `${problem} Set Server to one of: ${names}.`);
}

/** The credential, narrowed to the server that the node names, if it names one. */
export function narrowToServer(client: ClientSettings, name: string): ClientSettings {
	if (name === '' || client.servers[0].name === undefined) return client;
	const server =
		client.servers.find((known) => known.name === name) ??
		client.servers.find((known) => known.name?.toLowerCase() === name.toLowerCase());
	if (!server) throw chooseServerFault(`The configuration has no server named "${name}".`, client);
	return { ...client, servers: [server] };
}

function chosenServer(request: Pick<ItemRequest, 'client' | 'parameter'>): ServerSettings {
	const client = narrowToServer(request.client, textParameter(request, 'server'));
	if (client.servers.length > 1)
		throw chooseServerFault('The configuration has several servers.', client);
	return client.servers[0];
}

/** What Read Resource or Get Prompt could be given, for the editor's lists. */
export async function listOfChosenServer(
	request: Pick<ItemRequest, 'run' | 'client' | 'parameter'>,
	list: 'resources' | 'prompts',
): Promise<JsonObject[]> {
	const { run } = request;
	return await run.use(
		chosenServer(request),
		async (connection) => await connection.lists.get(list, 'current', run.signal),
		{ repeatable: true },
	);
}

function fitted(request: ItemRequest, value: JsonObject): unknown {
	return request.servesAgent ? fitValue(value, request.maxResultTokens) : value;
}

/** From several servers, each entry says which one it came from. */
export async function listFromServers(
	request: ItemRequest,
	list: Exclude<ListName, 'tools'>,
): Promise<ItemOutput> {
	const { run } = request;
	const client = narrowToServer(request.client, textParameter(request, 'server'));
	const { answers, unreachable } = await askEachServer(run, client, async (connection) => {
		const entries = await connection.lists.get(list, 'current', run.signal);
		return client.servers.length > 1
			? entries.map((entry) => ({ ...entry, server: connection.settings.name }))
			: entries;
	});
	return {
		json: {
			[list]: fitted(request, { [list]: answers.flat() }),
			...reportUnreachable(unreachable),
		},
	};
}

/** Reads a resource or a prompt. `json` holds it under `key`, and `result` is the whole of it. */
export async function readFromServer(
	request: ItemRequest,
	method: 'resources/read' | 'prompts/get',
	params: JsonObject,
	key: string,
): Promise<{ json: JsonObject; result: JsonObject }> {
	const { run, answers } = request;
	const server = chosenServer(request);
	const { result, declined } = await interviewing(
		answers,
		async (interview) =>
			await run.use(
				server,
				async (connection) =>
					await connection.read(method, params, { signal: run.signal, interview }),
				{ repeatable: true },
			),
	);
	return { json: { [key]: fitted(request, result), ...reportDeclined(declined) }, result };
}
