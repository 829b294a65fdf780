import { type JsonObject, callTool } from '../../mcp';
import { fitResult } from '../../shared/model/fitResult';
import type { ItemRequest } from './operation';
import { notesOf } from './servers';
import { chosenTool, enteredArguments } from './toolCall';

export async function executeToolForAgent(request: ItemRequest): Promise<JsonObject> {
	const outcome = await callTool(request.run, request.client, {
		name: chosenTool(request),
		args: enteredArguments(request),
		answers: request.answers,
	});
	return { result: fitResult(outcome.result, request.maxResultTokens), ...notesOf(outcome) };
}
