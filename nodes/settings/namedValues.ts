import { type JsonNode, childOf, parseLooseJson, startsWithKey, textOf } from './looseJson';
import { invalid } from './text';

export interface NamedValue {
	name: string;
	value: string;
	line?: number;
}

/** Where a value stands, for messages. One from a field of its own has no line. */
export function placeOf(field: string, line?: number): string {
	return line === undefined ? field : `${field}, line ${line}`;
}

export function isJsonObjectText(text: string): boolean {
	const body = text.replace(/^[ \t]*(?:#|\/\/).*/gm, '').trimStart();
	return /^(?:\{|(?:env|environment|headers):\s*\{)/.test(body) || startsWithKey(body);
}

/** Reads a JSON object of names and values, alone or under one of `keys`. */
export function parseNamedValues(text: string, field: string, keys: string[]): NamedValue[] {
	const root = parseLooseJson(text, field);
	const servers = childOf(root, 'mcpServers') ?? childOf(childOf(root, 'mcp') ?? root, 'servers');
	if (servers?.type === 'object') {
		throw invalid(
			`${field} holds a whole server configuration. Paste it into a Pasted Configuration credential, or keep only the "${keys[0]}" part here.`,
		);
	}
	const inner = keys.map((key) => childOf(root, key)).find((node) => node?.type === 'object');
	return namedValuesOf(inner ?? root, field);
}

export function namedValuesOf(node: JsonNode, field: string): NamedValue[] {
	if (node.type !== 'object') {
		throw invalid(`${field}, line ${node.line}: write names and values as {"NAME": "value"}.`);
	}
	return node.entries
		.filter(([, value]) => value.type !== 'null')
		.map(([name, value]) => ({ name: name.trim(), value: textOf(value), line: value.line }));
}
