// From the name in a call to its server, a session and its tool.
import { SERVER_SEPARATOR } from '../../settings';
import { Fault, type FaultCode, type JsonObject } from '../../util';
import { catalogueOf, describeUnreachable, listTools } from '../catalogue/catalogue';
import {
	type CatalogueEntry,
	type ServerCatalogue,
	assertRestrictionsFit,
	namesOf,
} from '../catalogue/serverCatalogue';
import type { Tool } from '../catalogue/tool';
import { assertNameAllowed, withheldFault } from '../policy/policy';
import type { ToolNames } from '../policy/toolList';
import type { ConnectionScope } from '../pool/connectionScope';
import { type Answers, type Caller, type Outcome, withElicitation } from '../session/elicitation';
import type { Session } from '../session/session';
import type { ClientSettings, ServerSettings } from '../settings';
import { unknownToolFault } from './callFaults';

/** Their messages name the tool, and with it the server. */
const NAMES_ITS_TOOL: FaultCode[] = ['tool-failed', 'tool-withheld'];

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

/** All names of the tool that is called by this one on that server. */
export function namesOn(server: ServerSettings, client: ClientSettings, name: string): ToolNames {
	const prefix = client.servers.length === 1 ? '' : server.name + SERVER_SEPARATOR;
	return namesOf(name.slice(prefix.length), server, client);
}

/**
 * Runs the task for the server that the name stands for. Among several, a failure names it. A name
 * that is ruled out is refused before any server starts, which does not tell whether the tool exists.
 */
export async function route<T>(
	scope: ConnectionScope,
	client: ClientSettings,
	name: string,
	task: (server: ServerSettings, names: ToolNames) => Promise<T>,
): Promise<T> {
	const server = serverOfTool(client, name);
	if (!server) throw await unknownAmongAll(scope, client, name);
	const isAlone = client.servers.length === 1;
	const names = namesOn(server, client, name);
	assertNameAllowed(client.policy, names);
	try {
		return await task(server, names);
	} catch (error) {
		if (isAlone || !(error instanceof Fault) || NAMES_ITS_TOOL.includes(error.code)) throw error;
		if (error.code === 'unknown-tool') throw await unknownAmongAll(scope, client, name);
		throw error.reworded(`"${server.name}": ${error.message}`);
	}
}

/** A name that the recent list lacks may be new. */
async function catalogueFor(
	session: Session,
	client: ClientSettings,
	own: string,
	signal: AbortSignal,
): Promise<ServerCatalogue> {
	const recent = await catalogueOf(session, client, 'recent', signal);
	return recent.byOwnName.has(own) ? recent : await catalogueOf(session, client, 'fresh', signal);
}

/** Among several servers, the others are asked only where this one's tools leave an entry in doubt. */
export async function checkOtherServers(
	scope: ConnectionScope,
	client: ClientSettings,
	server: ServerSettings,
	{ own }: ToolNames,
): Promise<void> {
	const { servers, policy, limits, fixed, excluded = [], narrowed = [] } = client;
	if (servers.length === 1) return;
	const hasProse = policy.allowed?.entries.some(({ mayBeProse }) => mayBeProse);
	const restricts =
		[policy.blockedNames.entries, limits, fixed, excluded, narrowed].flat().length > 0;
	const isInDoubt = async (session: Session): Promise<boolean> =>
		assertRestrictionsFit(client, [await catalogueFor(session, client, own, scope.signal)])
			.isInDoubt;
	if (hasProse || (restricts && (await scope.use(server, isInDoubt, { repeatable: true }))))
		await listTools(scope, client, { freshness: 'recent' });
}

/** Every tool of that name, as a server may list several. */
export async function findTool(
	session: Session,
	client: ClientSettings,
	{ own, offered: name }: ToolNames,
	signal: AbortSignal,
): Promise<CatalogueEntry[]> {
	const catalogue = await catalogueFor(session, client, own, signal);
	assertRestrictionsFit(client, [catalogue]);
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
	const [entry] = await route(scope, client, name, async (server, names) => {
		const find = async (session: Session): Promise<CatalogueEntry[]> =>
			await findTool(session, client, names, scope.signal);
		return await scope.use(server, find, { repeatable: true });
	});
	return entry.offered;
}

/** Gives the result with the server's questions. The steps run again if the session proves lost. */
export async function inSession(
	scope: ConnectionScope,
	server: ServerSettings,
	{
		answers,
		progress,
		repeatable,
	}: Pick<Caller, 'progress'> & { answers?: Answers; repeatable?: boolean },
	steps: (session: Session, caller: Caller) => Promise<JsonObject>,
): Promise<Outcome> {
	return await withElicitation(answers, async (elicitation) => {
		const caller = { signal: scope.signal, elicitation, progress };
		const onLoss = (notice: string): void => void (elicitation.restarted = notice);
		const task = async (session: Session): Promise<JsonObject> => await steps(session, caller);
		return await scope.use(server, task, { onLoss, repeatable });
	});
}
