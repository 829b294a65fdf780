// A field that mixes typed text and expressions is split only after n8n has filled them in. These
// give the field's text such that what an expression gave stays within its own entry:
//   X-User: {{ name }}    --dir {{ folder }}    {"id": "{{ id }}"}    https://example.com/?q={{ q }}
import { randomBytes } from 'node:crypto';
import { type Node, type ParseError, findNodeAtOffset, parseTree } from 'jsonc-parser';
import { Fault, parseJson } from '../util';
import { splitArguments } from './commandLine';
import { parseHeaders } from './headers';
import { spellsPlaceholder } from './placeholders';
import { splitWords } from './quotes';
import { inJsonString, invalid } from './text';
import { parseHeaderList, parseVariableList } from './textLists';

/** A field's typed text and the values of its expressions, still apart. */
export interface Template {
	/** The field's label. */
	field: string;
	/** The typed text around the values: one more than there are values. */
	typed: string[];
	values: string[];
}

/** No character that separates, quotes, escapes or starts a comment or a placeholder in any field. */
const PLAIN = /^[\p{L}\p{N}_.@+-]*$/u;
const PLAIN_OR_URL = /^[\p{L}\p{N}_.@+/:=%~-]*$/u;
const NUMBER_PART = /^[\d.]*$/;

function joined(template: Template, values = template.values): string {
	return template.typed.map((text, at) => text + (values[at] ?? '')).join('');
}

function refusal({ field }: Template, advice: string): Fault {
	return new Fault(
		'not-allowed',
		`${field}: an expression gave a value that could add or replace an entry, so nothing was run. ${advice}`,
	);
}

/** The field's text with a unique word for each value, and `fill` to put the values back. */
function withStandIns(template: Template): { text: string; fill(text: string): string } {
	// Lower case and with a dash: it reads as no variable's name, no header's and no placeholder.
	const word = `v${randomBytes(6).toString('hex')}`;
	const standIn = new RegExp(`${word}-(\\d+)x`, 'g');
	const words = template.values.map((_, at) => `${word}-${at}x`);
	return {
		text: joined(template, words),
		fill: (text) => text.replace(standIn, (_, at: string) => template.values[Number(at)]),
	};
}

