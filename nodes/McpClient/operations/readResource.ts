import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../../mcp/fault';
import { objectsIn } from '../../mcp/json';
import { type Operation, filledByModel, textParameter, withList } from './operation';
import { readFromServer, serverField } from './servers';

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
		const { json, result } = await readFromServer(request, 'resources/read', { uri }, 'resource');
		return { json, blocks: objectsIn(result.contents) };
	},
};
