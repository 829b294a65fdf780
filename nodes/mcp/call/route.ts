// From the name in a call to its server and its tool.
import { SERVER_SEPARATOR } from '../../settings';
import { Fault, type FaultCode } from '../../util';
import { catalogueOf, describeUnreachable, listTools } from '../catalogue/catalogue';
import { type CatalogueEntry, namesOf, reviewLimits } from '../catalogue/serverCatalogue';
import type { Tool } from '../catalogue/tool';
import { assertNameAllowed, withheldFault } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import { unknownToolFault } from './callFaults';

/** Their messages name the tool, and with it the server. */
const NAMES_ITS_TOOL: FaultCode[] = ['tool-failed', 'tool-withheld'];

export interface Target {
	server: ServerSettings;
	/** The tool's name on that server. */
	own: string;
}

/** Among several servers, the tool may be on another one, or on one that is down. */
async function unknownAmongAll(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
): Promise<Fault> {
	const { tools, unreachable } = await listTools(scope, client, { freshness: 'recent' });
	const fault = unknownToolFault(name, tools);
	return fault.reworded(`${fault.message}\n${describeUnreachable(unreachable)}`.trimEnd());
}

export function serverOfTool(
	{ servers }: ClientSettings,
	name: string,
): ServerSettings | undefined {
	if (servers.length === 1) return servers[0];
	return servers.find((candidate) => name.startsWith(candidate.name + SERVER_SEPARATOR));
}

/** Runs the task for the server that the name stands for. Among several, a failure names it. */
export async function route<T>(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
	task: (target: Target) => Promise<T>,
): Promise<T> {
	const server = serverOfTool(client, name);
	if (!server) throw await unknownAmongAll(scope, client, name);
	if (client.servers.length === 1) return await task({ server, own: name });
	try {
		return await task({ server, own: name.slice(`${server.name}${SERVER_SEPARATOR}`.length) });
	} catch (error) {
		if (!(error instanceof Fault) || NAMES_ITS_TOOL.includes(error.code)) throw error;
		if (error.code === 'unknown-tool') throw await unknownAmongAll(scope, client, name);
		throw error.reworded(`"${server.name}": ${error.message}`);
	}
}

/** Every tool of that name, as a server may list several. */
export async function findTool(
	session: Session,
	client: ClientSettings,
	{ own }: Target,
	name: string,
	signal: AbortSignal,
): Promise<CatalogueEntry[]> {
	let catalogue = await catalogueOf(session, client, 'recent', signal);
	if (!catalogue.byOwnName.has(own))
		catalogue = await catalogueOf(session, client, 'fresh', signal);
	if (client.servers.length === 1) reviewLimits(client, [catalogue]);
	const namesakes = catalogue.byOwnName.get(own);
	const flaw = namesakes ? undefined : session.unusableTools.get(own);
	if (flaw) throw new Fault('tool-withheld', `The tool "${name}" was not run. ${flaw}`);
	if (!namesakes) throw unknownToolFault(name, catalogue.tools);
	if (namesakes[0].withheld) throw withheldFault(name, namesakes[0].withheld);
	return namesakes;
}

/** Asks only the tool's own server, and refuses as a call would. */
export async function toolNamed(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
): Promise<Tool> {
	return await route(scope, client, name, async (target) => {
		assertNameAllowed(client.policy, namesOf(target.own, target.server, client));
		const find = async (session: Session): Promise<CatalogueEntry[]> =>
			await findTool(session, client, target, name, scope.signal);
		return (await scope.use(target.server, find, { repeatable: true }))[0].offered;
	});
}
