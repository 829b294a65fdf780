// The tool that reads on in results and reads their links. An agent is offered it once, by one of its
// toolkits, for the results of them all.
import { readResource } from '../../mcp';
import { isBehindReview } from '../../n8n/agentGraph';
import { Fault, type JsonObject, asText, fits, objectsIn } from '../../util';
import { wholeText } from '../fitResult';
import { withoutSecrets } from '../hiddenValues';
import { PIECE_TOKENS, readFrom, searchIn } from '../longText';
import {
	RESULT_PREFIX,
	type ResultStore,
	type StoredResult,
	linkKey,
	storedFormOf,
} from '../resultStore';
import { withNotes } from '../runtime';
import { reviewedBeside } from './neighbours';
import { READER, offeredNames } from './toolNames';
import type { RunnableOffer, Toolkit } from './toolkit';

async function readLink(
	toolkit: Toolkit,
	{ uri, server, client, answers }: NonNullable<StoredResult['link']>,
): Promise<StoredResult> {
	const outcome = await readResource({ ...toolkit, answers }, server, uri);
	const content = objectsIn(withoutSecrets(client, outcome.result).contents).map((resource) =>
		typeof resource.text === 'string'
			? { type: 'text', text: resource.text }
			: { type: 'resource', resource },
	);
	const text = await toolkit.files.naming((keep) => wholeText({ content }, keep));
	return storedFormOf({ content }, withNotes(text, outcome));
}

function offsetIn(value: unknown): number {
	const offset = Number(value ?? 0);
	if (Number.isSafeInteger(offset) && offset >= 0) return offset;
	throw new Fault('invalid-arguments', 'Give offset as a whole number of characters, from 0 on.');
}

async function read(toolkit: Toolkit, results: ResultStore, args: JsonObject): Promise<string> {
	const id = asText(args.result_id ?? args.uri).trim();
	const offset = offsetIn(args.offset);
	const words = asText(args.search);
	let entry = results.get(id);
	if (entry.link) results.add((entry = await readLink(toolkit, entry.link)), linkKey(id));

	const { shown: text = '' } = entry;
	const maxTokens = Math.min(PIECE_TOKENS, toolkit.maxResultTokens);
	if (words.trim() !== '') return searchIn(text, words, offset, maxTokens);
	return offset === 0 && fits(text, maxTokens / 2) ? text : readFrom(text, offset, maxTokens);
}

const READ_SCHEMA = {
	type: 'object',
	properties: {
		result_id: { type: 'string', description: "A result's name, or a link's uri" },
		search: { type: 'string', description: 'Plain text to find' },
		offset: { type: 'integer', description: 'Or the character to read on from' },
	},
	required: ['result_id'],
};

/** The tools for results, which only the toolkit with `reader.isOwn` offers. */
export function resultOffers({
	context,
	results,
	nodeName,
	toolNodeNames,
	reader,
}: Toolkit): RunnableOffer[] {
	if (!results || !reader) return [];
	const hasReview = isBehindReview(context) || reviewedBeside(context).length > 0;
	const unless = hasReview ? ' But in a call that needs approval, write the values out.' : '';
	return [
		{
			name: offeredNames(nodeName, [READER], toolNodeNames)[0],
			description: `Searches or reads on in a result that was cut, or reads a resource_link. To pass a result to any tool, never retype it: give its ${RESULT_PREFIX} name as an argument's value, or inside one.${unless}`,
			inputSchema: READ_SCHEMA,
			answer: async (call, args) => await read(call, results, args),
		},
	];
}
