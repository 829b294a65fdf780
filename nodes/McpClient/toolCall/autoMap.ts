// Map Automatically: the item's fields that the tool lists are its arguments.
import { type ClientSettings, schemaOfTool } from '../../mcp';
import { fieldValue } from '../../n8n/editor/fieldValue';
import { formFields } from '../../n8n/editor/formFields';
import { decodeText } from '../../n8n/editor/inertText';
import { type JsonObject, shorten } from '../../util';
import type { StepRequest } from '../operations/operation';

type Fields = Map<string, JsonObject>;

/** Settings last for one run of a step, and so does what is known of their tools. */
const known = new WeakMap<ClientSettings, Map<string, Fields>>();
const bySchema = new WeakMap<JsonObject, Fields>();

export function mapsAutomatically({ parameter }: StepRequest): boolean {
	return parameter('toolForm.mappingMode') === 'autoMapInputData';
}

/** As the server lists them now. The form that was saved with the node may be out of date. */
export async function toolSchema(request: StepRequest, tool: string): Promise<JsonObject> {
	const { batch, scope, client } = request;
	return await batch.send(request, async () => await schemaOfTool(scope, client, tool));
}

export async function fieldsOf(request: StepRequest, tool: string): Promise<Fields> {
	const earlier = known.get(request.client)?.get(tool);
	if (earlier) return earlier;
	const schema = await toolSchema(request, tool);
	const fields =
		bySchema.get(schema) ??
		new Map(
			formFields(tool, schema).map((field) => [decodeText(field.id), { ...field, removed: false }]),
		);
	bySchema.set(schema, fields);
	known.set(request.client, (known.get(request.client) ?? new Map()).set(tool, fields));
	return fields;
}

/** Each value is read as the form's field would read it, so a blank cell is left out. */
export async function mappedArguments(request: StepRequest, tool: string): Promise<JsonObject> {
	const fields = await fieldsOf(request, tool);
	const { json } = request.context.getInputData()[request.item];
	const names = [...fields.keys()].filter((name) => Object.hasOwn(json, name));
	if (names.length === 0 && fields.size > 0 && Object.keys(json).length > 0) {
		request.reporter.hint(
			'nothing mapped',
			`No field of item ${request.item} was sent, as none is named like a parameter of the tool: ${shorten([...fields.keys()].join(', '), 500)}. Capitals count.`,
		);
	}
	const values = names.map((name) => [name, fieldValue(json[name], fields.get(name) ?? {})]);
	return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
