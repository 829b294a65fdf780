import { type CatalogueEntry, catalogueOf, namesOf } from '../catalogue/catalogue';
import { Fault } from '../fault';
import type { JsonObject } from '../json';
import { reasonByName, withheldFault } from '../policy/policy';
import type { Run } from '../pool/run';
import { repairArguments } from '../schema/repairArguments';
import type { Caller, Progress } from '../session/openCalls';
import { type Answers, type Outcome, interviewing } from '../session/questions';
import type { Session } from '../session/session';
import type { ClientSettings } from '../settings/settings';
import { afterSending, toolFailure, unknownToolFault, withArgumentHint } from './callFaults';
import { type Target, route } from './route';

export interface ToolCall {
	name: string;
	args: JsonObject;
	answers?: Answers;
	progress?: (report: Progress) => void;
}

/** The only path by which a tool is called. */
export async function callTool(run: Run, client: ClientSettings, call: ToolCall): Promise<Outcome> {
	return await route(run, client, call.name, async (target) => {
		checkName(client, target, call.name);
		return await interviewing(call.answers, async (interview) => {
			const caller = { signal: run.signal, interview, progress: call.progress };
			const task = async (session: Session): Promise<JsonObject> => {
				const namesakes = await findTool(session, client, target, call.name, run.signal);
				const args = repair(call.args, namesakes);
				return await send(session, namesakes[0], args, caller);
			};
			const onLoss = (notice: string): void => void (interview.restarted = notice);
			return await run.use(target.server, task, { onLoss });
		});
	});
}

/** Comes before the server is started, so a refusal does not tell whether such a tool exists. */
function checkName(client: ClientSettings, { own, server }: Target, name: string): void {
	const reason = reasonByName(client.policy, namesOf(own, server, client));
	if (reason) throw withheldFault(name, reason);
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

async function send(
	session: Session,
	entry: CatalogueEntry,
	args: JsonObject,
	caller: Caller,
): Promise<JsonObject> {
	const hinted = (fault: Fault): Fault =>
		withArgumentHint(fault, entry.definition.inputSchema, args);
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
