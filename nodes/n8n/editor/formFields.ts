// A tool's schema to its top-level parameters, and those to the fields of n8n's form.
import type { INodePropertyOptions, ResourceMapperField } from 'n8n-workflow';
import {
	type Cases,
	JSON_TYPES,
	type Mask,
	type ResolvedSchema,
	allows,
	describeType,
	itemCases,
	propertyCases,
	readSchema,
} from '../../mcp';
import { type JsonObject, shorten, textOrNothing } from '../../util';
import { encodeText, labelOf, withoutFromAi } from './inertText';

const DEFAULT_LENGTH = 40;
const ONE_LINE_LENGTH = 255;
const MAX_MEMBERS = 30;
const MAX_DEPTH = 4;
const PLACEHOLDER_LENGTH = 60;
/** A parameter with such a name starts in a one-line box. A wrong guess changes no value. */
const ONE_LINE_NAME =
	/(?:^|[\s_.-])(?:id|name|title|subject|path|url|uri|key|email|date|city|cursor|token)$/i;
/** A form's plain box drops pasted line breaks. One that starts as an empty expression keeps them. */
export const SEVERAL_LINES = '=';

/** n8n saves the fields with the node. */
export type FormField = ResourceMapperField & {
	/** The tool or prompt that the form was made for, as the editor may keep it after a switch. */
	builtFor: string;
	/** What a text box is read as. n8n's number box rounds a long ID, and reads "1,5" as 15. */
	holds?: 'number' | 'list';
};

type Input = Pick<FormField, 'type' | 'options' | 'holds' | 'defaultValue'>;

const KIND_LABELS: Record<string, string> = {
	number: 'number',
	list: 'list, with commas',
	array: 'JSON list',
	object: 'JSON object',
};

export interface Parameter {
	name: string;
	required: boolean;
	/** One for each branch, where the schema is a union. */
	cases: Cases;
}

type Kind = 'string' | 'number' | 'boolean' | 'array' | 'object';

export function objectCases(cases: Cases): ResolvedSchema[] {
	return cases.filter((branch) => branch.admits('object'));
}

/** The required ones first. Of a union, one is required only if each branch requires it. */
export function membersOf(cases: Cases): Parameter[] {
	const branches = objectCases(cases);
	const names = new Set(branches.flatMap(({ properties }) => [...properties.keys()]));
	const members = [...names].map((name) => {
		const declaring = branches.filter(({ properties }) => properties.has(name));
		return {
			name,
			required: branches.every((branch) => branch.required.has(name)),
			cases: propertyCases(declaring, name),
		};
	});
	return members.sort((a, b) => Number(b.required) - Number(a.required));
}

export function parametersOf(schema: JsonObject): Parameter[] {
	return membersOf(readSchema(schema).cases);
}

function kindsOf(cases: Cases): Kind[] {
	const types = JSON_TYPES.filter((type) => allows(cases, type));
	const kinds = types.map((type) => (type === 'integer' ? 'number' : type));
	return [...new Set(kinds)].filter((kind) => kind !== 'null');
}

export function entriesOf(cases: Cases): Cases {
	return itemCases(cases.filter((branch) => branch.admits('array')))(Infinity);
}

export function keywordOf(cases: Cases, name: string): unknown {
	const parts = cases.flatMap((branch) => branch.parts);
	return parts.find((part) => (part[name] ?? '') !== '')?.[name];
}

export function descriptionOf(cases: Cases): string {
	return textOrNothing(keywordOf(cases, 'description')) ?? '';
}

export function describeValues(cases: Cases): string {
	return kindsOf(cases).length > 3 ? 'any value' : describeType(cases);
}

function toOption(value: unknown): INodePropertyOptions[] {
	if (typeof value === 'string')
		return [{ name: labelOf(value || '""'), value: encodeText(value) }];
	const isPlain = typeof value === 'number' || typeof value === 'boolean';
	return isPlain ? [{ name: String(value), value }] : [];
}

/** Every value that the cases allow, where they allow only some. */
function choicesOf(cases: Cases): unknown[] | undefined {
	const choices = cases.map((branch) => {
		if (branch.values) return branch.values;
		const kinds = kindsOf([branch]);
		if (kinds.length === 0) return [];
		// A list and not a switch, since a switch cannot be left unset.
		return kinds.join() === 'boolean' ? [true, false] : undefined;
	});
	if (choices.includes(undefined)) return undefined;
	const values = [...new Set(choices.flat())].filter((value) => value !== null);
	return values.length > 0 && values.every((value) => typeof value !== 'object')
		? values
		: undefined;
}

