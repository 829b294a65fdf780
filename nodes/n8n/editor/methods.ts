// The methods that n8n's editor calls to fill a node's lists, its forms and its About field.
import {
	type ILoadOptionsFunctions,
	type INodeListSearchResult,
	type INodePropertyOptions,
	NodeApiError,
	NodeOperationError,
	type ResourceMapperFields,
} from 'n8n-workflow';
import { type Mask, listTools, searchTools } from '../../mcp';
import { isObject, messageOf, objectsIn, shorten, textOrNothing } from '../../util';
import { credentialTest } from '../credentials/credentialTest';
import { type ArgumentInput, PROMPT_INPUT, TOOL_INPUT } from './argumentInput';
import {
	type Parameter,
	asAgentField,
	describeValues,
	descriptionOf,
	entriesOf,
	formFields,
	keywordOf,
	membersOf,
	parametersOf,
} from './formFields';
import { couldBecomeExpression, encodeText, escapeHtml, labelOf, withoutFromAi } from './inertText';
import { type Definition, findPrompt, findTool, listOfChosenServer, lookUp } from './lookUp';
import { textParameter } from './pickers';
import type { Lookup } from './runLookup';

const PAGE_SIZE = 1000;
const MAX_ENTRIES = 300;
const MAX_LENGTH = 20_000;

interface Choice {
	value: string;
	/** Shown before a value that says little. */
	title?: string;
	description?: string;
}

function containing(choices: Choice[], filter: string): Choice[] {
	const words = filter.toLowerCase().split(/\s+/);
	return choices.filter(({ value, title = '', description = '' }) => {
		const text = `${title} ${value} ${description}`.toLowerCase();
		return words.every((word) => text.includes(word));
	});
}

/** n8n saves the chosen label in the workflow, so its description is masked. */
function pageOf(choices: Choice[], mask: Mask, token?: string): INodeListSearchResult {
	const safe = choices.filter(
		({ value }) => value !== '' && !couldBecomeExpression(value) && withoutFromAi(value) === value,
	);
	const start = Number(token ?? 0);
	const end = start + PAGE_SIZE;
	const results = safe.slice(start, end).map(({ value, title, description = '' }) => ({
		name: labelOf(title ? labelOf(mask(title), value) : value, mask(description)),
		value,
	}));
	return { results, paginationToken: end < safe.length ? String(end) : undefined };
}

function searchMethod(search: (lookup: Lookup, filter: string) => Promise<Choice[]>) {
	return async function (this: ILoadOptionsFunctions, filter = '', token?: string) {
		return await lookUp(this, async (lookup) =>
			pageOf(await search(lookup, filter), lookup.client.mask, token),
		).catch((error: unknown) => {
			// A list takes the hyphens out of an error's message, and shows only this kind's description.
			const texts = { message: 'The server could not be asked.', description: messageOf(error) };
			throw new NodeApiError(this.getNode(), {}, texts);
		});
	};
}

const findTools = searchMethod(async ({ scope, client }, filter) => {
	const { tools } = await listTools(scope, client);
	const choices = new Map(
		tools.map((tool) => [tool, { value: tool.name, description: tool.description ?? tool.title }]),
	);
	// Whole words rank best; a word that is still being typed matches as a part.
	const ranked = searchTools(tools, filter).flatMap((tool) => choices.get(tool) ?? []);
	return [...new Set([...ranked, ...containing([...choices.values()], filter)])];
});

const findResources = searchMethod(async (lookup, filter) => {
	const resources = await listOfChosenServer(lookup, 'resources');
	const choices = resources.map(({ uri, title, name, description }) => ({
		value: textOrNothing(uri) ?? '',
		title: [title, name].map(textOrNothing).find((text) => text && text !== uri),
		description: textOrNothing(description),
	}));
	return containing(choices, filter);
});

const findPrompts = searchMethod(async (lookup, filter) => {
	const prompts = await listOfChosenServer(lookup, 'prompts');
	const choices = prompts.map(({ name, title, description }) => ({
		value: textOrNothing(name) ?? '',
		description: textOrNothing(description ?? title),
	}));
	return containing(choices, filter);
});

const findParameters = searchMethod(async (lookup, filter) => {
	const { schema } = await findTool(lookup, textParameter(lookup, 'toolName'));
	const choices = parametersOf(schema).map(({ name, cases }) => ({
		value: name,
		description: descriptionOf(cases),
	}));
	return containing(choices, filter);
});

