// Map Automatically: the item's fields that the tool lists are its arguments.
import { toolNamed } from '../../mcp';
import { fieldValue } from '../../n8n/editor/fieldValue';
import { formFields } from '../../n8n/editor/formFields';
import { decodeText } from '../../n8n/editor/inertText';
import { type JsonObject, shorten } from '../../util';
import { serversKey } from '../batch/rateLimit';
import type { StepRequest } from '../operations/operation';

export function mapsAutomatically({ parameter }: StepRequest): boolean {
	return parameter('toolForm.mappingMode') === 'autoMapInputData';
}

/** As the server lists them now. The form that was saved with the node may be out of date. */
export async function toolSchema(request: StepRequest, tool: string): Promise<JsonObject> {
	const { batch, scope, client } = request;
	return await batch.send(request, async () => (await toolNamed(scope, client, tool)).inputSchema);
}

export async function fieldsOf(
	request: StepRequest,
	tool: string,
): Promise<Map<string, JsonObject>> {
	const key = `${serversKey(request.client)} ${tool}`;
	const known = request.cache.toolFields.get(key);
	if (known) return known;
	const form = formFields(tool, await toolSchema(request, tool));
	const fields = new Map(form.map((field) => [decodeText(field.id), { ...field, removed: false }]));
	request.cache.toolFields.set(key, fields);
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
