// The tool that reads on in results and reads their links. An agent is offered it once, by one of its
// toolkits, for the results of them all.
import { readResource, serverOfTool } from '../../mcp';
import { isBehindReview, isReviewedTool, toolNodeNames, toolsBeside } from '../../n8n/agentGraph';
import type { ExecutionContext } from '../../n8n/executionState';
import { type WorkflowNode, nodeOf } from '../../n8n/host';
import { isOn } from '../../n8n/versionDefaults';
import { Fault, type JsonObject, asText, fits, objectsIn, valueAt } from '../../util';
import { withoutSecrets } from '../hiddenValues';
import { wholeText } from '../fitResult';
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
import type { RunnableOffer } from './offers';
import { READER, offeredNames } from './toolNames';
import type { Toolkit } from './toolkit';

export interface Reader {
	/** The name under which the agent is offered the tool. */
	name: string;
	/** The toolkit that offers it. */
	nodeName: string;
	/** Whether that is this one. */
	isOwn: boolean;
	/** Whether other toolkits' results depend on it too. */
	isShared: boolean;
}

/** First a toolkit outside review, then one whose scripts may call, then one that is never skipped. */
export function chooseReader(context: ExecutionContext): Reader {
	const own = nodeOf(context);
	const others = toolsBeside(context, own.name).filter(
		({ type, parameters, typeVersion }) =>
			type === own.type && isOn(parameters.options, 'readLongResults', typeVersion),
	);
	const rank = (node: WorkflowNode): number => {
		const isReviewed = node === own ? isBehindReview(context) : isReviewedTool(context, node.name);
		const has = (option: string): boolean => valueAt(node.parameters, 'options', option) === true;
		return (isReviewed ? 4 : 0) + (has('scriptCalls') ? 0 : 2) + (has('skipUnreachable') ? 1 : 0);
	};
	const [chosen] = [own, ...others].sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
	const [name] = offeredNames(chosen.name, [READER], toolNodeNames(context));
	return { name, nodeName: chosen.name, isOwn: chosen === own, isShared: others.length > 0 };
}

/** The result, with each of its links made readable: from the server whose tool gave it, never over the web. */
export function withLinks(toolkit: Toolkit, result: JsonObject, tool: string): JsonObject {
	const { results, reader, client, answers } = toolkit;
	const isLink = ({ type, uri }: JsonObject): boolean =>
		type === 'resource_link' && typeof uri === 'string';
	const server = serverOfTool(client, tool);
	if (!results || !reader || !server || !objectsIn(result.content).some(isLink)) return result;
	const read = `Give the uri to ${reader.name} as result_id`;
	const content = objectsIn(result.content).map((block) =>
		isLink(block) &&
		results.add({ texts: [], link: { server, client, answers } }, linkKey(block.uri))
			? { ...block, read }
			: block,
	);
	return { ...result, content };
}

async function readLink(
	toolkit: Toolkit,
	uri: string,
	{ server, client, answers }: NonNullable<StoredResult['link']>,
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
	if (entry.link) results.add((entry = await readLink(toolkit, id, entry.link)), linkKey(id));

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
