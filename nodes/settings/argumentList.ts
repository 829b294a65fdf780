import { findPairs } from './enclosed';
import { type JsonNode, childOf, parseLooseJson, startsWithKey, textOf } from './looseJson';
import { cleanField, invalid, linesOf, unquote, withoutFence } from './text';
import { splitWords } from './words';

const QUOTED_LIST =
	/^\s*(?:"(?:[^"\\\n]|\\.){0,4096}"|'[^'\n]*'|“[^”\n]*”)\s*,(?:\s*["'“\d/]|\s*$)/;
export const BRACKETED_LIST = /^\s*\[\s*(?:["'“‘\]]|\/\/)/;
const ARGS_KEY = /^\s*(?:["'“]args["'”]|args)\s*[:=]\s*(?=\[)/;

/** Reads words on one line, a JSON list with or without its brackets, or one argument a line. */
export function splitArguments(text: string, field = 'Arguments'): string[] {
	const body = withoutFence(cleanField(text, field));
	if (/^\s*(?:\{\s*)?["“](?:mcpServers|servers|command)["”]\s*:/.test(body)) {
		throw configurationIn(field);
	}
	if (/^\s*\{\s*"args"\s*:/.test(body) || startsWithKey(body)) {
		const root = parseLooseJson(body, field);
		const list = childOf(root, 'args');
		if (!list || root.type !== 'object' || root.entries.length > 1) throw configurationIn(field);
		return argumentsOf(list, field);
	}
	const list = body.replace(ARGS_KEY, (key) => key.replace(/[^\n]/g, ''));
	if (BRACKETED_LIST.test(list)) return argumentsOf(parseLooseJson(list, field), field);
	if (QUOTED_LIST.test(list)) return argumentsOf(parseLooseJson(`[${list}\n]`, field), field);
	const lines = linesOf(body).filter((line) => line.text.trim() !== '');
	const isOneLine =
		lines.length < 2 ||
		hasValueOverLines(body) ||
		lines.some((line) => /\s[\\^`]$/.test(line.text.trimEnd()));
	if (isOneLine) return withoutListCommas(splitWords(body, field), body);
	const words = lines.flatMap((line) => argumentsOnLine(line.text.trim(), field, line.number));
	return withoutListCommas(words, body);
}

export function argumentsOf(node: JsonNode, field: string): string[] {
	if (node.type !== 'array') {
		throw invalid(`${field}, line ${node.line}: write the arguments as a list: ["-y", "package"].`);
	}
	return node.items.map((item) => {
		if (item.type !== 'null' && item.type !== 'array') return textOf(item);
		throw invalid(`${field}, line ${item.line}: each argument must be text in double quotes.`);
	});
}

function hasValueOverLines(text: string): boolean {
	const pairs = findPairs(text);
	for (let at = 0; at < text.length; at++) {
		const end = '"\'{'.includes(text[at]) ? pairs.get(at) : undefined;
		if (end === undefined) continue;
		if (text.slice(at, end).includes('\n')) return true;
		at = end;
	}
	return false;
}

/** A line is one argument, spaces and all, unless it shows options or quotes of its own. */
function argumentsOnLine(line: string, field: string, number: number): string[] {
	if (/^#\s/.test(line)) return [];
	if (/^-\s/.test(line)) return [unquote(line.slice(1).trim())];
	const hasWords = /^[-–—]+[\w-]*\w\s|\s--?[A-Za-z]|(?:^|[\s=])["'“‘]/.test(
		line.replace(/^-+/, '-'),
	);
	return hasWords && !/^[{[]/.test(line) ? splitWords(line, field, number) : [line];
}

/** `-y, pkg` and `[-y, pkg]` are lists: every word but the last ends in a comma. */
function withoutListCommas(words: string[], typed: string): string[] {
	const isList = words.length > 1 && words.slice(0, -1).every((word) => word.endsWith(','));
	if (!isList || /["'“‘]/.test(typed)) return words;
	return words
		.join('\n')
		.replace(/^\[(.*)\]$/s, '$1')
		.replace(/,$/gm, '')
		.split('\n');
}

export function configurationIn(field: string): Error {
	return invalid(
		`${field} holds settings for another app. In the node, set Connection Type to Pasted Configuration and paste them there, or enter only the program and its arguments here.`,
	);
}
