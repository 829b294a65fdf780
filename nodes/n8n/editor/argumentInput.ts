// The arguments of a tool or a prompt, entered in a form or as JSON.
import { readArguments, readSchema } from '../../mcp';
import { Fault, type JsonObject, isObject, objectsIn, shorten, valueAt } from '../../util';
import { enteredValue } from './fieldValue';
import { objectCases } from './formFields';
import { decodeText, encodeText } from './inertText';
import { type NodeValues, textParameter } from './pickers';

export const TOOL_INPUT = {
	picker: 'toolName',
	json: 'toolParameters',
	form: 'toolForm',
	method: 'getToolFields',
	descriptions: 'describeTool',
	noun: 'tool',
	entry: 'parameter',
	refresh: 'Refresh Parameter List',
};

export type ArgumentInput = typeof TOOL_INPUT;

export const PROMPT_INPUT: ArgumentInput = {
	picker: 'promptName',
	json: 'promptArguments',
	form: 'promptForm',
	method: 'getPromptFields',
	descriptions: 'describePrompt',
	noun: 'prompt',
	entry: 'argument',
	refresh: 'Refresh Argument List',
};

function staleForm({ refresh }: ArgumentInput, problem: string): Fault {
	return new Fault(
		'invalid-arguments',
		`${problem} Choose "${refresh}" in the menu (⋮) above the form's fields, and check the values.`,
	);
}

function refuseOtherForm(input: ArgumentInput, picked: unknown, fields: JsonObject[]): void {
	if (!isObject(picked) || picked.mode !== 'list') return;
	const name = encodeText(String(picked.value));
	if (fields.every(({ builtFor = name }) => builtFor === name)) return;
	throw staleForm(input, `The form was filled in for another ${input.noun}.`);
}

/** Without a value, the form is not in use or has never been shown. */
export function usesForm({ entered }: NodeValues, input: ArgumentInput): boolean {
	const mode = valueAt(entered, input.form, 'mappingMode');
	return isObject(valueAt(entered, input.form, 'value')) && mode !== 'autoMapInputData';
}

/**
 * The editor keeps the form when the credential changes, and many servers ignore an argument that
 * they do not know. So the form is checked against the server's current schema, before anything is sent.
 */
export function refuseStaleForm(
	values: NodeValues,
	input: ArgumentInput,
	schema: JsonObject,
	args: JsonObject,
): void {
	if (!usesForm(values, input)) return;
	const saved = objectsIn(valueAt(values.entered, input.form, 'schema'));
	const inForm = new Set(saved.map(({ id }) => decodeText(String(id))));
	const cases = objectCases(readSchema(schema).cases);
	const isTaken = (name: string): boolean =>
		cases.some(
			(branch) =>
				branch.properties.has(name) ||
				branch.keyword('additionalProperties') ||
				branch.keyword('patternProperties'),
		);
	const isOnlyNeeded = (name: string): boolean =>
		!inForm.has(name) &&
		!Object.hasOwn(args, name) &&
		cases.every(({ properties, required }) => properties.has(name) && required.has(name));
	const gone = Object.keys(args).filter((name) => inForm.has(name) && !isTaken(name));
	const added = [...(cases[0]?.required ?? [])].filter(isOnlyNeeded);
	if (gone.length + added.length === 0) return;

	const quoted = (names: string[]): string => shorten(names.map((n) => `"${n}"`).join(', '), 300);
	const change =
		gone.length > 0 ? `has no ${input.entry} ${quoted(gone)}` : `needs ${quoted(added)}`;
	throw staleForm(
		input,
		`Nothing was sent, because the form is out of date: this server's ${input.noun} ${change}.`,
	);
}

/** `refuseStaleForm` as the `validateArguments` of a tool call. */
export function toolFormCheck(values: NodeValues): (schema: JsonObject, args: JsonObject) => void {
	return (schema, args) => refuseStaleForm(values, TOOL_INPUT, schema, args);
}

/** The form's filled fields as an object, or else the JSON field as it stands. */
export function givenArguments({ parameter, entered }: NodeValues, input: ArgumentInput): unknown {
	const form = parameter(input.form);
	if (!isObject(form) || !isObject(form.value)) return parameter(input.json);
	const fields = objectsIn(valueAt(entered, input.form, 'schema'));
	refuseOtherForm(input, parameter(input.picker), fields);

	const fieldsById = new Map(fields.map((field) => [field.id, field]));
	const values = Object.entries(form.value).map(([id, given]): [string, unknown] => [
		decodeText(id),
		enteredValue(valueAt(entered, input.form, 'value', id), given, fieldsById.get(id) ?? { id }),
	]);
	return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

export function chosenTool(values: NodeValues): string {
	const name = textParameter(values, 'toolName');
	if (name !== '') return name;
	throw new Fault('invalid-arguments', 'Tool Name is empty. List Tools shows the names.');
}

export function enteredArguments(values: NodeValues): JsonObject {
	return readArguments(givenArguments(values, TOOL_INPUT));
}
