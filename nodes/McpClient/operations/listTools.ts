import type { INodeProperties } from 'n8n-workflow';
import { quoteInstructions } from '../../agent/descriptions';
import { REPLY_TOKENS, describeTool, toolListing } from '../../agent/toolListing';
import {
	type Catalogue,
	type ClientSettings,
	listTools as listCatalogue,
	searchTools,
} from '../../mcp';
import { isFirstMention } from '../../n8n/conversation';
import { inWorkflow, textParameter } from '../../n8n/editor/pickers';
import { nodeOf } from '../../n8n/nodeOf';
import { isOn } from '../../n8n/versionedOption';
import type { Batch } from '../batch/batch';
import { outputFields, wantsData } from '../results/outputField';
import { entryRows } from '../results/toRows';
import { type Operation, type StepRequest, detached, filledByModel } from './operation';
import { reportUnreachable } from './servers';

const query: INodeProperties = {
	displayName: 'Query',
	name: 'query',
	type: 'string',
	default: '',
	description: 'Words to search the tools for, best match first. Empty lists all.',
};

/** By run of the step. A server that announces no changes would be listed again for each item. */
const lastListed = new WeakMap<Batch, { client: ClientSettings; catalogue: Catalogue }>();

async function listOnce(request: StepRequest): Promise<Catalogue> {
	const { batch, scope, client } = request;
	const last = lastListed.get(batch);
	if (last?.client === client && last.catalogue.unreachable.length === 0) return last.catalogue;
	// Settings that come from an expression are new for each item, but often name the same server.
	const freshness = last ? 'recent' : 'current';
	const list = async (): Promise<Catalogue> => await listCatalogue(scope, client, { freshness });
	const catalogue = await batch.send(request, list);
	lastListed.set(batch, { client, catalogue });
	return catalogue;
}

export const listTools: Operation = {
	option: {
		name: 'List Tools',
		value: 'listTools',
		action: 'List tools',
		description: "List or search the server's tools, with what each one takes",
	},
	toolDescription:
		"Lists the tools of an MCP server, with each tool's name, description and argument schema.",
	fields: [
		inWorkflow(query),
		filledByModel(
			query,
			'query',
			'A tool name or a few words for the task. Leave empty to list all tools.',
			'',
		),
		...outputFields,
	],
	async inStep(request) {
		const { tools, unreachable } = await listOnce(request);
		const words = textParameter(request, 'query');
		const found = (words === '' ? tools : searchTools(tools, words)).map(describeTool);
		if (wantsData(request)) return entryRows(request, found, unreachable);
		return [{ json: detached({ tools: found, ...reportUnreachable(unreachable) }) }];
	},
	async forAgent(request) {
		const { context, scope, client, maxResultTokens } = request;
		const { typeVersion } = nodeOf(context);
		const withInstructions = isOn(request.parameter('options'), 'serverInstructions', typeVersion);
		const { tools, unreachable, instructions } = await listCatalogue(scope, client, {
			withInstructions,
		});
		const untold = instructions.filter(({ pin }) => isFirstMention(context, pin));
		const words = textParameter(request, 'query');
		// Instructions take the extra room that a tool gets when it is asked for by name.
		const room = untold.length > 0 && words !== '' ? REPLY_TOKENS : Infinity;
		return {
			...(untold.length > 0 && { instructions: untold.map(quoteInstructions).join('\n\n') }),
			...toolListing(tools, words, Math.min(room, maxResultTokens)),
			...reportUnreachable(unreachable),
		};
	},
};
