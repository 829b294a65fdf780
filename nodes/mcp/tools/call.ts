import type { ClientSettings, ServerSettings } from '../config/settings';
import type { Connection } from '../connection/connection';
import { type Answers, type Interview, type Outcome, interviewing } from '../connection/questions';
import type { Run } from '../connection/run';
import { Fault, type FaultCode } from '../fault';
import { type JsonObject, isObject, objectsIn, textOrNothing } from '../json';
import { shorten } from '../text';
import { repairArguments } from './arguments';
import {
	type CatalogueEntry,
	catalogueOf,
	describeUnreachable,
	listTools,
	namesOf,
} from './catalogue';
import { nearestNames } from './nearestNames';
import { SERVER_SEPARATOR, reasonByName, withheldFault } from './policy';
import type { Tool } from './tool';

const INVALID_PARAMS = -32602;
const BAD_REQUEST_STATUSES = [400, 422];
const QUOTED_WORDS = 20_000;
const QUOTED_SCHEMA = 8000;
const OUTCOME_UNKNOWN: FaultCode[] = [
	'server-exited',
	'connection-lost',
	'timeout',
	'limit',
	'not-mcp',
];
const NAMES_ITS_TOOL: FaultCode[] = ['tool-failed', 'tool-withheld'];

export interface ToolCall {
	name: string;
	args: JsonObject;
	answers?: Answers;
}

interface Target {
	server: ServerSettings;
	own: string;
}

function route(name: string, { servers }: ClientSettings): Target | undefined {
	if (servers.length === 1) return { server: servers[0], own: name };
	const server = servers.find((candidate) => name.startsWith(candidate.name + SERVER_SEPARATOR));
	return server && { server, own: name.slice(`${server.name}${SERVER_SEPARATOR}`.length) };
}

export function unknownToolFault(name: string, tools: readonly Tool[]): Fault {
	const nearest = nearestNames(
		name,
		tools.map((tool) => tool.name),
	);
	let advice =
		nearest.length > 0
			? `The nearest names are: ${nearest.join(', ')}.`
			: 'List the tools to see their names.';
	if (tools.length === 0) advice = 'No tool is available with this credential.';
	return new Fault('unknown-tool', `There is no tool named "${shorten(name, 200)}". ${advice}`);
}

function expectedSchema({ inputSchema }: Tool): string {
	return `\nThe tool expects arguments that match this schema: ${shorten(JSON.stringify(inputSchema), QUOTED_SCHEMA)}`;
}

/** Servers report bad arguments as ordinary tool errors, in words of their own. */
function blamesArguments(words: string, tool: Tool, args: JsonObject): boolean {
	const required = Array.isArray(tool.inputSchema.required) ? tool.inputSchema.required : [];
	const { properties } = tool.inputSchema;
	const said = new Set(words.toLowerCase().split(/[^\p{L}\p{N}_-]+/u));
	const names = Object.keys({ ...(isObject(properties) && properties), ...args });
	return (
		required.some((name) => typeof name === 'string' && !Object.hasOwn(args, name)) ||
		names.some((name) => name.length > 1 && said.has(name.toLowerCase())) ||
		/-32602|valid|argument|param|schema|required|expected|missing|must |should be/i.test(words)
	);
}

function toolFailure(
	result: JsonObject,
	entry: CatalogueEntry,
	args: JsonObject,
	connection: Connection,
): Fault {
	const texts = objectsIn(result.content).flatMap(({ text }) => textOrNothing(text) ?? []);
	const said = texts.join('\n') || JSON.stringify(result.structuredContent) || 'It gave no reason.';
	const words = shorten(connection.settings.mask(said), QUOTED_WORDS);
	const schema = blamesArguments(words, entry.definition, args)
		? expectedSchema(entry.definition)
		: '';
	return new Fault('tool-failed', `The tool "${entry.offered.name}" failed: ${words}${schema}`);
}

function afterSending(fault: Fault, entry: CatalogueEntry, args: JsonObject): Fault {
	const isRejection =
		[INVALID_PARAMS, ...BAD_REQUEST_STATUSES].includes(fault.status ?? 0) ||
		(fault.code === 'server-error' && blamesArguments(fault.message, entry.definition, args));
	if (isRejection && fault.code !== 'session-expired')
		return fault.reworded(fault.message + expectedSchema(entry.definition));
	const isUnknown =
		OUTCOME_UNKNOWN.includes(fault.code) ||
		(fault.code === 'http-status' && (fault.status ?? 0) >= 500);
	return isUnknown
		? fault.reworded(
				`${fault.message}\nThe tool "${entry.offered.name}" may have run. It was not sent again: check its effect before you retry.`,
			)
		: fault;
}

async function send(
	connection: Connection,
	namesakes: CatalogueEntry[],
	args: JsonObject,
	signal: AbortSignal,
	interview: Interview,
): Promise<JsonObject> {
	const [entry] = namesakes;
	// With two schemas under one name, no repair is beyond doubt.
	const repaired =
		namesakes.length === 1 ? repairArguments(args, entry.definition.inputSchema) : args;
	let result: JsonObject;
	try {
		result = await connection.callTool(entry.definition, repaired, { signal, interview });
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		// The refusal may come from a schema that has changed unannounced.
		if (error.code === 'server-error') connection.lists.discard('tools');
		throw afterSending(error, entry, repaired);
	}
	if (result.isError === true) throw toolFailure(result, entry, repaired, connection);
	return result;
}

/** Among several servers, the tool may be on another one, or on one that is down. */
async function unknownAmongAll(run: Run, client: ClientSettings, name: string): Promise<Fault> {
	const { tools, unreachable } = await listTools(run, client, { freshness: 'recent' });
	const fault = unknownToolFault(name, tools);
	return fault.reworded(`${fault.message}\n${describeUnreachable(unreachable)}`.trimEnd());
}

/** The only path by which a tool is called. */
export async function callTool(run: Run, client: ClientSettings, call: ToolCall): Promise<Outcome> {
	const target = route(call.name, client);
	if (!target) throw await unknownAmongAll(run, client, call.name);
	try {
		return await callOn(run, client, target, call);
	} catch (error) {
		if (client.servers.length === 1 || !(error instanceof Fault)) throw error;
		if (error.code === 'unknown-tool') throw await unknownAmongAll(run, client, call.name);
		if (NAMES_ITS_TOOL.includes(error.code)) throw error;
		throw error.reworded(`"${target.server.name}": ${error.message}`);
	}
}

async function callOn(
	run: Run,
	client: ClientSettings,
	target: Target,
	call: ToolCall,
): Promise<Outcome> {
	const reason = reasonByName(client.policy, namesOf(target.own, target.server, client));
	if (reason) throw withheldFault(call.name, reason);

	return await interviewing(
		call.answers,
		async (interview) =>
			await run.use(target.server, async (connection) => {
				let catalogue = await catalogueOf(connection, client, 'recent', run.signal);
				if (!catalogue.byOwnName.has(target.own))
					catalogue = await catalogueOf(connection, client, 'fresh', run.signal);
				const namesakes = catalogue.byOwnName.get(target.own);
				if (!namesakes) throw unknownToolFault(call.name, catalogue.tools);
				if (namesakes[0].withheld) throw withheldFault(call.name, namesakes[0].withheld);
				return await send(connection, namesakes, call.args, run.signal, interview);
			}),
	);
}
