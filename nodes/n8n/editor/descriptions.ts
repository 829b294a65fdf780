// The entries of About This Tool and About This Prompt. n8n saves none of their text.
import type { ILoadOptionsFunctions, INodePropertyOptions } from 'n8n-workflow';
import { type Mask, describeType } from '../../mcp';
import { messageOf, shorten } from '../../util';
import { type ArgumentInput, PROMPT_INPUT, TOOL_INPUT } from './argumentInput';
import { type Definition, type FindDefinition, findPrompt, findTool } from './definitions';
import { escapeHtml } from './inertText';
import { lookUp, pickedName } from './lookUp';
import {
	type Parameter,
	descriptionOf,
	entriesOf,
	keywordOf,
	kindsOf,
	membersOf,
	parametersOf,
} from './parameters';

const MAX_ENTRIES = 300;
const MAX_LENGTH = 20_000;
const OPEN = 'Open to Read the Descriptions';

/** n8n cuts an entry's description after two lines, and shows its name whole, as plain text. */
function entry(text: string, index: number, facts?: string): INodePropertyOptions {
	const name = shorten(text.trim(), MAX_LENGTH);
	return { name, value: String(index), ...(facts && { description: escapeHtml(facts) }) };
}

function factsOf({ required, readings }: Parameter): string {
	const preset = keywordOf(readings, 'default');
	return [
		required ? 'Required.' : 'Optional.',
		`Takes ${kindsOf(readings).length > 3 ? 'any value' : describeType(readings)}.`,
		...(preset === undefined ? [] : [`Default: ${JSON.stringify(preset)}.`]),
	].join(' ');
}

/** The parameter, then what its object or each entry of its list holds. */
function withMembers(parameter: Parameter): Parameter[] {
	const { name, readings } = parameter;
	const members = [...membersOf(readings), ...membersOf(entriesOf(readings))];
	return [parameter, ...members.map((member) => ({ ...member, name: `${name} › ${member.name}` }))];
}

function entriesFor({ description, schema }: Definition, mask: Mask): INodePropertyOptions[] {
	const parameters = parametersOf(schema).slice(0, MAX_ENTRIES).flatMap(withMembers);
	return [
		{ name: OPEN, value: '' },
		entry(mask(description || 'The server gives no description.'), 0),
		...parameters.slice(0, MAX_ENTRIES).map((parameter, index) => {
			const words = [parameter.name, mask(descriptionOf(parameter.readings))].filter(Boolean);
			return entry(words.join(': '), index + 1, mask(factsOf(parameter)));
		}),
	];
}

function describerOf({ picker }: ArgumentInput, find: FindDefinition) {
	return async function describe(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
		const name = pickedName(this, picker);
		if (name === '') return [];
		try {
			return await lookUp(this, async (lookup) =>
				entriesFor(await find(lookup, name), lookup.client.mask),
			);
		} catch (error) {
			// For a thrown error n8n shows a general sentence.
			return [{ name: 'Not Available: Open to See Why', value: '' }, entry(messageOf(error), 0)];
		}
	};
}

export const descriptionLists = {
	[TOOL_INPUT.descriptions]: describerOf(TOOL_INPUT, findTool),
	[PROMPT_INPUT.descriptions]: describerOf(PROMPT_INPUT, findPrompt),
};
