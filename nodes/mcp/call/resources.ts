// Resources and prompts, which unlike tools are asked of one named server.
import { Fault, type JsonObject } from '../../util';
import { type UnreachableServer, askEachServer } from '../catalogue/catalogue';
import type { ConnectionScope } from '../pool/connectionScope';
import type { ListName } from '../session/lists';
import type { Answers, Caller, Outcome } from '../session/elicitation';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import { type OpenRecord, recorded } from './callRecord';
import { inSession } from './route';

export type ResourceList = Exclude<ListName, 'tools'>;

function chooseServerFault(problem: string, { servers }: ClientSettings): Fault {
	const names = servers.map(({ name }) => name).join(', ');
	return new Fault('invalid-settings', `${problem} Set Server to one of: ${names}.`);
}

/** The credential, narrowed to the server of that name, if one is named. */
export function narrowToServer(client: ClientSettings, name: string): ClientSettings {
	if (name === '' || client.servers[0].name === undefined) return client;
	const server =
		client.servers.find((known) => known.name === name) ??
		client.servers.find((known) => known.name?.toLowerCase() === name.toLowerCase());
	if (!server) throw chooseServerFault(`The configuration has no server named "${name}".`, client);
	return { ...client, servers: [server] };
}

export function chooseServer(client: ClientSettings, name: string): ServerSettings {
	const { servers } = narrowToServer(client, name);
	if (servers.length > 1) throw chooseServerFault('The configuration has several servers.', client);
	return servers[0];
}

/** From several servers, each entry says which one it came from. */
export async function listEntries(
	scope: ConnectionScope,
	client: ClientSettings,
	list: ResourceList,
): Promise<{ entries: JsonObject[]; unreachable: UnreachableServer[] }> {
	const { answers, unreachable } = await askEachServer(scope, client, async (session) => {
		const entries = await session.lists.get(list, 'current', scope.signal);
		return client.servers.length > 1
			? entries.map((entry) => ({ ...entry, server: session.settings.name }))
			: entries;
	});
	return { entries: answers.flat(), unreachable };
}

interface Reader {
	scope: ConnectionScope;
	client: ClientSettings;
	answers?: Answers;
}

async function read(
	{ scope, client, answers }: Reader,
	server: ServerSettings,
	asked: Required<Pick<OpenRecord, 'method' | 'tool'>> & Pick<OpenRecord, 'args'>,
	params: JsonObject,
): Promise<Outcome> {
	const record: OpenRecord = { ...asked, server };
	const request = async (session: Session, caller: Caller): Promise<JsonObject> =>
		(record.result = await session.request(asked.method, params, caller));
	const task = async (): Promise<Outcome> =>
		await inSession(scope, server, { answers, repeatable: true }, request);
	return await recorded(client, record, task);
}

export async function readResource(
	reader: Reader,
	server: ServerSettings,
	uri: string,
): Promise<Outcome> {
	return await read(reader, server, { method: 'resources/read', tool: uri }, { uri });
}

export async function getPrompt(
	reader: Reader,
	server: ServerSettings,
	prompt: { name: string; arguments: JsonObject },
): Promise<Outcome> {
	const asked = { method: 'prompts/get', tool: prompt.name, args: prompt.arguments } as const;
	return await read(reader, server, asked, prompt);
}
