import {
	type ILoadOptionsFunctions,
	NodeOperationError,
	type ResourceMapperFields,
} from 'n8n-workflow';
import { isObject, messageOf, objectsIn } from '../../util';
import { type ArgumentInput, PROMPT_INPUT, TOOL_INPUT } from './argumentInput';
import { type FindDefinition, findPrompt, findTool } from './definitions';
import { forAgent, formFields } from './formFields';
import { encodeText, escapeHtml } from './inertText';
import { lookUp, pickedName } from './lookUp';

/** n8n shows no error from a form's lookup, and renders a notice as HTML. */
function notice(text: string): ResourceMapperFields {
	return { fields: [], emptyFieldsNotice: escapeHtml(text) };
}

function formOf({ picker, form, noun, plural }: ArgumentInput, find: FindDefinition) {
	return async function getFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
		const name = pickedName(this, picker);
		if (name === '') return notice(`Choose a ${noun} to see its ${plural}.`);
		try {
			const fields = await lookUp(this, async (lookup) =>
				formFields(name, (await find(lookup, name)).schema, lookup.client.mask),
			);
			return fields.length > 0
				? { fields: this.getNode().type.endsWith('Tool') ? fields.map(forAgent) : fields }
				: notice(`This ${noun} lists no ${plural}. To send some anyway, set Input Mode to JSON.`);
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

export const resourceMapping = {
	[TOOL_INPUT.method]: formOf(TOOL_INPUT, findTool),
	[PROMPT_INPUT.method]: formOf(PROMPT_INPUT, findPrompt),
};
