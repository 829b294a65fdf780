// The only path by which a tool is called: route, fix arguments, repair, check, send, record.
import { Fault, type JsonObject } from '../../util';
import { type CatalogueEntry, catalogueOf, listTools, namesOf } from '../catalogue/catalogue';
import { asRuled, reviewLimits } from '../catalogue/underLimits';
import { checkArguments } from '../policy/argumentLimits';
import { fixArguments, unfixArguments, withoutFixed } from '../policy/fixedArguments';
import { assertNameAllowed, doubtfulEntries, withheldFault } from '../policy/policy';
import type { ConnectionScope } from '../pool/connectionScope';
import { repairArguments } from '../schema/repairArguments';
import {
	type Answers,
	type Caller,
	type Outcome,
	type Progress,
	withElicitation,
} from '../session/elicitation';
import type { Session } from '../session/session';
import type { ClientSettings } from '../settings';
import { afterSending, toolFailure, unknownToolFault, withArgumentHint } from './callFaults';
import { type CallRecord, outcomeOf } from './callRecord';
import { type Target, route } from './route';

export interface ToolCall {
	name: string;
	args: JsonObject;
	answers?: Answers;
	progress?: (report: Progress) => void;
	/** May refuse arguments that were entered for another schema than the tool has now. */
	validateArguments?: (schema: JsonObject, args: JsonObject) => void;
}

/** How far a call has come. */
type Trail = Pick<CallRecord, 'server' | 'tool' | 'args' | 'wasSent'>;

export async function callTool(
	scope: ConnectionScope,
	client: ClientSettings,
	call: ToolCall,
): Promise<Outcome> {
	const trail: Trail = { tool: call.name, args: call.args };
	return await record(client, trail, async () => {
		return await route(scope, client, call.name, async (target) => {
			trail.server = target.server;
			await checkName(scope, client, target);
			return await inSession(scope, target, call, async (session, caller) => {
				const namesakes = await findTool(session, client, target, call.name, scope.signal);
				call.validateArguments?.(namesakes[0].definition.inputSchema, call.args);
				const fixed = fixArguments(call.args, namesakes.map(asRuled), client.fixed);
				const args = (trail.args = repair(fixed, namesakes));
				await check(client, args, namesakes, trail);
				return await send(session, client, namesakes, args, caller);
			});
		});
	});
}

/** Comes before the server is started, so a refusal does not tell whether such a tool exists. */
async function checkName(
	scope: ConnectionScope,
	client: ClientSettings,
	{ own, server }: Target,
): Promise<void> {
	assertNameAllowed(client.policy, namesOf(own, server, client));
	// Words in Allowed Tools are told from a sentence by the tools of all servers.
	if (client.servers.length > 1 && doubtfulEntries(client.policy).length > 0)
		await listTools(scope, client, { freshness: 'recent' });
}

/** Gives the result with the server's questions. The steps run again if the session proves lost. */
async function inSession(
	scope: ConnectionScope,
	{ server }: Target,
	{ answers, progress }: ToolCall,
	steps: (session: Session, caller: Caller) => Promise<JsonObject>,
): Promise<Outcome> {
	return await withElicitation(answers, async (elicitation) => {
		const caller = { signal: scope.signal, elicitation, progress };
		const onLoss = (notice: string): void => void (elicitation.restarted = notice);
		return await scope.use(server, async (session) => await steps(session, caller), { onLoss });
	});
}

/** Every tool of that name, as a server may list several. */
async function findTool(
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

/** With two schemas under one name, no repair is beyond doubt. */
function repair(args: JsonObject, namesakes: CatalogueEntry[]): JsonObject {
	return namesakes.length === 1 ? repairArguments(args, namesakes[0].definition.inputSchema) : args;
}

/** Sees the arguments as they go on the wire. A call that finds its session lost counts once. */
async function check(
	client: ClientSettings,
	args: JsonObject,
	namesakes: CatalogueEntry[],
	trail: Trail,
): Promise<void> {
	if (client.limits.length > 0) await checkArguments(args, namesakes.map(asRuled), client.limits);
	if (!trail.wasSent) client.recorder?.spend();
	trail.wasSent = true;
}

async function send(
	session: Session,
	{ fixed }: ClientSettings,
	namesakes: CatalogueEntry[],
	args: JsonObject,
	caller: Caller,
): Promise<JsonObject> {
	const [entry] = namesakes;
	const hinted = (fault: Fault): Fault => {
		const tools = namesakes.map(asRuled);
		return withArgumentHint(
			fault,
			withoutFixed(tools[0], fixed),
			unfixArguments(args, tools, fixed),
		);
	};
	let result: JsonObject;
	try {
		result = await session.callTool(entry.definition, args, caller);
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		// The refusal may come from a schema that has changed unannounced.
		if (error.code === 'server-error') session.lists.discard('tools');
		throw hinted(afterSending(error, entry));
	}
	if (result.isError === true) throw hinted(toolFailure(result, entry, session.settings.mask));
	return result;
}

async function record(
	{ recorder, mask }: ClientSettings,
	trail: Trail,
	call: () => Promise<Outcome>,
): Promise<Outcome> {
	const start = performance.now();
	let end: Pick<CallRecord, 'outcome' | 'reason'> = { outcome: 'ok' };
	try {
		return await call();
	} catch (error) {
		end = outcomeOf(error, trail.wasSent);
		throw error;
	} finally {
		recorder?.record({ ...trail, ...end, ms: Math.round(performance.now() - start), mask });
	}
}
