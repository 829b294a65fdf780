import { Fault, type FaultCode } from '../../util';
import { describeUnreachable, listTools } from '../catalogue/catalogue';
import { SERVER_SEPARATOR } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import type { ClientSettings, ServerSettings } from '../settings';
import { unknownToolFault } from './callFaults';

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
