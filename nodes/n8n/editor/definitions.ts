// The tool or the prompt that is picked in the editor.
import { describeUnreachable, listTools, unknownToolFault } from '../../mcp';
import { Fault, type JsonObject, objectsIn, textOrNothing } from '../../util';
import { type Lookup, listOfChosenServer } from './lookUp';

export interface Definition {
	description?: string;
	schema: JsonObject;
}

export type FindDefinition = (lookup: Lookup, name: string) => Promise<Definition>;

export const findTool: FindDefinition = async ({ scope, client }, name) => {
	const { tools, unreachable } = await listTools(scope, client);
	const tool = tools.find((candidate) => candidate.name === name);
	if (tool) return { description: tool.description ?? tool.title, schema: tool.inputSchema };
	const fault = unknownToolFault(name, tools);
	throw fault.reworded(`${fault.message}\n${describeUnreachable(unreachable)}`.trim());
};

export function schemaOfPrompt(prompt: JsonObject): JsonObject {
	const args = objectsIn(prompt.arguments);
	return {
		properties: Object.fromEntries(
			args.map(({ name, description }) => [name, { type: 'string', description }]),
		),
		required: args.filter(({ required }) => required === true).map(({ name }) => name),
	};
}

export const findPrompt: FindDefinition = async (lookup, name) => {
	const prompt = (await listOfChosenServer(lookup, 'prompts')).find((entry) => entry.name === name);
	if (!prompt) {
		throw new Fault('invalid-arguments', `There is no prompt named "${name}". Choose another.`);
	}
	return {
		description: textOrNothing(prompt.description ?? prompt.title),
		schema: schemaOfPrompt(prompt),
	};
};
