// A tool's schema to the fields of n8n's form.
import type { INodePropertyOptions, ResourceMapperField } from 'n8n-workflow';
import type { Mask, ResolvedSchema } from '../../mcp';
import { type JsonObject, shorten } from '../../util';
import { encodeText, labelOf, withoutFromAi } from './inertText';
import {
	type Parameter,
	describeValues,
	descriptionOf,
	entriesOf,
	keywordOf,
	kindsOf,
	membersOf,
	parametersOf,
} from './parameters';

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

function toOption(value: unknown): INodePropertyOptions[] {
	if (typeof value === 'string')
		return [{ name: labelOf(value || '""'), value: encodeText(value) }];
	const isPlain = typeof value === 'number' || typeof value === 'boolean';
	return isPlain ? [{ name: String(value), value }] : [];
}

/** Every value that the cases allow, where they allow only some. */
function choicesOf(cases: readonly ResolvedSchema[]): unknown[] | undefined {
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

function holdsPlainEntries(cases: readonly ResolvedSchema[]): boolean {
	const kinds = kindsOf(entriesOf(cases));
	return kinds.length > 0 && !kinds.includes('array') && !kinds.includes('object');
}

function placeholderFor(cases: readonly ResolvedSchema[], isOptional: boolean): string {
	const words = shorten(
		withoutFromAi(describeValues(cases)).replace(/["{}‹›]/g, ''),
		PLACEHOLDER_LENGTH,
	);
	return `‹${words}${isOptional ? ', optional' : ''}›`;
}

/** The JSON that a box starts with, to show its shape. Undefined where the schema gives none. */
function outlineOf(cases: readonly ResolvedSchema[]): string | undefined {
	let room = MAX_MEMBERS;
	const draw = (cases: readonly ResolvedSchema[], depth: number, isOptional: boolean): unknown => {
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
	if (kind === 'array' && holdsPlainEntries(cases))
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
