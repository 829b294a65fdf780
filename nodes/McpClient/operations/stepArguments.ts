// The arguments of a step's call: entered, mapped from the item, or a list of many items.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { keysOf, valuesAt, withValueAt } from '../../data/fieldPath';
import { type Cases, allows, propertyCases, readArguments, readSchema, toolNamed } from '../../mcp';
import { readObjectField } from '../../n8n/callOptions';
import { TOOL_INPUT, enteredArguments, usesForm } from '../../n8n/editor/argumentInput';
import { enteredValue, fieldValue } from '../../n8n/editor/fieldValue';
import {
	entriesOf,
	formFields,
	keywordOf,
	objectCases,
	parametersOf,
} from '../../n8n/editor/formFields';
import { decodeText, encodeText } from '../../n8n/editor/inertText';
import type { NodeValues } from '../../n8n/editor/pickers';
import {
	dependsOnItem,
	isTemplate,
	mapParts,
	partsOf,
	readsData,
} from '../../n8n/expressions/expressionText';
import { Fault, type JsonObject, asText, isObject, objectsIn, shorten, valueAt } from '../../util';
import type { MappedForm } from '../batch/batch';
import { serversKey } from '../batch/rateLimit';
import type { StepRequest } from './operation';

/** As the server lists it now. The form that was saved with the node may be out of date. */
export async function toolSchema(request: StepRequest, tool: string): Promise<JsonObject> {
	const { batch, scope, client } = request;
	return (await batch.send(request, () => toolNamed(scope, client, tool))).inputSchema;
}

/** Empty where each item has a call of its own. */
export function itemsParameterIn(options: unknown): string {
	return asText(valueAt(options, 'itemsParameter')).trim();
}

function mapsAutomatically({ parameter }: NodeValues): boolean {
	return parameter('toolForm.mappingMode') === 'autoMapInputData';
}

/** What the node itself says, without the fields of the item. */
export function ownArguments(values: NodeValues): JsonObject {
	if (!mapsAutomatically(values)) return enteredArguments(values);
	const further = values.parameter('toolParameters');
	return further === '{}' ? {} : readObjectField(further, 'Further Values');
}

/**
 * The editor hides the form under Map Automatically, and keeps its values. The constants among them
 * count for the parameters that no item has, so a value from a trial never fills one item's gap.
 */
function typedConstants(
	request: StepRequest,
	tool: string,
	fields: MappedForm['fields'],
): JsonObject {
	const { context, entered, parameter, reporter } = request;
	const saved = objectsIn(valueAt(entered, 'toolForm', 'schema'));
	if (saved.some(({ builtFor }) => builtFor !== undefined && builtFor !== encodeText(tool)))
		return {};
	const values = [...fields].flatMap(([name, field]): Array<[string, unknown]> => {
		const text = valueAt(entered, 'toolForm', 'value', String(field.id));
		if (text === undefined || dependsOnItem(asText(text))) return [];
		const isMapped =
			!itemsParameterIn(request.options) && context.getInputData().some(({ json }) => name in json);
		if (isMapped) return [];
		const given = name.includes('.') ? text : parameter(`toolForm.value.${field.id}`);
		const value = enteredValue(text, given, saved.find(({ id }) => id === field.id) ?? field);
		return value === undefined ? [] : [[name, value]];
	});
	const names = shorten(values.map(([name]) => name).join(', '), 500);
	const text = `Also sent, as filled in under Map Each Column Manually: ${names}`;
	if (values.length > 0) reporter.hint('typed', text, 'info');
	return Object.fromEntries(values);
}

async function mappedForm(request: StepRequest, tool: string): Promise<MappedForm> {
	const key = `${serversKey(request.client)} ${tool}`;
	if (request.batch.lastForm?.key === key) return request.batch.lastForm;
	const form = formFields(tool, await toolSchema(request, tool));
	const fields = new Map(form.map((field) => [decodeText(field.id), { ...field, removed: false }]));
	return (request.batch.lastForm = { key, fields, typed: typedConstants(request, tool, fields) });
}

/** Each value is read as the form's field would read it, so a blank cell is left out. */
function mappedFields(
	{ context, item, entered }: StepRequest,
	{ fields }: MappedForm,
	{ own, files }: { own: string[]; files: string[] },
): JsonObject {
	const { json } = context.getInputData()[item];
	const open = [...fields.keys()].filter((name) => !own.includes(name) && !files.includes(name));
	const values = open
		.filter((name) => Object.hasOwn(json, name))
		.map((name) => [name, fieldValue(json[name], fields.get(name) ?? {})])
		.filter(([, value]) => value !== undefined);
	const isUsed = values.length + files.length > 0 || dependsOnItem(asText(entered.toolParameters));
	if (isUsed || open.length === 0 || Object.keys(json).length === 0)
		return readArguments(Object.fromEntries(values));
	// With optional parameters alone, the tool would run on nothing of the item, or on everything it has.
	const [has, takes] = [Object.keys(json), open].map((all) => shorten(all.join(', '), 300));
	throw new Fault(
		'invalid-arguments',
		`Nothing was sent, because this item (${has}) has no value for any parameter that is left to map (${takes}). Capitals count. Rename the fields or filter such items out before this node, or set Mapping Column Mode to Map Each Column Manually.`,
	);
}

