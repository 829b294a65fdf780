import type { INodeProperties } from 'n8n-workflow';
import { storeFiles } from '../../data/binary';
import { withoutFileData } from '../../data/fileBlocks';
import { type Outcome, getPrompt as get } from '../../mcp';
import { readObjectField } from '../../n8n/callOptions';
import { asText } from '../../n8n/credentials/credentialAddresses';
import { argumentFields } from '../../n8n/editor/argumentFields';
import {
	PROMPT_INPUT,
	givenArguments,
	refuseStaleForm,
	usesForm,
} from '../../n8n/editor/argumentInput';
import { findPrompt } from '../../n8n/editor/definitions';
import { namePicker, textParameter } from '../../n8n/editor/pickers';
import { Fault, type JsonObject, objectsIn } from '../../util';
import { outputFields, wantsData } from '../results/outputField';
import { withExtras } from '../results/toRows';
import { checkAnswered } from '../results/unanswered';
import { type ItemRequest, type Operation, filledByModel } from './operation';
import { chosenServer, notesOf, readForAgent, serverField } from './servers';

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

async function fillIn(request: ItemRequest): Promise<Outcome> {
	const name = textParameter(request, 'promptName');
	if (name === '')
		throw new Fault('invalid-arguments', 'Prompt Name is empty. List Prompts shows the names.');
	// The protocol takes only text for a prompt's arguments.
	const given = Object.entries(
		readObjectField(givenArguments(request, PROMPT_INPUT), 'Prompt Arguments'),
	);
	const texts = given
		.filter(([, value]) => value !== null && value !== undefined)
		.map(([key, value]) => [key, asText(value)]);
	const args: JsonObject = Object.fromEntries(texts);
	if (usesForm(request, PROMPT_INPUT))
		refuseStaleForm(request, PROMPT_INPUT, (await findPrompt(request, name)).schema, args);
	const params = { name, arguments: args };
	return await get(request.scope, chosenServer(request), params, request.answers);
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
		const outcome = await request.batch.ask(request, async () => await fillIn(request));
		checkAnswered(request, outcome);
		const { result } = outcome;
		const blocks = objectsIn(objectsIn(result.messages).flatMap(({ content }) => content));
		const json = wantsData(request)
			? { description: result.description, messages: withoutFileData(result.messages, blocks) }
			: { prompt: result };
		const stored = await storeFiles(request.context.helpers, blocks);
		return withExtras(request, [json], [stored], notesOf(outcome));
	},
	forAgent: async (request) => readForAgent(request, 'prompt', await fillIn(request)),
};
