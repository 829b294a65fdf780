import type { INodeProperties } from 'n8n-workflow';
import { Fault, objectsIn, readResource as read } from '../../mcp';
import { textParameter, withList } from '../../shared/editor/pickers';
import { type Operation, filledByModel } from './operation';
import { chosenServer, reportRead, serverField } from './servers';

const resourceUri: INodeProperties = {
	displayName: 'Resource URI',
	name: 'resourceUri',
	type: 'string',
	required: true,
	default: '',
	description: 'The URI of the resource, as List Resources gives it',
};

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
	async execute(request) {
		const uri = textParameter(request, 'resourceUri');
		if (uri === '')
			throw new Fault('invalid-arguments', 'Resource URI is empty. List Resources shows the URIs.');
		const outcome = await read(request.run, chosenServer(request), uri, request.answers);
		return {
			json: reportRead(request, 'resource', outcome),
			blocks: objectsIn(outcome.result.contents),
		};
	},
};