/** Reads the names from the credential, and starts no server. */
async function getServers(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	const { servers } = await lookUp(this, async ({ client }) => client);
	const names = servers.flatMap(({ name }) => name ?? []);
	return [
		{ name: 'All Servers', value: '' },
		...names.filter((name) => !couldBecomeExpression(name)).map((name) => ({ name, value: name })),
	];
}

function pickedName(context: ILoadOptionsFunctions, picker: string): string {
	return textParameter({ parameter: (key) => context.getCurrentNodeParameter(key) }, picker);
}

/** n8n shows no error from a form's lookup, and renders a notice as HTML. */
function notice(text: string): ResourceMapperFields {
	return { fields: [], emptyFieldsNotice: escapeHtml(text) };
}

function formMethod({ picker, form, noun, entry }: ArgumentInput, find: typeof findTool) {
	return async function (this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
		const name = pickedName(this, picker);
		if (name === '') return notice(`Choose a ${noun} to see its ${entry}s.`);
		try {
			const fields = await lookUp(this, async (lookup) =>
				formFields(name, (await find(lookup, name)).schema, lookup.client.mask),
			);
			return fields.length > 0
				? { fields: this.getNode().type.endsWith('Tool') ? fields.map(asAgentField) : fields }
				: notice(`This ${noun} lists no ${entry}s. To send some anyway, set Input Mode to JSON.`);
		} catch (error) {
			// An empty answer would make the editor drop the values of a form that is filled in.
			const saved: unknown = this.getCurrentNodeParameter(form);
			const fields = isObject(saved) ? objectsIn(saved.schema) : [];
			const cause = messageOf(error);
			if (!fields.some(({ builtFor }) => builtFor === encodeText(name)))
				return notice(`${cause} To go on without the form, set Input Mode to JSON.`);
			throw new NodeOperationError(this.getNode(), cause);
		}
	};
}

/** n8n cuts an entry's description after two lines, and shows its name whole, as plain text. */
function aboutEntry(text: string, index: number, facts?: string): INodePropertyOptions {
	const name = shorten(text.trim(), MAX_LENGTH);
	return { name, value: String(index), ...(facts && { description: escapeHtml(facts) }) };
}

function factsOf({ required, cases }: Parameter): string {
	const preset = keywordOf(cases, 'default');
	return [
		required ? 'Required.' : 'Optional.',
		`Takes ${describeValues(cases)}.`,
		...(preset === undefined ? [] : [`Default: ${JSON.stringify(preset)}.`]),
	].join(' ');
}

/** The parameter, then what its object or each entry of its list holds. */
function withMembers(parameter: Parameter): Parameter[] {
	const { name, cases } = parameter;
	const members = [...membersOf(cases), ...membersOf(entriesOf(cases))];
	return [parameter, ...members.map((member) => ({ ...member, name: `${name} › ${member.name}` }))];
}

/** The entries of About This Tool or About This Prompt. n8n saves none of their text. */
function descriptionEntries(
	{ description, schema }: Definition,
	mask: Mask,
): INodePropertyOptions[] {
	const parameters = parametersOf(schema).slice(0, MAX_ENTRIES).flatMap(withMembers);
	return [
		{ name: 'Open to Read the Descriptions', value: '' },
		aboutEntry(mask(description || 'The server gives no description.'), 0),
		...parameters.slice(0, MAX_ENTRIES).map((parameter, index) => {
			const words = [parameter.name, mask(descriptionOf(parameter.cases))].filter(Boolean);
			return aboutEntry(words.join(': '), index + 1, mask(factsOf(parameter)));
		}),
	];
}

function describeMethod({ picker }: ArgumentInput, find: typeof findTool) {
	return async function (this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
		const name = pickedName(this, picker);
		if (name === '') return [];
		try {
			return await lookUp(this, async (lookup) =>
				descriptionEntries(await find(lookup, name), lookup.client.mask),
			);
		} catch (error) {
			// For a thrown error n8n shows a general sentence.
			return [
				{ name: 'Not Available: Open to See Why', value: '' },
				aboutEntry(messageOf(error), 0),
			];
		}
	};
}

export const editorMethods = {
	credentialTest,
	listSearch: { findTools, findResources, findPrompts, findParameters },
	loadOptions: {
		getServers,
		[TOOL_INPUT.descriptions]: describeMethod(TOOL_INPUT, findTool),
		[PROMPT_INPUT.descriptions]: describeMethod(PROMPT_INPUT, findPrompt),
	},
	resourceMapping: {
		[TOOL_INPUT.method]: formMethod(TOOL_INPUT, findTool),
		[PROMPT_INPUT.method]: formMethod(PROMPT_INPUT, findPrompt),
	},
};
