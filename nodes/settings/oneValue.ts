// A field that mixes typed text and expressions is split only after n8n has filled them in. These
// give the field's text such that what an expression gave stays within its own entry.
import { type Node, parseTree } from 'jsonc-parser';
import { Fault, parseJson } from '../util';
import { splitArguments } from './argumentList';
import { parseEnvironment } from './environment';
import { parseHeaders } from './headers';
import { spellsPlaceholder } from './leftovers';
import {
	PLAIN,
	type Template,
	asJson,
	inJsonString,
	isName,
	joined,
	nameOf,
	onlyPlain,
	placesInJson,
	refusal,
	withStandIns,
} from './template';
import { splitWords } from './words';

export type { Template };

const NAME_ADVICE = 'Type each name yourself, and use an expression only for its value.';

function namedValues(
	parse: (text: string, field: string) => Record<string, string>,
): (template: Template) => string {
	return (template) => {
		const places = placesInJson(template);
		if (places?.some(isName)) throw refusal(template, NAME_ADVICE);
		if (places) return asJson(template, places);
		// An expression where an entry should start stands for whole entries, or for a name.
		if (
			template.typed
				.slice(0, -1)
				.some((text, at) => (at === 0 ? /(?:^|\n)\s*$/ : /\n\s*$/).test(text))
		)
			throw refusal(template, `${NAME_ADVICE} Or make the whole field one expression.`);
		const { text, fill } = withStandIns(template);
		const entries = Object.entries(parse(text, template.field));
		if (entries.some(([name]) => fill(name) !== name)) throw refusal(template, NAME_ADVICE);
		return JSON.stringify(Object.fromEntries(entries.map(([name, value]) => [name, fill(value)])));
	};
}

/** One of the credential's secrets would take its place. */
function refusePlaceholders(template: Template): void {
	if (spellsPlaceholder(template.typed, template.values, template.field))
		throw refusal(template, 'A value may not hold a placeholder such as ${NAME} or <YOUR_KEY>.');
}

/** An empty value is no argument, as a flag may be optional, unless an option would take the next. */
function argumentList(template: Template): string {
	refusePlaceholders(template);
	const places = placesInJson(template);
	if (places) return asJson(template, places);
	const { text, fill } = withStandIns(template);
	const words = splitArguments(text, template.field);
	const isKept = (word: string, at: number): boolean =>
		fill(word) !== '' ||
		word === '' ||
		new RegExp(`["']${word}["']`).test(text) ||
		(at < words.length - 1 && /^-[^=]*$/.test(words[at - 1] ?? ''));
	return JSON.stringify(words.filter(isKept).map(fill));
}

function commandLine(template: Template): string {
	refusePlaceholders(template);
	const places = placesInJson(template);
	if (places) return asJson(template, places);
	if (template.values.every((value) => PLAIN.test(value) && value !== ''))
		return joined(template, template.values);
	const { text, fill } = withStandIns(template);
	return JSON.stringify(splitWords(text, template.field).map(fill));
}

/** Outside these, a text of a server's entry may be split into words. */
const KEPT_WHOLE = /^(?:env|environment|headers|http_headers)$/;

function configuration(template: Template): string {
	const advice = 'Put it in Variables, and write ${NAME} in its place.';
	refusePlaceholders(template);
	const places = placesInJson(template);
	if (!places) {
		const isSafe = template.values.every((value) => PLAIN.test(value.replace(/[/:=%~]/g, '')));
		if (isSafe) return joined(template, template.values);
		throw refusal(template, advice);
	}
	const isSafe = (value: string, at: number): boolean => {
		const place = places[at];
		if (isName(place)) return false;
		const text = String(parseJson(place.type === 'string' ? `"${inJsonString(value)}"` : value));
		const isWhole = place.parent?.type === 'array' || KEPT_WHOLE.test(nameOf(place.parent?.parent));
		const isSplit =
			!isWhole && /^(?:command|args)$/.test(nameOf(place)) && /^$|[\s"'\\]/.test(text);
		// A placeholder in a value would be filled with one of the credential's secrets.
		return !isSplit && !/\$\{|\{env:|(?<![\w$])\$[A-Z_]{2}|\$$/.test(text);
	};
	if (!template.values.every(isSafe)) throw refusal(template, advice);
	const values = template.values.map((value, at) =>
		/ur[li]$/i.test(nameOf(places[at])) && isInQuery(template, at)
			? asQueryValue(String(parseJson(`"${inJsonString(value)}"`)))
			: value,
	);
	return asJson({ ...template, values }, places);
}

function repeatsAName(node: Node | undefined): boolean {
	const children = node?.children ?? [];
	const names = node?.type === 'object' ? children.map((one) => one.children?.[0].value) : [];
	return new Set(names).size < names.length || children.some(repeatsAName);
}

function jsonObject(template: Template): string {
	const places = placesInJson(template);
	if (!places)
		return onlyPlain(
			template,
			'Build the whole object in one expression: {{ { "name": value } }}.',
		);
	const text = asJson(template, places, { fillsLists: true });
	if (places.some(isName) && repeatsAName(parseTree(text))) throw refusal(template, NAME_ADVICE);
	return text;
}

/** After "name=" in the query, a value must not start the next name. Elsewhere it is part of the address. */
function isInQuery({ typed }: Template, at: number): boolean {
	return /\?(?:[^"]*&)?[^&="]*=[^&"]*$/.test(typed.slice(0, at + 1).join(''));
}

function asQueryValue(value: string): string {
	return value.replace(/[&#\\]/g, encodeURIComponent);
}

function url(template: Template): string {
	refusePlaceholders(template);
	const values = template.values.map((value, at) =>
		isInQuery(template, at) ? asQueryValue(value) : value,
	);
	return joined(template, values);
}

/** An empty value may stand for a whole entry, but must not widen `read_{{ x }}*` or blank the list. */
function toolNames(template: Template): string {
	const { typed, values } = template;
	const text = onlyPlain(template, 'To give several names, make the whole field one expression.');
	const isInName = (at: number): boolean =>
		/[^\s,]/.test(typed[at].slice(-1) + typed[at + 1].slice(0, 1));
	if (text.trim() !== '' && !values.some((value, at) => value === '' && isInName(at))) return text;
	throw new Fault(
		'invalid-settings',
		`Nothing was run, because an expression in ${template.field} came out empty. Check the name of the field that it reads.`,
	);
}

export const ONE_VALUE = {
	variables: namedValues(parseEnvironment),
	headers: namedValues(parseHeaders),
	arguments: argumentList,
	command: commandLine,
	configuration,
	json: jsonObject,
	url,
	names: toolNames,
	choices(template: Template): string {
		if (!template.values.some((value) => /[,"[\]\r\n]/.test(value)))
			return joined(template, template.values);
		throw refusal(template, 'To give several values, make the whole field one expression.');
	},
	pattern: (template: Template): string =>
		joined(
			template,
			template.values.map((value) =>
				value.replace(/[^\w\x80-\uffff]/g, (mark) => `\\x{${mark.charCodeAt(0).toString(16)}}`),
			),
		),
	/** A fixed value may be typed as a JSON list or object, which is decoded where the tool takes one. */
	value(template: Template): string {
		const places = /^\s*\[.*"|^\s*\{/s.test(template.typed.join(''))
			? placesInJson(template)
			: undefined;
		return places ? asJson(template, places) : joined(template, template.values);
	},
};
