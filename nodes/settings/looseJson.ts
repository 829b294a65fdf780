// JSON as READMEs print it. jsonc-parser reads it, once these are rewritten:
//   {name: 'a', “b”: 1,}    bare names, any kind of quotes, trailing commas
//   "a": 1 } }              no outer braces, or those of the file that it was cut from
//   // …   # …   ...        comments, and lines that stand for more
//   "C:\temp\new"           a Windows path with single backslashes
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { closersOf, findCloser } from './quotes';
import { invalid, lineAt, startsWithKey } from './text';

export const MAX_NESTING = 64;

/** JSON that keeps line numbers, repeated keys, and numbers as they were written. */
export interface JsonNode {
	type: 'object' | 'array' | 'string' | 'literal' | 'null';
	line: number;
	/** A string's own text, and JSON text for anything else. */
	text: string;
	/** An object's members, or a list's items with empty names. */
	entries: Array<[string, JsonNode]>;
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

export function parseLooseJson(text: string, field: string, firstLine = 1): JsonNode {
	const source = straighten(text, field);
	const open: JsonNode[] = [{ type: 'array', line: firstLine, text: '', entries: [] }];
	let key = '';
	const add = (type: JsonNode['type'], line: number, own = ''): JsonNode => {
		const node: JsonNode = { type, line: firstLine + line, text: own, entries: [] };
		open[0].entries.push([open[0].type === 'object' ? key : '', node]);
		return node;
	};
	const begin = (type: 'object' | 'array', line: number): void => {
		if (open.unshift(add(type, line)) <= MAX_NESTING + 1) return;
		throw invalid(
			`${field}, line ${firstLine + line}: brackets are nested deeper than the limit of ${MAX_NESTING} levels. Paste only the server's settings.`,
		);
	};
	const end = (): void => {
		open[0].text = print(open[0]);
		open.shift();
	};
	const visitor: JSONVisitor = {
		onObjectBegin: (_at, _length, line) => begin('object', line),
		onArrayBegin: (_at, _length, line) => begin('array', line),
		onObjectEnd: end,
		onArrayEnd: end,
		onObjectProperty: (name) => void (key = name),
		onLiteralValue: (value: unknown, at, length, line) => {
			if (typeof value === 'string') add('string', line, value);
			else add(value === null ? 'null' : 'literal', line, source.slice(at, at + length));
		},
		onError: (code, _at, _length, line) => {
			const advice = ADVICE.get(printParseErrorCode(code)) ?? 'text must stand in double quotes';
			throw unreadable(field, firstLine + line, advice);
		},
	};
	visit(source, visitor, { allowTrailingComma: true });
	return itemsOf(open[0])[0];
}

export function itemsOf(node: JsonNode): JsonNode[] {
	return node.entries.map(([, item]) => item);
}

export function childOf(node: JsonNode | undefined, key: string): JsonNode | undefined {
	const child = node?.entries.findLast(([name]) => name === key)?.[1];
	return child?.type === 'null' ? undefined : child;
}

function print({ type, entries }: JsonNode): string {
	const parts = entries.map(([key, child]) => {
		const value = child.type === 'string' ? JSON.stringify(child.text) : child.text;
		return type === 'array' ? value : `${JSON.stringify(key)}:${value}`;
	});
	return type === 'array' ? `[${parts.join(',')}]` : `{${parts.join(',')}}`;
}

function unreadable(field: string, line: number, cause: string): Error {
	return invalid(`${field}, line ${line}: the JSON cannot be read, because ${cause}.`);
}

/** Rewrites the text as JSON with the same line numbers, for the parser to judge. */
function straighten(text: string, field: string): string {
	const token =
		/((?:\/\/|#)[^\n]*|\/\*[^]*?(?:\*\/|$)|(?:\.{3}|…)[ \t]*,?|[^\S\n]+)|[A-Za-z_][\w-]*(?:[ \t]*:)?|[^]/y;
	const closing: string[] = [];
	let json = '';
	for (let match = token.exec(text); match; match = token.exec(text)) {
		const { 0: typed, 1: ignored, index } = match;
		const closers = closersOf(typed);
		if (closers) {
			const isRawPath = RAW_PATH.test(text.slice(index + 1, index + 60));
			const end = findCloser(text, index + 1, closers, !isRawPath);
			const inner = text.slice(index + 1, end);
			if (end === -1 || inner.includes('\n')) {
				throw unreadable(field, lineAt(text, index), 'a quote is not closed');
			}
			json += isRawPath ? JSON.stringify(inner.replaceAll('\\\\', '\\')) : inDoubleQuotes(inner);
			token.lastIndex = end + 1;
		} else if (typed === '{' || typed === '[') {
			// Some READMEs put named entries between square brackets.
			const isObject = typed === '{' || startsWithKey(text.slice(index + 1, index + 200));
			closing.push(isObject ? '}' : ']');
			json += isObject ? '{' : '[';
		} else if (typed === ']') json += closing.pop() ?? typed;
		else if (typed === '}') json += closing.pop() ? typed : ' ';
		else json += ignored ? typed.replace(/[^\n]+/g, ' ') : typed.replace(/^([\w-]+)\s*:$/, '"$1":');
	}
	const whole = json.trimEnd().replace(/[,;]$/, '');
	return startsWithKey(whole) ? `{${whole}}` : whole;
}

function inDoubleQuotes(inner: string): string {
	return `"${inner.replace(/\\.|"/g, (mark) => (mark === '"' ? '\\"' : mark.replace("\\'", "'")))}"`;
}
