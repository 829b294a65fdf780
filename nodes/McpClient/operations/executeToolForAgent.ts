import { fitResult } from '../../agent/fitResult';
import { REPLAYED_KEY, callForModel } from '../../agent/runtime';
import { takesUnions } from '../../agent/schema/takesUnions';
import { toolNamed } from '../../mcp';
import { chosenTool, enteredArguments, toolFormCheck } from '../../n8n/editor/argumentInput';
import { need, nodeOf, readHost } from '../../n8n/host';
import { Fault, type JsonObject } from '../../util';
import {
	type LeftToModel,
	argumentsOfModel,
	isFixedToOneTool,
	leftToModel,
} from '../agentTool/leftToModel';
import type { AgentRequest } from './operation';
import { notesOf } from './output';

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
	const input = need(readHost(context).modelArguments, 'Execute Tool');
	const { tool: _tool, toolCallId: _id, ...given } = input;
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
	const name = chosenTool(request);
	const args = await argumentsFor(request, name);
	const { outcome, rendered } = await callForModel(
		request.scope,
		request,
		{ name, args, validateArguments: toolFormCheck(request) },
		(result, keep) => fitResult(result, request.maxResultTokens, keep),
	);
	return { result: rendered, ...notesOf(outcome) };
}
