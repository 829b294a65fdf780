// The only path by which a tool is called: route, fix arguments, repair, check, send, record.
import { Fault, type JsonObject } from '../../util';
import type { CatalogueEntry } from '../catalogue/serverCatalogue';
import { checkLimit } from '../policy/argumentLimits';
import {
	assertNoneReplaced,
	fixArguments,
	unfixArguments,
	withoutFixed,
} from '../policy/fixedArguments';
import type { ConnectionScope } from '../pool/connectionScope';
import { repairArguments } from '../schema/arguments';
import type { Answers, Caller, Outcome, Progress } from '../session/elicitation';
import type { Session } from '../session/session';
import type { ClientSettings } from '../settings';
import { afterSending, toolFailure, withArgumentHint } from './callFaults';
import { type OpenRecord, recorded } from './callRecord';
import { checkOtherServers, findTool, inSession, route, serverOfTool } from './route';

export interface ToolCall {
	name: string;
	args: JsonObject;
	answers?: Answers;
	progress?: (report: Progress) => void;
	/** May refuse arguments that were entered for another schema than the tool has now. */
	validateArguments?: (schema: JsonObject, args: JsonObject) => void;
	/** As much of a failed result as its error may quote. */
	quotable?: (result: JsonObject) => JsonObject;
}

export async function callTool(
	scope: ConnectionScope,
	client: ClientSettings,
	call: ToolCall,
): Promise<Outcome> {
	const { name: tool, args } = call;
	const record: OpenRecord = { tool, args, server: serverOfTool(client, tool) };
	return await recorded(client, record, async () => {
		return await route(scope, client, tool, async (server, names) => {
			await checkOtherServers(scope, client, server, names);
			return await inSession(scope, server, call, async (session, caller) => {
				const namesakes = await findTool(session, client, names, scope.signal);
				call.validateArguments?.(namesakes[0].schema, args);
				if (client.isReviewed) assertNoneReplaced(args, namesakes, client.fixed);
				const sent = (record.args = repair(fixArguments(args, namesakes, client.fixed), namesakes));
				await check(client, sent, namesakes, record);
				return await send(session, client, namesakes, { ...call, args: sent }, caller, record);
			});
		});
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
	record: OpenRecord,
): Promise<void> {
	for (const limit of client.limits)
		for (const tool of namesakes) await checkLimit(args, tool, limit);
	if (!record.wasSent) client.recorder?.spend();
	record.wasSent = true;
}

async function send(
	session: Session,
	{ fixed }: ClientSettings,
	namesakes: CatalogueEntry[],
	{ args, quotable }: ToolCall,
	caller: Caller,
	record: OpenRecord,
): Promise<JsonObject> {
	const [entry] = namesakes;
	const { name } = entry.offered;
	const hinted = (fault: Fault): Fault =>
		withArgumentHint(fault, withoutFixed(entry, fixed), unfixArguments(args, namesakes, fixed));
	const advised = (fault: Fault): Fault =>
		fault.reworded(
			fault.message + (session.requests.transport.accessAdvice?.(fault.message) ?? ''),
		);
	let result: JsonObject;
	try {
		result = record.result = await session.callTool(entry.definition.name, args, caller);
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		// The refusal may come from a schema that has changed unannounced.
		if (error.code === 'server-error') session.lists.discard('tools');
		throw hinted(afterSending(error.code === 'server-error' ? advised(error) : error, name));
	}
	if (result.isError === true)
		throw hinted(advised(toolFailure(quotable?.(result) ?? result, name, session.settings.mask)));
	return result;
}
