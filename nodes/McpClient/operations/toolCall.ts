import { readArguments } from '../../mcp';
import { TOOL_INPUT, givenArguments } from '../../n8n/editor/argumentInput';
import { type NodeValues, textParameter } from '../../n8n/editor/pickers';
import { Fault, type JsonObject } from '../../util';

export function chosenTool(values: NodeValues): string {
	const name = textParameter(values, 'toolName');
	if (name !== '') return name;
	throw new Fault(
		'invalid-arguments',
		'Tool Name is empty. Give the name of a tool, as List Tools shows it.',
	);
}

export function enteredArguments(values: NodeValues): JsonObject {
	return readArguments(givenArguments(values, TOOL_INPUT));
}
