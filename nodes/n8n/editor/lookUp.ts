// Asks the server for what the editor's lists and forms show.
import type { ILoadOptionsFunctions } from 'n8n-workflow';
import {
	chooseServer,
	describeUnreachable,
	listEntries,
	listTools,
	unknownToolFault,
} from '../../mcp';
import { Fault, type JsonObject, objectsIn, textOrNothing } from '../../util';
import { textParameter } from './pickers';
import type { Lookup } from './runLookup';

/** Runs a lookup with the credential, policy and overrides that an execution would have. */
export async function lookUp<T>(
	context: ILoadOptionsFunctions,
	task: (lookup: Lookup) => Promise<T>,
): Promise<T> {
	const { runLookup } = await import('./runLookup');
	return await runLookup(context, task);
}

/** What Read Resource or Get Prompt could be given. */
export async function listOfChosenServer(
	lookup: Lookup,
	list: 'resources' | 'prompts',
): Promise<JsonObject[]> {
	const { scope, client } = lookup;
	const servers = [chooseServer(client, textParameter(lookup, 'server'))];
	return (await listEntries(scope, { ...client, servers }, list)).entries;
}

export interface Definition {
	description?: string;
	schema: JsonObject;
}

export async function findTool({ scope, client }: Lookup, name: string): Promise<Definition> {
	const { tools, unreachable } = await listTools(scope, client);
	const tool = tools.find((candidate) => candidate.name === name);
	if (tool) return { description: tool.description ?? tool.title, schema: tool.inputSchema };
	const fault = unknownToolFault(name, tools);
	throw fault.reworded(`${fault.message}\n${describeUnreachable(unreachable)}`.trim());
}

/** A prompt's arguments become a schema, so that one form serves tools and prompts. */
export async function findPrompt(lookup: Lookup, name: string): Promise<Definition> {
	const prompt = (await listOfChosenServer(lookup, 'prompts')).find((entry) => entry.name === name);
	if (!prompt)
		throw new Fault('invalid-arguments', `There is no prompt named "${name}". Choose another.`);
	const args = objectsIn(prompt.arguments);
	const properties = Object.fromEntries(
		args.map(({ name, description }) => [name, { type: 'string', description }]),
	);
	const required = args.filter((arg) => arg.required === true).map((arg) => arg.name);
	const description = textOrNothing(prompt.description ?? prompt.title);
	return { description, schema: { properties, required } };
}