function isOneLine({ name, cases }: Parameter): boolean {
	const format = keywordOf(cases, 'format');
	return (
		ONE_LINE_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')) ||
		/^(?:date|date-time|time|duration|email|uri|url|uuid|hostname|ipv[46])$/.test(String(format)) ||
		Number(keywordOf(cases, 'maxLength')) <= ONE_LINE_LENGTH
	);
}

function placeholderFor(cases: Cases, isOptional: boolean): string {
	const words = withoutFromAi(describeValues(cases)).replace(/["{}‹›]/g, '');
	return `‹${shorten(words, PLACEHOLDER_LENGTH)}${isOptional ? ', optional' : ''}›`;
}

/** The JSON that a box starts with, to show its shape. Undefined where the schema gives none. */
function outlineOf(cases: Cases): string | undefined {
	let room = MAX_MEMBERS;
	const draw = (cases: Cases, depth: number, isOptional: boolean): unknown => {
		const kind = depth < MAX_DEPTH ? kindsOf(cases).join() : '';
		if (kind === 'array') return [draw(entriesOf(cases), depth + 1, isOptional)];
		const members = (kind === 'object' ? membersOf(cases) : [])
			.filter(({ name }) => encodeText(name) === name)
			.slice(0, room);
		room -= members.length;
		if (members.length === 0) return placeholderFor(cases, isOptional);
		return Object.fromEntries(
			members.map((member) => [member.name, draw(member.cases, depth + 1, !member.required)]),
		);
	};
	const outline = draw(cases, 0, false);
	return typeof outline === 'string' ? undefined : JSON.stringify(outline, null, 2);
}

/** A parameter of several types gets a text box, whose text is converted as any argument is. */
function inputOf(parameter: Parameter, mask: Mask): Input {
	const { cases } = parameter;
	const choices = choicesOf(cases);
	if (choices) return { type: 'options', options: choices.flatMap(toOption) };
	const kinds = kindsOf(cases);
	const kind = kinds.length === 1 ? kinds[0] : undefined;
	if (kind === 'number') return { type: 'string', holds: 'number' };
	const entries = kind === 'array' ? kindsOf(entriesOf(cases)) : [];
	if (entries.length > 0 && !entries.includes('array') && !entries.includes('object'))
		return { type: 'string', holds: 'list', defaultValue: SEVERAL_LINES };
	if (kind === 'array' || kind === 'object') {
		const outline = outlineOf(cases);
		return { type: kind, ...(outline && { defaultValue: mask(outline) }) };
	}
	const isLong = kinds.includes('string') && !isOneLine(parameter);
	return { ...(kind && { type: kind }), ...(isLong && { defaultValue: SEVERAL_LINES }) };
}

/** Masked, since a server may take a default from its environment, and the label is saved. */
function labelFor({ name, required, cases }: Parameter, input: Input, mask: Mask): string {
	const preset = keywordOf(cases, 'default');
	const note =
		preset === undefined
			? 'optional'
			: `default: ${shorten(mask(JSON.stringify(preset)), DEFAULT_LENGTH)}`;
	const kind = KIND_LABELS[input.holds ?? input.type ?? ''];
	const title = kind ? `${name}: ${kind}` : name;
	return labelOf(required ? title : `${title} (${note})`, mask(descriptionOf(cases)));
}

/**
 * One field for each top-level parameter, the required ones first. An empty field has no
 * `defaultValue` rather than null, which the editor turns into an object when it copies a node.
 */
export function formFields(
	builtFor: string,
	schema: JsonObject,
	mask: Mask = (text) => text,
): FormField[] {
	return parametersOf(schema).map((parameter) => {
		const input = inputOf(parameter, mask);
		return {
			id: encodeText(parameter.name),
			displayName: labelFor(parameter, input, mask),
			required: parameter.required,
			...input,
			// A JSON box is large, so an optional one waits under "Add".
			removed: (input.type === 'array' || input.type === 'object') && !parameter.required,
			defaultMatch: false,
			display: true,
			builtFor: encodeText(builtFor),
		};
	});
}

/**
 * The field in an agent's tool. n8n's button "Let the model define this parameter" makes the
 * model's key from the label, and a list of choices has no such button.
 */
export function asAgentField(field: FormField, index: number): FormField {
	const isKey =
		/^[a-zA-Z][\w-]{0,62}$/.test(field.id) && !['tool', 'toolCallId'].includes(field.id);
	return {
		...field,
		displayName: isKey ? field.id : `p${index + 1} ${field.displayName.split(' – ')[0]}`,
		...(field.type === 'options' && { type: 'string' }),
	};
}
