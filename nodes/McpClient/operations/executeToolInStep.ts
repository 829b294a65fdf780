import { callTool, objectsIn } from '../../mcp';
import type { ItemRequest, Row } from './operation';
import { reportDeclined, withFiles } from './servers';
import { chosenTool, enteredArguments } from './toolCall';

export async function executeToolInStep(request: ItemRequest): Promise<Row[]> {
	const { result, declined } = await callTool(request.run, request.client, {
		name: chosenTool(request),
		args: enteredArguments(request),
		answers: request.answers,
	});
	const json = { result, ...reportDeclined(declined) };
	return await withFiles(request, json, objectsIn(result.content));
}
