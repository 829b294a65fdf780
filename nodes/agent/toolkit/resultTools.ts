// The tools that work on results: one reads on and reads links, the other runs a script. An agent is
// offered them once, by one of its toolkits, for the results of them all.
import { readResource } from '../../mcp';
import { isBehindReview } from '../../n8n/agentGraph';
import { Fault, type JsonObject, asText, fits, objectsIn } from '../../util';
import { labelOf } from '../descriptions';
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
import { READER, SCRIPT, offeredNames } from './toolNames';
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

export function readerOffers(toolkit: Toolkit): RunnableOffer[] {
	const { context, results, reader, nodeName, toolNodeNames } = toolkit;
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

const PURPOSE = `Runs JavaScript to filter, join, sum or reshape whole results. result(name) gives a result's data. saveFile(fileName, text) saves a file for the user or a tool. What you return gets a name too. No network or modules.`;
const EXAMPLE = `Example: const sums = {}; for (const row of result("${RESULT_PREFIX}…").rows) sums[row.city] = (sums[row.city] ?? 0) + Number(row.total); return sums;`;

const SCRIPT_SCHEMA = {
	type: 'object',
	properties: { code: { type: 'string', description: 'The body of an async function' } },
	required: ['code'],
};

/** Each toolkit whose scripts may call offers it too, as they reach only its tools. */
export function scriptOffers(toolkit: Toolkit): RunnableOffer[] {
	const { results, reader, scriptCalls, nodeName, toolNodeNames } = toolkit;
	if (!results || !(reader || scriptCalls)) return [];
	const calling = `await call(tool, args) gives the data of a tool of ${labelOf(nodeName)}, or throws.`;
	return [
		{
			name: offeredNames(nodeName, [SCRIPT], toolNodeNames)[0],
			description: [PURPOSE, ...(scriptCalls ? [calling] : []), EXAMPLE].join(' '),
			inputSchema: SCRIPT_SCHEMA,
			async answer(settings, args) {
				// What it takes to run a script is loaded by the first.
				const { runScript } = await import('../scripts/runScript');
				return await runScript(settings, results, args);
			},
		},
	];
}
