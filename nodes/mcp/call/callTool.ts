// The only path by which a tool is called: route, fix arguments, repair, check, send, record.
import { Fault, type JsonObject } from '../../util';
import { listTools } from '../catalogue/catalogue';
import { type CatalogueEntry, namesOf } from '../catalogue/serverCatalogue';
import { checkArguments } from '../policy/argumentLimits';
import { fixArguments, unfixArguments, withoutFixed } from '../policy/fixedArguments';
import { assertNameAllowed } from '../policy/policy';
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
import { afterSending, toolFailure, withArgumentHint } from './callFaults';
import { type CallRecord, outcomeOf } from './callRecord';
import { type Target, findTool, route } from './route';

export interface ToolCall {
	name: string;
	args: JsonObject;
	answers?: Answers;
	progress?: (report: Progress) => void;
	/** May refuse arguments that were entered for another schema than the tool has now. */
	validateArguments?: (schema: JsonObject, args: JsonObject) => void;
}

/** What is known of the call so far, for its record. */
type CallState = Pick<CallRecord, 'server' | 'tool' | 'args' | 'wasSent'>;

export async function callTool(
	scope: ConnectionScope,
	client: ClientSettings,
	call: ToolCall,
): Promise<Outcome> {
	const state: CallState = { tool: call.name, args: call.args };
	return await record(client, state, async () => {
		return await route(scope, client, call.name, async (target) => {
			state.server = target.server;
			await checkName(scope, client, target);
			return await inSession(scope, target, call, async (session, caller) => {
				const namesakes = await findTool(session, client, target, call.name, scope.signal);
				call.validateArguments?.(namesakes[0].schema, call.args);
				const fixed = fixArguments(call.args, namesakes, client.fixed);
				const args = (state.args = repair(fixed, namesakes));
				await check(client, args, namesakes, state);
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
	// Only the tools of all servers show whether such an entry is a name.
	if (client.servers.length > 1 && client.policy.allowed?.entries.some((one) => one.mayBeProse))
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

/** With two schemas under one name, it is unclear which to repair for. */
function repair(args: JsonObject, namesakes: CatalogueEntry[]): JsonObject {
	return namesakes.length === 1 ? repairArguments(args, namesakes[0].schema) : args;
}

/** Sees the arguments as they go on the wire. A call that is run again on a new session counts once. */
async function check(
	client: ClientSettings,
	args: JsonObject,
	namesakes: CatalogueEntry[],
	state: CallState,
): Promise<void> {
	if (client.limits.length > 0) await checkArguments(args, namesakes, client.limits);
	if (!state.wasSent) client.recorder?.spend();
	state.wasSent = true;
}

async function send(
	session: Session,
	{ fixed }: ClientSettings,
	namesakes: CatalogueEntry[],
	args: JsonObject,
	caller: Caller,
): Promise<JsonObject> {
	const [entry] = namesakes;
	const { name } = entry.offered;
	const hinted = (fault: Fault): Fault =>
		withArgumentHint(fault, withoutFixed(entry, fixed), unfixArguments(args, namesakes, fixed));
	let result: JsonObject;
	try {
		result = await session.callTool(entry.definition, args, caller);
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		// The refusal may come from a schema that has changed unannounced.
		if (error.code === 'server-error') session.lists.discard('tools');
		throw hinted(afterSending(error, name));
	}
	if (result.isError === true) throw hinted(toolFailure(result, name, session.settings.mask));
	return result;
}

async function record(
	{ recorder, mask }: ClientSettings,
	state: CallState,
	call: () => Promise<Outcome>,
): Promise<Outcome> {
	const start = performance.now();
	let end: Pick<CallRecord, 'outcome' | 'reason'> = { outcome: 'ok' };
	try {
		return await call();
	} catch (error) {
		end = outcomeOf(error, state.wasSent);
		throw error;
	} finally {
		recorder?.record({ ...state, ...end, ms: Math.round(performance.now() - start), mask });
	}
}
