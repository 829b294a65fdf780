import type { INodePropertyOptions, ResourceMapperField } from 'n8n-workflow';
import type { Mask, ResolvedSchema } from '../../mcp';
import { type JsonObject, shorten } from '../../util';
import { encodeText, labelOf } from './inertText';
import { outlineOf } from './outline';
import {
	type Parameter,
	descriptionOf,
	entriesOf,
	keywordOf,
	kindsOf,
	parametersOf,
} from './parameters';

const DEFAULT_LENGTH = 40;
const ONE_LINE_LENGTH = 255;
/** Only picks the box that a text starts in. */
const ONE_LINE_NAME =
	/(?:^|[\s_.-])(?:id|name|title|subject|path|url|uri|key|email|date|city|cursor|token)$/i;
/** A form's plain box drops pasted line breaks. One that starts as an empty expression keeps them. */
export const SEVERAL_LINES = '=';

/** n8n saves the fields with the node. */
export type FormField = ResourceMapperField & {
	/** Tells a form that was left from another tool. */
	builtFor: string;
	/** What a text box is read as. n8n's number box rounds a long ID, and reads "1,5" as 15. */
	holds?: 'number' | 'list';
};

type Input = Pick<FormField, 'type' | 'options' | 'holds' | 'defaultValue'>;

const KIND_LABELS = new Map([
	['number', 'number'],
	['list', 'list, with commas'],
	['array', 'JSON list'],
	['object', 'JSON object'],
]);

function toOption(value: unknown): INodePropertyOptions[] {
	if (typeof value === 'string')
		return [{ name: labelOf(value || '""'), value: encodeText(value) }];
	const isPlain = typeof value === 'number' || typeof value === 'boolean';
	return isPlain ? [{ name: String(value), value }] : [];
}

/** Every value that the readings allow, where they allow only some. */
function choicesOf(readings: readonly ResolvedSchema[]): unknown[] | undefined {
	const choices = readings.map((reading) => {
		if (reading.values) return reading.values;
		const kinds = kindsOf([reading]);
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

function isOneLine({ name, readings }: Parameter): boolean {
	const format = keywordOf(readings, 'format');
	return (
		ONE_LINE_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ')) ||
		/^(?:date|date-time|time|duration|email|uri|url|uuid|hostname|ipv[46])$/.test(String(format)) ||
		Number(keywordOf(readings, 'maxLength')) <= ONE_LINE_LENGTH
	);
}

function holdsPlainEntries(readings: readonly ResolvedSchema[]): boolean {
	const kinds = kindsOf(entriesOf(readings));
	return kinds.length > 0 && !kinds.includes('array') && !kinds.includes('object');
}

/** A parameter of several types gets a text box, whose text is converted as any argument is. */
function inputOf(parameter: Parameter, mask: Mask): Input {
	const { readings } = parameter;
	const choices = choicesOf(readings);
	if (choices) return { type: 'options', options: choices.flatMap(toOption) };
	const kinds = kindsOf(readings);
	const kind = kinds.length === 1 ? kinds[0] : undefined;
	if (kind === 'number') return { type: 'string', holds: 'number' };
	if (kind === 'array' && holdsPlainEntries(readings))
		return { type: 'string', holds: 'list', defaultValue: SEVERAL_LINES };
	if (kind === 'array' || kind === 'object') {
		const outline = outlineOf(readings);
		return { type: kind, ...(outline && { defaultValue: mask(outline) }) };
	}
	const isLong = kinds.includes('string') && !isOneLine(parameter);
	return { ...(kind && { type: kind }), ...(isLong && { defaultValue: SEVERAL_LINES }) };
}

/** Masked, since a server may take a default from its environment, and the label is saved. */
function labelFor({ name, required, readings }: Parameter, input: Input, mask: Mask): string {
	const preset = keywordOf(readings, 'default');
	const note =
		preset === undefined
			? 'optional'
			: `default: ${shorten(mask(JSON.stringify(preset)), DEFAULT_LENGTH)}`;
	const kind = KIND_LABELS.get(input.holds ?? input.type ?? '');
	const title = kind ? `${name}: ${kind}` : name;
	return labelOf(required ? title : `${title} (${note})`, mask(descriptionOf(readings)));
}

/**
 * One field for each top-level parameter, the required ones first. None has a value to begin with,
 * and none has null for that, which the editor turns into an object when it copies a node.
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
export function forAgent(field: FormField, index: number): FormField {
	const isKey =
		/^[a-zA-Z][\w-]{0,62}$/.test(field.id) && !['tool', 'toolCallId'].includes(field.id);
	return {
		...field,
		displayName: isKey ? field.id : `p${index + 1} ${field.displayName.split(' – ')[0]}`,
		...(field.type === 'options' && { type: 'string' }),
	};
}
