import { wholeText } from '../agent/fitResult';
import { PIECE_TOKENS, readFrom, searchIn } from '../agent/longText';
import { labelOf } from '../agent/descriptions';
import { type ConnectionScope, readResource, serverOfTool } from '../mcp';
import { asText } from '../n8n/credentials/credentialAddresses';
import { Fault, type JsonObject, fits, objectsIn } from '../util';
import type { LongResults } from './longResults';
import type { RunnableOffer } from './offers';
import { type Toolkit, withNotes } from './toolkit';

const SCHEMA = {
	type: 'object',
	properties: {
		result_id: { type: 'string', description: "Such as r1, or a link's uri" },
		search: { type: 'string', description: 'Plain text to find' },
		offset: { type: 'integer', description: 'Or the character to read on from' },
	},
	required: ['result_id'],
};

function offsetIn(value: unknown): number {
	const offset = Number(value ?? 0);
	if (Number.isSafeInteger(offset) && offset >= 0) return offset;
	throw new Fault('invalid-arguments', 'Give offset as a whole number of characters, from 0 on.');
}

/** A link is read from the server whose tool gave it, and never over the web. */
async function readLink(
	scope: ConnectionScope,
	toolkit: Toolkit,
	uri: string,
	tool = '',
): Promise<string> {
	const server = serverOfTool(toolkit.client, tool);
	if (!server) throw new Fault('unknown-tool', 'The server that gave this link is gone.');
	const outcome = await readResource(scope, server, uri, toolkit.answers);
	const content = objectsIn(outcome.result.contents).map((resource) =>
		typeof resource.text === 'string'
			? { type: 'text', text: resource.text }
			: { type: 'resource', resource },
	);
	const text = await toolkit.files.naming((keep) => wholeText({ content }, keep));
	return withNotes(text, outcome);
}

async function read(
	scope: ConnectionScope,
	toolkit: Toolkit,
	results: LongResults,
	args: JsonObject,
): Promise<string> {
	const id = asText(args.result_id ?? args.uri).trim();
	const offset = offsetIn(args.offset);
	const words = asText(args.search);
	const entry = results.get(scope, id);
	const text = entry.text ?? (await readLink(scope, toolkit, id, entry.tool));
	if (entry.text === undefined) results.put(scope, id, { text, tool: entry.tool });

	const maxTokens = Math.min(PIECE_TOKENS, toolkit.maxResultTokens);
	if (words.trim() !== '') return searchIn(text, words, offset, maxTokens);
	return offset === 0 && fits(text, maxTokens / 2) ? text : readFrom(text, offset, maxTokens);
}

export function readResultOffer(toolkit: Toolkit): RunnableOffer[] {
	const { results } = toolkit;
	if (!results) return [];
	return [
		{
			name: results.reader,
			description: `Searches or reads on in a result of ${labelOf(toolkit.nodeName)} that was cut, without running its tool again. Also reads a resource_link.`,
			inputSchema: SCHEMA,
			answer: async (scope, args) => await read(scope, toolkit, results, args),
		},
	];
}