/** The JSON node that holds each value, or undefined where the field is no JSON. */
function jsonNodesOf(template: Template): Node[] | undefined {
	if (!/^\s*[{[]/.test(template.typed[0])) return undefined;
	const errors: ParseError[] = [];
	// A digit can stand both inside a string and for a whole value.
	const text = template.typed.join('1');
	const root = parseTree(text, errors, { allowTrailingComma: true });
	if (!root || errors.length > 0) return undefined;
	let offset = -1;
	return template.values.map((_, at) => {
		offset += template.typed[at].length + 1;
		return findNodeAtOffset(root, offset) ?? root;
	});
}

function isName(node: Node): boolean {
	return node.parent?.type === 'property' && node.parent.children?.[0] === node;
}

function nameOf(node: Node | undefined): string {
	return node?.parent?.type === 'property' ? String(node.parent.children?.[0].value) : '';
}

function asJson(template: Template, nodes: Node[], { fillsLists = false } = {}): string {
	const values = template.values.map((value, at) => {
		const { type, length, parent } = nodes[at];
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

function onlyPlain(template: Template, advice: string, plain = PLAIN): string {
	if (template.values.every((value) => plain.test(value))) return joined(template);
	throw refusal(template, advice);
}

const NAME_ADVICE = 'Type each name yourself, and use an expression only for its value.';

function namedValues(template: Template, parse: typeof parseHeaderList): string {
	const nodes = jsonNodesOf(template);
	if (nodes?.some(isName)) throw refusal(template, NAME_ADVICE);
	if (nodes) return asJson(template, nodes);
	// An expression where an entry should start stands for whole entries, or for a name.
	const startsEntry = (text: string, at: number): boolean =>
		(at === 0 ? /(?:^|\n)\s*$/ : /\n\s*$/).test(text);
	if (template.typed.slice(0, -1).some(startsEntry))
		throw refusal(template, `${NAME_ADVICE} Or make the whole field one expression.`);
	const { text, fill } = withStandIns(template);
	const entries = Object.entries(parse(text, template.field));
	if (entries.some(([name]) => fill(name) !== name)) throw refusal(template, NAME_ADVICE);
	return JSON.stringify(Object.fromEntries(entries.map(([name, value]) => [name, fill(value)])));
}

/** A placeholder in a value would be filled with one of the credential's secrets. */
function refusePlaceholders(template: Template): void {
	if (spellsPlaceholder(template.typed, template.values, template.field))
		throw refusal(template, 'A value may not hold a placeholder such as ${NAME} or <YOUR_KEY>.');
}

/** An empty value is no argument, as a flag may be optional, unless an option would take the next. */
function argumentList(template: Template): string {
	refusePlaceholders(template);
	const nodes = jsonNodesOf(template);
	if (nodes) return asJson(template, nodes);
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
	const nodes = jsonNodesOf(template);
	if (nodes) return asJson(template, nodes);
	if (template.values.every((value) => PLAIN.test(value) && value !== '')) return joined(template);
	const { text, fill } = withStandIns(template);
	return JSON.stringify(splitWords(text, template.field).map(fill));
}

/** Outside these, a text of a server's entry may be split into words. */
const KEPT_WHOLE = /^(?:env|environment|headers|http_headers)$/;

function configuration(template: Template): string {
	const advice = 'Put it in Variables, and write ${NAME} in its place.';
	refusePlaceholders(template);
	const nodes = jsonNodesOf(template);
	if (!nodes) return onlyPlain(template, advice, PLAIN_OR_URL);
	const isSafe = (value: string, at: number): boolean => {
		const node = nodes[at];
		if (isName(node)) return false;
		const text = String(parseJson(node.type === 'string' ? `"${inJsonString(value)}"` : value));
		const isWhole = node.parent?.type === 'array' || KEPT_WHOLE.test(nameOf(node.parent?.parent));
		const isSplit = !isWhole && /^(?:command|args)$/.test(nameOf(node)) && /^$|[\s"'\\]/.test(text);
		// A placeholder in a value would be filled with one of the credential's secrets.
		return !isSplit && !/\$\{|\{env:|(?<![\w$])\$[A-Z_]{2}|\$$/.test(text);
	};
	if (!template.values.every(isSafe)) throw refusal(template, advice);
	const values = template.values.map((value, at) =>
		/ur[li]$/i.test(nameOf(nodes[at])) && isInQuery(template, at)
			? asQueryValue(String(parseJson(`"${inJsonString(value)}"`)))
			: value,
	);
	return asJson({ ...template, values }, nodes);
}

function repeatsAName(node: Node | undefined): boolean {
	const children = node?.children ?? [];
	const names = node?.type === 'object' ? children.map((one) => one.children?.[0].value) : [];
	return new Set(names).size < names.length || children.some(repeatsAName);
}

function jsonObject(template: Template): string {
	const nodes = jsonNodesOf(template);
	const advice = 'Build the whole object in one expression: {{ { "name": value } }}.';
	if (!nodes) return onlyPlain(template, advice);
	const text = asJson(template, nodes, { fillsLists: true });
	if (nodes.some(isName) && repeatsAName(parseTree(text))) throw refusal(template, NAME_ADVICE);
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
	throw invalid(
		`Nothing was run, because an expression in ${template.field} came out empty. Check the name of the field that it reads.`,
	);
}

export const ONE_VALUE = {
	variables: (template: Template) => namedValues(template, parseVariableList),
	headerList: (template: Template) => namedValues(template, parseHeaderList),
	headers: (template: Template) => namedValues(template, parseHeaders),
	arguments: argumentList,
	command: commandLine,
	configuration,
	json: jsonObject,
	url,
	names: toolNames,
	choices(template: Template): string {
		if (!template.values.some((value) => /[,"[\]\r\n]/.test(value))) return joined(template);
		throw refusal(template, 'To give several values, make the whole field one expression.');
	},
	pattern(template: Template): string {
		const escape = (mark: string): string => `\\x{${mark.charCodeAt(0).toString(16)}}`;
		const values = template.values.map((value) => value.replace(/[^\w\x80-\uffff]/g, escape));
		return joined(template, values);
	},
	/** A fixed value may be typed as a JSON list or object, which is decoded where the tool takes one. */
	value(template: Template): string {
		const nodes = /^\s*\[.*"|^\s*\{/s.test(template.typed.join(''))
			? jsonNodesOf(template)
			: undefined;
		return nodes ? asJson(template, nodes) : joined(template);
	},
};
