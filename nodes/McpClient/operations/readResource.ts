import type { INodeProperties } from 'n8n-workflow';
import { Fault, type Outcome, objectsIn, readResource as read } from '../../mcp';
import { textParameter, withList } from '../../shared/editor/pickers';
import { type ItemRequest, type Operation, filledByModel } from './operation';
import { chosenServer, readForAgent, reportDeclined, serverField, withFiles } from './servers';

const resourceUri: INodeProperties = {
	displayName: 'Resource URI',
	name: 'resourceUri',
	type: 'string',
	required: true,
	default: '',
	description: 'The URI of the resource, as List Resources gives it',
};

async function readChosen(request: ItemRequest): Promise<Outcome> {
	const uri = textParameter(request, 'resourceUri');
	if (uri === '')
		throw new Fault('invalid-arguments', 'Resource URI is empty. List Resources shows the URIs.');
	return await read(request.run, chosenServer(request), uri, request.answers);
}

export const readResource: Operation = {
	option: {
		name: 'Read Resource',
		value: 'readResource',
		action: 'Read a resource',
		description: 'Read one resource by its URI',
	},
	toolDescription: 'Reads one resource of an MCP server by its URI.',
	fields: [
		serverField,
		withList(resourceUri, 'findResources', 'By URI'),
		filledByModel(resourceUri, 'resource_uri', 'The URI of the resource'),
	],
	async inStep(request) {
		const { result, declined } = await readChosen(request);
		const json = { resource: result, ...reportDeclined(declined) };
		return await withFiles(request, json, objectsIn(result.contents));
	},
	forAgent: async (request) => readForAgent(request, 'resource', await readChosen(request)),
};
