import type { INodeProperties } from 'n8n-workflow';
import type { ClientSettings } from '../../mcp/config/settings';
import type { ListName } from '../../mcp/connection/lists';
import { type DeclinedQuestion, interviewing } from '../../mcp/connection/questions';
import { Fault } from '../../mcp/fault';
import type { JsonObject } from '../../mcp/json';
import { type UnreachableServer, askEachServer } from '../../mcp/tools/catalogue';
import { fitValue } from '../../shared/model/fitResult';
import { type ItemOutput, type ItemRequest, textParameter } from './operation';

export const serverField: INodeProperties = {
	displayName: 'Server',
	name: 'server',
	type: 'string',
	default: '',
	displayOptions: { show: { connectionType: ['config'] } },
	description:
		'Which server of the pasted configuration to ask. A list operation asks all of them when this is empty.',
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
	const client = narrowToServer(request.client, textParameter(request, 'server'));
	if (client.servers.length > 1)
		throw chooseServerFault('The configuration has several servers.', client);
	const { result, declined } = await interviewing(
		answers,
		async (interview) =>
			await run.use(
				client.servers[0],
				async (connection) =>
					await connection.read(method, params, { signal: run.signal, interview }),
				{ repeatable: true },
			),
	);
	return { json: { [key]: fitted(request, result), ...reportDeclined(declined) }, result };
}