/** A schema that lists parameters takes no others, unless it says so. */
function casesAt(schema: JsonObject, path: string): Cases {
	const inside = (cases: Cases, key: string): Cases => {
		const entries = /^\d+$/.test(key) ? entriesOf(cases) : [];
		const taking = objectCases(cases).filter(
			(branch) =>
				branch.properties.has(key) ||
				branch.keyword('additionalProperties') ||
				branch.keyword('patternProperties') ||
				!branch.keyword('properties'),
		);
		return [...entries, ...propertyCases(taking, key)];
	};
	const { cases } = readSchema(schema);
	const isListed = cases.some(({ properties }) => properties.has(path));
	return (isListed ? [path] : keysOf(path)).reduce(inside, cases);
}

const KINDS = { string: 'text', array: 'a list' };

/**
 * Refuses a parameter that the node is to fill, where the tool has no such place or the user has
 * filled it. Most tools ignore what they do not know, so the setting may be left from another tool.
 */
export function placeFor(
	{ schema, args }: { schema: JsonObject; args: JsonObject },
	{ name, type, setting }: { name: string; type: keyof typeof KINDS; setting: string },
): Cases {
	const cases = casesAt(schema, name);
	const refuse = (problem: string): Fault =>
		new Fault(
			'invalid-settings',
			`Nothing was sent, because ${setting} names "${name}", ${problem}`,
		);
	if (!allows(cases, type)) {
		const fitting = parametersOf(schema).filter((other) => allows(other.cases, type));
		const choice = shorten(fitting.map((other) => other.name).join(', '), 500);
		const advice = choice === '' ? 'Remove it.' : `Remove it, or choose one of: ${choice}.`;
		throw refuse(`and this tool has no such parameter that takes ${KINDS[type]}. ${advice}`);
	}
	if (valuesAt(args, name).some((value) => !/^(?:\[\])?$/.test(asText(value).trim())))
		throw refuse('which also has a value under Tool Parameters. Remove one of the two.');
	return cases;
}

/** A list of texts or numbers takes the one field of each item. */
function entriesFor({ context, items }: StepRequest, name: string, list: Cases): unknown[] {
	const input = context.getInputData();
	if (allows(entriesOf(list), 'object')) return items.map((item) => input[item].json);
	return items.map((item) => {
		const values = Object.values(input[item].json);
		if (values.length === 1) return values[0];
		throw new Fault(
			'invalid-arguments',
			`Nothing was sent, because "${name}" takes a list of single values, and item ${item} has ${values.length} fields. Keep only one, with an Edit Fields node before this one.`,
		);
	});
}

/** @param files Their parameters are left open, for `withFiles` to fill. */
export async function stepArguments(
	request: StepRequest,
	tool: string,
	files: Array<{ name: string }>,
): Promise<JsonObject> {
	const own = ownArguments(request);
	const form = mapsAutomatically(request) ? await mappedForm(request, tool) : undefined;
	const args = form ? { ...form.typed, ...own } : own;
	const name = itemsParameterIn(request.options);
	if (name === '') {
		const taken = { own: Object.keys(own), files: files.map((file) => file.name) };
		return form ? { ...mappedFields(request, form, taken), ...args } : args;
	}
	if (files.length > 0) {
		throw new Fault(
			'invalid-settings',
			"Nothing was sent, because Files to Send takes one item's files, and the option Items Parameter sends many items at once. Remove one of the two.",
		);
	}
	const schema = await toolSchema(request, tool);
	const list = placeFor(
		{ schema, args },
		{ name, type: 'array', setting: 'the option Items Parameter' },
	);
	return readArguments(withValueAt(args, name, entriesFor(request, name, list)));
}

/** What the node holds for a parameter. Where the JSON is one expression, all of that. */
function enteredFor(values: NodeValues, name: string): string {
	const { toolForm, toolParameters } = values.entered;
	if (usesForm(values, TOOL_INPUT)) return asText(valueAt(toolForm, 'value', encodeText(name)));
	if (isObject(toolParameters)) return asText(toolParameters[name]);
	const json = asText(toolParameters);
	if (!isTemplate(json)) return json;
	// Digits can stand both inside a string and for a whole value.
	const root = parseTree(mapParts(json, (part) => '1'.repeat(part.length)).replace(/^=/, ' '));
	const member = root && findNodeAtLocation(root, [name]);
	return member ? json.slice(member.offset, member.offset + member.length) : '';
}

/** Inside a text, n8n writes a missing value as nothing, so the expressions are asked once more. */
function isBlankForLack(request: StepRequest, name: string, value: unknown): boolean {
	const isBlank = (one: unknown): boolean => typeof one === 'string' && one.trim() === '';
	const isMissing = (part: string): boolean =>
		(request.context.evaluateExpression(part, request.item) ?? null) === null;
	return [value].flat().some(isBlank) && partsOf(enteredFor(request, name)).some(isMissing);
}

/** Many servers check nothing, and would act on the rest of the arguments. */
export function refuseLackingField(
	request: StepRequest,
	schema: JsonObject,
	args: JsonObject,
): void {
	const { batch } = request;
	if (batch.lastNeeded?.schema !== schema) {
		// One that is left out on purpose is for the server to judge.
		const needed = parametersOf(schema).filter(
			({ required, name }) =>
				required && (mapsAutomatically(request) || readsData(enteredFor(request, name))),
		);
		batch.lastNeeded = { schema, needed };
	}
	const lacking = batch.lastNeeded.needed.find(({ name, cases }) => {
		if (args[name] === null) return !allows(cases, 'null');
		if (args[name] === undefined) return keywordOf(cases, 'default') === undefined;
		return isBlankForLack(request, name, args[name]);
	});
	if (!lacking) return;
	throw new Fault(
		'invalid-arguments',
		`Nothing was sent, because the tool needs "${shorten(lacking.name, 200)}", and this item has no value for it. Check the name of the field, where capitals count, or filter such items out before this node.`,
	);
}
