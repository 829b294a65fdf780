// The arguments of a tool or a prompt, entered in a form or as JSON.
import type { INodeProperties } from 'n8n-workflow';
import { Fault, type JsonObject, isObject, objectsIn, valueAt } from '../../mcp';
import { decodeText, encodeText } from './inertText';
import { fieldValue } from './fieldValue';
import type { NodeValues } from './pickers';

export const TOOL_INPUT = {
	picker: 'toolName',
	json: 'toolParameters',
	form: 'toolForm',
	method: 'getToolFields',
	noun: 'tool',
	singular: 'parameter',
	plural: 'parameters',
};

export type ArgumentInput = typeof TOOL_INPUT;

export const PROMPT_INPUT: ArgumentInput = {
	picker: 'promptName',
	json: 'promptArguments',
	form: 'promptForm',
	method: 'getPromptFields',
	noun: 'prompt',
	singular: 'argument',
	plural: 'arguments',
};

const inputMode: INodeProperties = {
	displayName: 'Input Mode',
	name: 'inputMode',
	type: 'options',
	noDataExpression: true,
	options: [
		{ name: 'Form', value: 'form', description: 'Fill in one field for each value' },
		{ name: 'JSON', value: 'json', description: 'Give all values as one JSON object' },
	],
	default: 'json',
};

/**
 * n8n saves no default, so a node without `inputMode` may be new or old. A name that was picked
 * from the list gets the form; a plain name or an expression gets JSON.
 */
export function argumentFields(input: ArgumentInput, json: INodeProperties): INodeProperties[] {
	const { picker, singular, plural } = input;
	const picked = { [`/${picker}.mode`]: ['list'] };
	const inMode = (mode: string) => ({ show: { '@tool': [false], inputMode: [mode] } });
	return [
		{ ...inputMode, default: 'form', displayOptions: { show: { '@tool': [false], ...picked } } },
		{ ...inputMode, displayOptions: { show: { '@tool': [false] }, hide: picked } },
		{ ...json, displayOptions: inMode('json') },
		{
			displayName: json.displayName,
			name: input.form,
			type: 'resourceMapper',
			noDataExpression: true,
			default: { mappingMode: 'defineBelow', value: null },
			displayOptions: inMode('form'),
			typeOptions: {
				loadOptionsDependsOn: [`${picker}.value`],
				resourceMapper: {
					resourceMapperMethod: input.method,
					mode: 'add',
					valuesLabel: json.displayName,
					fieldWords: { singular, plural },
					addAllFields: true,
					supportAutoMap: input === TOOL_INPUT,
				},
			},
		},
		// The editor drops a value whose name it no longer shows. Under this notice the JSON is kept.
		{
			displayName: 'Fields that you leave empty are not sent',
			name: json.name,
			type: 'notice',
			default: '{}',
			displayOptions: inMode('form'),
		},
	];
}

function refuseOtherForm(input: ArgumentInput, picked: unknown, fields: JsonObject[]): void {
	if (!isObject(picked) || picked.mode !== 'list') return;
	const name = encodeText(String(picked.value));
	if (fields.every(({ builtFor = name }) => builtFor === name)) return;
	throw new Fault(
		'invalid-arguments',
		`The form was filled in for another ${input.noun}. Open the node, refresh the list of ${input.plural} from the form's menu, and check the values.`,
	);
}

/** A field that was switched to Expression is saved as "=", and would give empty text. */
function isLeftEmpty(entry: unknown): boolean {
	return entry === '' || entry === '=';
}

/** The form's filled fields as an object, or else the JSON field as it stands. */
export function givenArguments({ parameter, entered }: NodeValues, input: ArgumentInput): unknown {
	const form = parameter(input.form);
	// Without a value, the form is not in use or has never been shown.
	if (!isObject(form) || !isObject(form.value)) return parameter(input.json);
	const fields = objectsIn(form.schema);
	refuseOtherForm(input, parameter(input.picker), fields);

	const fieldsById = new Map(fields.map((field) => [field.id, field]));
	const values = Object.entries(form.value).map(([id, given]): [string, unknown] => [
		decodeText(id),
		isLeftEmpty(valueAt(entered, input.form, 'value', id))
			? undefined
			: fieldValue(given, fieldsById.get(id) ?? {}),
	]);
	return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
