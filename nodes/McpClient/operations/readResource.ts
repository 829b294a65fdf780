import type { INodeProperties } from 'n8n-workflow';
import { storeFiles } from '../../data/binary';
import { dataOfTexts } from '../../data/resultData';
import { type Outcome, readResource as read } from '../../mcp';
import { textParameter, withList } from '../../n8n/editor/pickers';
import { Fault, objectsIn, textOrNothing } from '../../util';
import { outputFields, wantsData } from '../results/outputField';
import { dataRows, withExtras } from '../results/toRows';
import { checkAnswered } from '../results/unanswered';
import { type ItemRequest, type Operation, filledByModel } from './operation';
import { chosenServer, notesOf, readForAgent, serverField } from './servers';

const resourceUri: INodeProperties = {
	displayName: 'Resource URI',
	name: 'resourceUri',
	type: 'string',
	required: true,
	default: '',
	description: "Which of the server's files or documents to read. Its URI is its address there.",
};

async function readChosen(request: ItemRequest): Promise<Outcome> {
	const uri = textParameter(request, 'resourceUri');
	if (uri === '')
		throw new Fault('invalid-arguments', 'Resource URI is empty. List Resources shows the URIs.');
	return await read(request.scope, chosenServer(request), uri, request.answers);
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
		withList(resourceUri, 'findResources', 'By URI'),
		filledByModel(resourceUri, 'resource_uri', 'The URI of the resource'),
		...outputFields,
	],
	async inStep(request) {
		const outcome = await request.batch.ask(request, async () => await readChosen(request));
		checkAnswered(request, outcome);
		const { result } = outcome;
		const contents = objectsIn(result.contents);
		const rows = wantsData(request)
			? dataRows(request, dataOfTexts(contents.flatMap(({ text }) => textOrNothing(text) ?? [])))
			: [{ resource: result }];
		const stored = await storeFiles(request.context.helpers, contents);
		return withExtras(request, rows, [stored], notesOf(outcome));
	},
	forAgent: async (request) => readForAgent(request, 'resource', await readChosen(request)),
};
