// The operations that read one prompt or one resource.
import type { INodeProperties } from 'n8n-workflow';
import { fitValue } from '../../agent/fitResult';
import { storeFiles, withoutFileData } from '../../data/binary';
import { dataOfDocument } from '../../data/resultData';
import { dataRows, withExtras } from '../../data/rows';
import {
	type Outcome,
	type ServerSettings,
	chooseServer,
	getPrompt as get,
	readResource as read,
} from '../../mcp';
import { readObjectField } from '../../n8n/callOptions';
import { argumentFields } from '../../n8n/editor/argumentFields';
import {
	PROMPT_INPUT,
	givenArguments,
	refuseStaleForm,
	usesForm,
} from '../../n8n/editor/argumentInput';
import { findPrompt } from '../../n8n/editor/lookUp';
import {
	namePicker,
	resourceUriField,
	serverField,
	textParameter,
	withList,
} from '../../n8n/editor/pickers';
import { Fault, type JsonObject, asText, objectsIn, textOrNothing } from '../../util';
import {
	type AgentRequest,
	type ItemRequest,
	type Operation,
	checkAnswered,
	filledByModel,
	notesOf,
	outputFields,
	wantsData,
} from './operation';

function chosenServer(request: ItemRequest): ServerSettings {
	return chooseServer(request.client, textParameter(request, 'server'));
}

/** What a model gets, with the resource or the prompt under `key`. */
async function readForAgent(
	{ files, maxResultTokens }: AgentRequest,
	key: string,
	outcome: Outcome,
): Promise<JsonObject> {
	const value = await files.naming((keep) => fitValue(outcome.result, maxResultTokens, keep));
	return { [key]: value, ...notesOf(outcome) };
}

const promptName: INodeProperties = {
	displayName: 'Prompt Name',
	name: 'promptName',
	type: 'string',
	required: true,
	default: '',
	description: "Which of the server's prompts to get. A prompt is a ready-made text for a model.",
};

const promptArguments: INodeProperties = {
	displayName: 'Prompt Arguments',
	name: 'promptArguments',
	type: 'json',
	default: '{}',
	description: 'The values for the prompt, as JSON: {"name": "Kim"}',
};

async function getChosenPrompt(request: ItemRequest): Promise<Outcome> {
	const name = textParameter(request, 'promptName');
	if (name === '')
		throw new Fault('invalid-arguments', 'Prompt Name is empty. List Prompts shows the names.');
	// The protocol takes only text for a prompt's arguments.
	const given = readObjectField(givenArguments(request, PROMPT_INPUT), 'Prompt Arguments');
	const filled = Object.entries(given).filter(([, value]) => value !== null && value !== undefined);
	const args = Object.fromEntries(filled.map(([key, value]) => [key, asText(value)]));
	if (usesForm(request, PROMPT_INPUT))
		refuseStaleForm(request, PROMPT_INPUT, (await findPrompt(request, name)).schema, args);
	const params = { name, arguments: args };
	return await get(request, chosenServer(request), params);
}

export const getPrompt: Operation = {
	option: {
		name: 'Get Prompt',
		value: 'getPrompt',
		action: 'Get a prompt',
		description: "Fill in one of the server's ready-made texts for a model",
	},
	toolDescription:
		'Gets one prompt of an MCP server by its name, filled in with the given arguments.',
	fields: [
		serverField,
		...namePicker(promptName, 'findPrompts'),
		filledByModel(promptName, 'prompt_name', 'The exact name of the prompt'),
		...argumentFields(
			PROMPT_INPUT,
			promptArguments,
			filledByModel(
				promptArguments,
				'prompt_arguments',
				'The arguments of the prompt, as the text of a JSON object',
				'{}',
			),
		),
		...outputFields,
	],
	async inStep(request) {
		const outcome = await request.batch.call(request, () => getChosenPrompt(request));
		checkAnswered(request, outcome);
		const { result } = outcome;
		const blocks = objectsIn(objectsIn(result.messages).flatMap(({ content }) => content));
		const json = wantsData(request)
			? { description: result.description, messages: withoutFileData(result.messages, blocks) }
			: { prompt: result };
		const stored = await storeFiles(request.context.helpers, blocks);
		return withExtras(request, [json], [stored], notesOf(outcome));
	},
	forAgent: async (request) => readForAgent(request, 'prompt', await getChosenPrompt(request)),
};

async function readChosenResource(request: ItemRequest): Promise<Outcome> {
	const uri = textParameter(request, 'resourceUri');
	if (uri === '')
		throw new Fault('invalid-arguments', 'Resource URI is empty. List Resources shows the URIs.');
	return await read(request, chosenServer(request), uri);
}

export const readResource: Operation = {
	option: {
		name: 'Read Resource',
		value: 'readResource',
		action: 'Read a resource',
		description: "Read one of the server's files or documents",
	},
	toolDescription: 'Reads one resource of an MCP server by its URI.',
	fields: [
		serverField,
		withList(resourceUriField, 'findResources', 'By URI'),
		filledByModel(resourceUriField, 'resource_uri', 'The URI of the resource'),
		...outputFields,
	],
	async inStep(request) {
		const outcome = await request.batch.call(request, () => readChosenResource(request));
		checkAnswered(request, outcome);
		const { result } = outcome;
		const contents = objectsIn(result.contents);
		const texts = contents.flatMap(({ text }) => textOrNothing(text) ?? []);
		const rows = wantsData(request)
			? dataRows(request, dataOfDocument(texts, request.readAs))
			: [{ resource: result }];
		const stored = await storeFiles(request.context.helpers, contents);
		return withExtras(request, rows, [stored], notesOf(outcome));
	},
	forAgent: async (request) => readForAgent(request, 'resource', await readChosenResource(request)),
};
