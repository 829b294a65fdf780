import { closersOf, invalid, lineAt } from './text';
import { printParseErrorCode, visit } from 'jsonc-parser';

export const MAX_NESTING = 64;

/** JSON that keeps line numbers, repeated keys, and numbers as they were written. */
export type JsonNode = ObjectNode | ArrayNode | LeafNode;

export interface ObjectNode {
	type: 'object';
	line: number;
	entries: Array<[string, JsonNode]>;
}

interface ArrayNode {
	type: 'array';
	line: number;
	items: JsonNode[];
}

interface LeafNode {
	type: 'string' | 'literal' | 'null';
	line: number;
	text: string;
}

const RAW_PATH = /^(?:--?[\w-]+=)?(?:[A-Za-z]:|\.{1,2}(?=\\(?!u[\da-f]{4})\w\w))\\[^\\/"]/;

const ADVICE = new Map([
	['CommaExpected', 'a comma is missing before this point, or a quote is out of place'],
	['ColonExpected', 'a colon is missing after a name'],
	['CloseBraceExpected', 'a closing } is missing'],
	['CloseBracketExpected', 'a closing ] is missing'],
	['ValueExpected', 'a value is missing'],
	['PropertyNameExpected', 'a name in double quotes is missing'],
	['EndOfFileExpected', 'more text follows the last closing bracket'],
	['UnexpectedEndOfComment', 'a comment is not closed'],
	['InvalidEscapeCharacter', 'a backslash must be written twice (\\\\)'],
	['InvalidUnicode', 'a backslash must be written twice (\\\\)'],
	['InvalidCharacter', 'a value holds a tab or another control character'],
]);

/** Whether the text starts as the inside of an object does, with `"name":`. */
export function startsWithKey(text: string): boolean {
	return /^\s*(?:"(?:[^"\\\n]|\\.){0,500}"|'[^'\n]*'|[“”„‘][^"“”‘’\n]*["“”‘’])\s*:/.test(text);
}

/** Reads JSON with comments, trailing commas, any kind of quotes, or no outer braces. */
export function parseLooseJson(text: string, field: string): JsonNode {
	const source = straighten(text, field);
	const top: ArrayNode = { type: 'array', line: 1, items: [] };
	const open: Array<ObjectNode | ArrayNode> = [top];
	let key = '';
	const add = (node: JsonNode): void => {
		const parent = open[open.length - 1];
		if (parent.type === 'array') parent.items.push(node);
		else parent.entries.push([key, node]);
	};
	const begin = (node: ObjectNode | ArrayNode): void => {
		if (open.length > MAX_NESTING) {
			throw invalid(
				`${field}, line ${node.line}: brackets are nested deeper than the limit of ${MAX_NESTING} levels. Paste only the server's settings.`,
			);
		}
		add(node);
		open.push(node);
	};
	visit(
		source,
		{
			onObjectBegin: (_at, _length, line) => begin({ type: 'object', line: line + 1, entries: [] }),
			onArrayBegin: (_at, _length, line) => begin({ type: 'array', line: line + 1, items: [] }),
			onObjectEnd: () => void open.pop(),
			onArrayEnd: () => void open.pop(),
			onObjectProperty: (name) => void (key = name),
			onLiteralValue: (value: unknown, at, length, line) => {
				if (typeof value === 'string') return add({ type: 'string', line: line + 1, text: value });
				const type = value === null ? 'null' : 'literal';
				return add({ type, line: line + 1, text: source.slice(at, at + length) });
			},
			onError: (code, _at, _length, line) => {
				const advice = ADVICE.get(printParseErrorCode(code)) ?? 'text must stand in double quotes';
				throw invalid(`${field}, line ${line + 1}: the JSON cannot be read, because ${advice}.`);
			},
		},
		{ allowTrailingComma: true },
	);
	return top.items[0];
}

