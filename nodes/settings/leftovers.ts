import type { ServerAddress } from './address';
import { asVariableName } from './placeholders';
import { cleanField, invalid } from './text';

/**
 * What a README writes where the reader's own value belongs. It has no digits, so a message can
 * quote it without giving away a key that was typed between the brackets.
 */
const SHAPE =
	/<[a-z][a-z_ -]{1,60}>|\{\{ ?[a-z][a-z_ -]{1,60}\}\}|[[{]your[a-z_ -]{1,60}[\]}]|your[_ -][a-z_ -]{0,50}(?:key|token|secret|password|here)/;
const LEFTOVER = new RegExp(
	`^\\*{3}$|(?<=^|[=:/]|Bearer |Basic )(?:${SHAPE.source})(?=$|[/&@:?])`,
	'gi',
);
const FILLED_IN = new RegExp(`\\$\\{[\\w:.-]+\\}|\\*{3}|${SHAPE.source}`, 'gi');
/** Tells <YOUR_API_KEY> from markup or a template that a server is meant to get: <br>, {{file_name}}. */
const ASKS_FOR_VALUE = [/\*|your|key|token|secret|passw|^<.*(?:path|_)/i, /[A-Z]_[A-Z]/];
/** A reference to a variable, where there are none to fill it from. */
const REFERENCE = /\$\{[A-Za-z_:-]{1,60}\}/;

type Replace = (leftover: string) => string;

const asksForValue = (typed: string): boolean => ASKS_FOR_VALUE.some((sign) => sign.test(typed));

function replaceLeftovers(text: string, replace: Replace): string {
	return text.replace(LEFTOVER, (typed) => (asksForValue(typed) ? replace(typed) : typed));
}

/** Whether `values`, put between the `typed` pieces, spell any part of what a secret replaces. */
export function spellsPlaceholder(typed: string[], values: string[], field: string): boolean {
	let text = '';
	const spans = values.map((value, at) => {
		const start = (text += typed[at]).length;
		// As the readers of JSON and of fields will see it.
		text += cleanField(value, field).replace(/\\u([\da-f]{4})/gi, (_, code: string) =>
			String.fromCharCode(parseInt(code, 16)),
		);
		return { start, end: text.length };
	});
	return [...(text + typed[values.length]).matchAll(FILLED_IN)].some(
		({ 0: found, index }) =>
			(found.startsWith('$') || asksForValue(found)) &&
			spans.some(({ start, end }) => start < index + found.length && index < end),
	);
}

export function refuseLeftover(value: string, where: string): void {
	const refuse = (typed: string): never => {
		throw invalid(
			`${where} still holds the placeholder ${typed}. Enter your own value in its place.`,
		);
	};
	replaceLeftovers(value, refuse);
	const [reference] = REFERENCE.exec(value) ?? [];
	if (reference && /^(?:Bearer |Basic )?$/.test(value.replace(reference, ''))) refuse(reference);
}

/**
 * Fills each leftover from the variable that is named like it, or like the entry it stands in. So a
 * README's text can stay as it is, while the key is in a hidden field.
 */
export function fillLeftovers(
	address: ServerAddress,
	variables: Record<string, string>,
	labels: { field: string; variables: string },
): ServerAddress {
	const known = new Map(Object.entries(variables).map(([name, v]) => [asVariableName(name), v]));
	const fill = (text: string, entry?: string): string =>
		replaceLeftovers(text, (typed) => {
			const whole = asVariableName(typed.replace(/[<>{}[\]*]/g, '').trim()) || 'API_KEY';
			const short = whole.replace(/^YOUR_|_HERE$/g, '');
			const names = [entry ?? short, short, whole];
			const value = names.map((name) => known.get(asVariableName(name))).find(Boolean);
			if (value !== undefined) return value;
			throw invalid(
				`${labels.field} still holds the placeholder ${typed}. Under ${labels.variables}, add one named ${names[0]} with your own value: it is filled in, and stays hidden.`,
			);
		});
	const fillAll = (values: Record<string, string>, byName: boolean): Record<string, string> =>
		Object.fromEntries(
			Object.entries(values).map(([name, value]) => [name, fill(value, byName ? name : undefined)]),
		);
	return address.kind === 'command'
		? { ...address, args: address.args.map((word) => fill(word)), env: fillAll(address.env, true) }
		: { ...address, url: fill(address.url), headers: fillAll(address.headers, false) };
}
