// The operations that list what a server offers.
import type { INodeProperties } from 'n8n-workflow';
import { quoteInstructions } from '../../agent/descriptions';
import { fitValue } from '../../agent/fitResult';
import { REPLY_TOKENS, describeTool, toolListing } from '../../agent/toolListing';
import type { Row } from '../../data/rows';
import {
	type Catalogue,
	type ResourceList,
	type UnreachableServer,
	describeUnreachable,
	listEntries,
	listTools as listCatalogue,
	narrowToServer,
	searchTools,
} from '../../mcp';
import { isFirstMention } from '../../n8n/conversation';
import { inStep, serverField, textParameter } from '../../n8n/editor/pickers';
import { nodeOf } from '../../n8n/host';
import { isOn } from '../../n8n/versionDefaults';
import type { JsonObject } from '../../util';
import {
	type ItemRequest,
	type Operation,
	type StepRequest,
	detached,
	filledByModel,
	outputFields,
	wantsData,
} from './operation';

function reportUnreachable(unreachable: UnreachableServer[]): JsonObject {
	return unreachable.length > 0 ? { unreachableServers: unreachable } : {};
}

/** Every row names the unreachable servers, as a later node may keep any one row. */
function listRows(
	request: StepRequest,
	{ entries, unreachable }: { entries: JsonObject[]; unreachable: UnreachableServer[] },
	fullResult: JsonObject,
): Row[] {
	const asData = wantsData(request);
	if (asData && unreachable.length > 0)
		request.reporter.hint('unreachable', describeUnreachable(unreachable));
	const rows = asData ? entries : [fullResult];
	return rows.map((row) => ({ json: detached({ ...row, ...reportUnreachable(unreachable) }) }));
}

const query: INodeProperties = {
	displayName: 'Query',
	name: 'query',
	type: 'string',
	default: '',
	description: 'Words to search the tools for, best match first. Empty lists all.',
};

/** A server that announces no changes would otherwise be asked again for each item. */
async function listOnce(request: StepRequest): Promise<Catalogue> {
	const { batch, scope, client } = request;
	const last = batch.lastListed;
	if (last?.client === client && last.catalogue.unreachable.length === 0) return last.catalogue;
	// Settings that come from an expression are new for each item, but often name the same server.
	const freshness = last ? 'recent' : 'current';
	const catalogue = await batch.send(request, () => listCatalogue(scope, client, { freshness }));
	batch.lastListed = { client, catalogue };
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
		inStep(query),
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
		return listRows(request, { entries: found, unreachable }, { tools: found });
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
		// A tool that is asked for by name may exceed the usual size of a reply, but not beside instructions.
		const room = untold.length > 0 && words !== '' ? REPLY_TOKENS : Infinity;
		return {
			...(untold.length > 0 && { instructions: untold.map(quoteInstructions).join('\n\n') }),
			...toolListing(tools, words, Math.min(room, maxResultTokens)),
			...reportUnreachable(unreachable),
		};
	},
};

function listOperation(
	list: ResourceList,
	{ toolDescription, ...option }: Operation['option'] & { toolDescription: string },
): Operation {
	const ask = async (request: ItemRequest) => {
		const client = narrowToServer(request.client, textParameter(request, 'server'));
		return await listEntries(request.scope, client, list);
	};
	return {
		option,
		toolDescription,
		fields: [serverField, ...outputFields],
		async inStep(request) {
			const listed = await request.batch.send(request, () => ask(request));
			return listRows(request, listed, { [list]: { [list]: listed.entries } });
		},
		async forAgent(request) {
			const { entries, unreachable } = await ask(request);
			const fitted = fitValue({ [list]: entries }, request.maxResultTokens);
			return { [list]: fitted, ...reportUnreachable(unreachable) };
		},
	};
}

export const listPrompts = listOperation('prompts', {
	name: 'List Prompts',
	value: 'listPrompts',
	action: 'List prompts',
	description: "List the server's ready-made texts for a model",
	toolDescription: 'Lists the prompts of an MCP server, each with its name and arguments.',
});

export const listResourceTemplates = listOperation('resourceTemplates', {
	name: 'List Resource Templates',
	value: 'listResourceTemplates',
	action: 'List resource templates',
	description: "List the patterns for the addresses of the server's files and data",
	toolDescription:
		'Lists the URI templates of an MCP server. Fill one in to get a URI that can be read.',
});

export const listResources = listOperation('resources', {
	name: 'List Resources',
	value: 'listResources',
	action: 'List resources',
	description: "List the server's files and other data",
	toolDescription: 'Lists the resources of an MCP server, each with the URI to read it by.',
});
