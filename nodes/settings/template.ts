// A field's typed text and the values of its expressions, still apart.
import { randomBytes } from 'node:crypto';
import { type Node, type ParseError, findNodeAtOffset, parseTree } from 'jsonc-parser';
import { Fault, parseJson } from '../util';

export interface Template {
	/** The field's label. */
	field: string;
	/** The typed text around the values: one more than there are values. */
	typed: string[];
	values: string[];
}

/** No character that separates, quotes, escapes or starts a comment or a placeholder in any field. */
export const PLAIN = /^[\p{L}\p{N}_.@+-]*$/u;
const NUMBER_PART = /^[\d.]*$/;

export function joined({ typed }: Template, values: string[]): string {
	return typed.map((text, at) => text + (values[at] ?? '')).join('');
}

export function refusal({ field }: Template, advice: string): Fault {
	return new Fault(
		'not-allowed',
		`${field}: an expression gave a value that could add or replace an entry, so nothing was run. ${advice}`,
	);
}

/** The field with a word in place of each value, and the way back. */
export function withStandIns(template: Template): { text: string; fill(text: string): string } {
	// Lower case and with a dash: it reads as no variable's name, no header's and no placeholder.
	const word = `v${randomBytes(6).toString('hex')}`;
	const standIn = new RegExp(`${word}-(\\d+)x`, 'g');
	return {
		text: joined(
			template,
			template.values.map((_, at) => `${word}-${at}x`),
		),
		fill: (text) => text.replace(standIn, (_, at: string) => template.values[Number(at)]),
	};
}

/** Each value's place in the field read as JSON, or undefined where it is no JSON. */
export function placesInJson(template: Template): Node[] | undefined {
	if (!/^\s*[{[]/.test(template.typed[0])) return undefined;
	const errors: ParseError[] = [];
	// A digit can stand both inside a string and for a whole value.
	const text = joined(
		template,
		template.values.map(() => '1'),
	);
	const root = parseTree(text, errors, { allowTrailingComma: true });
	if (!root || errors.length > 0) return undefined;
	let offset = -1;
	return template.values.map((_, at) => {
		offset += template.typed[at].length + 1;
		return findNodeAtOffset(root, offset) ?? root;
	});
}

export function isName(place: Node): boolean {
	return place.parent?.type === 'property' && place.parent.children?.[0] === place;
}

export function nameOf(place: Node | undefined): string {
	return place?.parent?.type === 'property' ? String(place.parent.children?.[0].value) : '';
}

/** A value that its expression has escaped already stays as it is. */
export function inJsonString(value: string): string {
	return typeof parseJson(`"${value}"`) === 'string' ? value : JSON.stringify(value).slice(1, -1);
}

export function asJson(template: Template, places: Node[], { fillsLists = false } = {}): string {
	const values = template.values.map((value, at) => {
		const { type, length, parent } = places[at];
		if (type === 'string') return inJsonString(value);
		const isAlone = type === 'number' && length === 1;
		const isWholeList = fillsLists && parent?.type === 'array' && parent.children?.length === 1;
		const text = isWholeList ? `[${value}]` : value;
		const isOne = isAlone
			? parseJson(text) !== undefined || PLAIN.test(value)
			: NUMBER_PART.test(value);
		if (isOne) return value;
		throw refusal(
			template,
			'Where the value is text, put the expression in double quotes; else wrap it in JSON.stringify().',
		);
	});
	return joined(template, values);
}

export function onlyPlain(template: Template, advice: string): string {
	if (template.values.every((value) => PLAIN.test(value))) return joined(template, template.values);
	throw refusal(template, advice);
}