/** Settings that were read from another notation, all said to stand on one line. */
export function toJsonNode(value: unknown, line: number): JsonNode {
	if (value === undefined || value === null) return { type: 'null', line, text: 'null' };
	if (typeof value === 'string') return { type: 'string', line, text: value };
	if (typeof value !== 'object') return { type: 'literal', line, text: String(value) };
	if (Array.isArray(value)) {
		return { type: 'array', line, items: value.map((item) => toJsonNode(item, line)) };
	}
	const entries = Object.entries(value).map(([key, child]): [string, JsonNode] => [
		key,
		toJsonNode(child, line),
	]);
	return { type: 'object', line, entries };
}

export function childOf(node: JsonNode | undefined, key: string): JsonNode | undefined {
	if (node?.type !== 'object') return undefined;
	const child = node.entries.findLast(([name]) => name === key)?.[1];
	return child?.type === 'null' ? undefined : child;
}

/** A string's own text, and JSON text for anything else. */
export function textOf(node: JsonNode): string {
	return node.type === 'string' ? node.text : print(node);
}

function print(node: JsonNode): string {
	if (node.type === 'array') return `[${node.items.map(print).join(',')}]`;
	if (node.type === 'object') {
		return `{${node.entries.map(([key, value]) => `${JSON.stringify(key)}:${print(value)}`).join(',')}}`;
	}
	return node.type === 'string' ? JSON.stringify(node.text) : node.text;
}

/** Rewrites what people paste as JSON with the same line numbers, for the parser to judge. */
function straighten(text: string, field: string): string {
	const comment = /(?:\/\/|#)[^\n]*|\/\*[^]*?(?:\*\/|$)|(?:\.{3}|…)[ \t]*,?/y;
	const bareWord = /[A-Za-z_][\w-]*([ \t]*:)?/y;
	const parts: string[] = [];
	const closing: string[] = [];
	for (let at = 0; at < text.length;) {
		const character = text[at];
		const closers = closersOf(character);
		comment.lastIndex = bareWord.lastIndex = at;
		if (closers) {
			const string = readString(text, at, closers, field);
			parts.push(string.json);
			at = string.end;
		} else if (comment.test(text)) {
			parts.push(text.slice(at, comment.lastIndex).replace(/[^\n]+/g, ' '));
			at = comment.lastIndex;
		} else if (bareWord.test(text)) {
			parts.push(text.slice(at, bareWord.lastIndex).replace(/^([\w-]+)[ \t]*:$/, '"$1":'));
			at = bareWord.lastIndex;
		} else {
			parts.push(straightenMark(text, at, closing));
			at++;
		}
	}
	const json = parts.join('').trimEnd().replace(/[,;]$/, '');
	return startsWithKey(json) ? `{${json}}` : json;
}

/** `closing` holds the mark that ends each open bracket. */
function straightenMark(text: string, at: number, closing: string[]): string {
	const mark = text[at];
	if (mark === '{' || mark === '[') {
		// Some READMEs put named entries between square brackets.
		const isObject = mark === '{' || startsWithKey(text.slice(at + 1, at + 200));
		closing.push(isObject ? '}' : ']');
		return isObject ? '{' : '[';
	}
	if (mark === ']') return closing.pop() ?? mark;
	// A piece cut out of a larger file often ends with that file's closing braces.
	if (mark === '}') return closing.pop() ? mark : ' ';
	return /[^\S\n]/.test(mark) ? ' ' : mark;
}

function readString(
	text: string,
	start: number,
	closers: string,
	field: string,
): { json: string; end: number } {
	// In "C:\temp\new" the backslashes are meant as typed, not as a tab and a line break.
	const isRawPath = RAW_PATH.test(text.slice(start + 1, start + 60));
	let json = '"';
	for (let at = start + 1; at < text.length && text[at] !== '\n'; at++) {
		const character = text[at];
		if (closers.includes(character)) return { json: `${json}"`, end: at + 1 };
		if (character !== '\\') json += character === '"' ? '\\"' : character;
		else if (isRawPath) {
			json += '\\\\';
			if (text[at + 1] === '\\') at++;
		} else json += text[++at] === "'" ? "'" : `\\${text.charAt(at)}`;
	}
	throw invalid(
		`${field}, line ${lineAt(text, start)}: the JSON cannot be read, because a quote is not closed.`,
	);
}
