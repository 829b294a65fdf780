import {
	type ILoadOptionsFunctions,
	NodeOperationError,
	type ResourceMapperFields,
} from 'n8n-workflow';
import {
	Fault,
	type JsonObject,
	describeUnreachable,
	isObject,
	listTools,
	messageOf,
	objectsIn,
	unknownToolFault,
} from '../../mcp';
import { type ArgumentInput, PROMPT_INPUT, TOOL_INPUT } from './argumentInput';
import { textParameter } from './pickers';
import { formFields } from './formFields';
import { encodeText, escapeHtml } from './inertText';
import { type Lookup, listOfChosenServer, lookUp } from './lookUp';

async function toolSchema({ run, client }: Lookup, name: string): Promise<JsonObject> {
	const { tools, unreachable } = await listTools(run, client);
	const tool = tools.find((candidate) => candidate.name === name);
	if (tool) return tool.inputSchema;
	const fault = unknownToolFault(name, tools);
	throw fault.reworded(`${fault.message}\n${describeUnreachable(unreachable)}`.trim());
}

async function promptSchema(lookup: Lookup, name: string): Promise<JsonObject> {
	const prompt = (await listOfChosenServer(lookup, 'prompts')).find((entry) => entry.name === name);
	if (!prompt) {
		throw new Fault('invalid-arguments', `There is no prompt named "${name}". Choose another.`);
	}
	const args = objectsIn(prompt.arguments);
	return {
		properties: Object.fromEntries(
			args.map(({ name: key, description }) => [key, { type: 'string', description }]),
		),
		required: args.filter(({ required }) => required === true).map(({ name: key }) => key),
	};
}

/** n8n shows no error from a form's lookup, and renders a notice as HTML. */
function notice(text: string): ResourceMapperFields {
	return { fields: [], emptyFieldsNotice: escapeHtml(text) };
}

function formOf(
	{ picker, form, noun, plural }: ArgumentInput,
	schemaOf: (lookup: Lookup, name: string) => Promise<JsonObject>,
) {
	return async function getFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
		const name = textParameter({ parameter: (key) => this.getCurrentNodeParameter(key) }, picker);
		if (name === '') return notice(`Choose a ${noun} to see its ${plural}.`);
		try {
			const fields = await lookUp(this, async (lookup) =>
				formFields(name, await schemaOf(lookup, name), lookup.client.mask),
			);
			return fields.length > 0
				? { fields }
				: notice(`This ${noun} lists no ${plural}. To send some anyway, set Input Mode to JSON.`);
		} catch (error) {
			// An empty answer would make the editor drop the values of a form that is filled in.
			const saved: unknown = this.getCurrentNodeParameter(form);
			const fields = isObject(saved) ? objectsIn(saved.schema) : [];
			const cause = messageOf(error);
			if (!fields.some(({ builtFor }) => builtFor === encodeText(name))) return notice(cause);
			throw new NodeOperationError(this.getNode(), cause);
		}
	};
}

export const resourceMapping = {
	[TOOL_INPUT.method]: formOf(TOOL_INPUT, toolSchema),
	[PROMPT_INPUT.method]: formOf(PROMPT_INPUT, promptSchema),
};
