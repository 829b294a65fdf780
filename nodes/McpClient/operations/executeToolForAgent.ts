import { fitResult } from '../../agent/fitResult';
import { readFileForm, withNamedFiles } from '../../agent/namedFiles';
import { takesUnions } from '../../agent/schema/takesUnions';
import { callTool, serverOfTool, toolNamed } from '../../mcp';
import { chosenTool, enteredArguments, toolFormCheck } from '../../n8n/editor/argumentInput';
import { modelInput } from '../../n8n/engineState';
import { nodeOf } from '../../n8n/nodeOf';
import { Fault, type JsonObject } from '../../util';
import { argumentsOfModel } from '../agentTool/fixedTool';
import { type LeftToModel, isFixedToOneTool, leftToModel } from '../agentTool/leftToModel';
import type { AgentRequest } from './operation';
import { notesOf } from './output';

/** Agent 3 adds this to the calls that it replays to the model, which may copy it. */
const REPLAYED_KEY = 'id';

/** Without this, a tool would run with no arguments, and might take that for "all". */
function refuseMisplaced({ all, others }: LeftToModel, given: JsonObject): void {
	if (!all || (given[all.key] ?? undefined) !== undefined) return;
	const known = new Set([REPLAYED_KEY, all.key, ...others.map(({ key }) => key)]);
	if (Object.keys(given).every((key) => known.has(key))) return;
	throw new Fault(
		'invalid-arguments',
		`Nothing was run. Give all the tool's arguments in ${all.key}, and none beside it.`,
	);
}

async function argumentsFor(request: AgentRequest, name: string): Promise<JsonObject> {
	const { context, scope, client, entered } = request;
	const { tool: _tool, toolCallId: _id, ...given } = modelInput(context) ?? {};
	const left = leftToModel(entered);
	if (!isFixedToOneTool(entered) || (!left.all && left.fields.size === 0)) {
		refuseMisplaced(left, given);
		return enteredArguments(request);
	}
	const tool = await toolNamed(scope, client, name);
	const ofModel = argumentsOfModel(tool, left, given, takesUnions(context, nodeOf(context).name));
	return left.all ? ofModel : { ...enteredArguments(request), ...ofModel };
}

export async function executeToolForAgent(request: AgentRequest): Promise<JsonObject> {
	const { scope, client, files, answers, maxResultTokens } = request;
	const name = chosenTool(request);
	const outcome = await withNamedFiles(
		{ files, form: readFileForm(request.parameter('options')), server: serverOfTool(client, name) },
		await argumentsFor(request, name),
		async (args) =>
			await callTool(scope, client, {
				name,
				args,
				answers,
				validateArguments: toolFormCheck(request),
			}),
	);
	const named = await files.namingTexts(outcome.result);
	const result = await files.naming((keep) => fitResult(named, maxResultTokens, keep));
	return { result, ...notesOf(outcome) };
}
