// What variables and headers have in common. As JSON, both are {"NAME": "value"}, with or without
// the braces, alone or under a key such as "env".
import { type JsonNode, childOf, parseLooseJson } from './looseJson';
import { invalid, startsWithKey } from './text';

export interface NamedValue {
	name: string;
	value: string;
	/** The field, and the line in it, for messages. */
	where: string;
}

/** `nk-1 region=eu`, but not `host=db user=kim`, `--flag a=b` or `text/html; charset=utf-8`. */
const THEN_AN_ENTRY = /^(?:[^\s="'“‘([{-][^\s=]*=*(?<![,;])\s+){1,2}[A-Za-z_][\w.-]*=[^\s=]/;
/** The comment's sentence runs into the entry, as in `Set A=1`, or on after it: `A=1 to turn it on`. */
const LEADS_INTO_ENTRY = /\b(?:set|use|add|with|e\.g\.)$/i;
const THEN_WORDS = /^[^\s"'“‘([{]+\s+\p{Ll}+\s+[^\s#]/u;

/** The entries of a field that holds JSON, or undefined for any other text. */
export function namedValuesInJson(
	text: string,
	field: string,
	keys: string[],
): NamedValue[] | undefined {
	const body = text.replace(/^[ \t]*(?:#|\/\/).*/gm, '').trimStart();
	if (!/^(?:\{|(?:env|environment|headers):\s*\{)/.test(body) && !startsWithKey(body)) return;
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
		.map(([name, { text, line }]) => ({
			name: name.trim(),
			value: text,
			where: `${field}, line ${line}`,
		}));
}

/** n8n shows a mask in place of a saved secret, and saves the mask when it cannot restore the value. */
export function refuseMasked(text: string, where: string): void {
	if (text !== '***' && !text.includes('__n8n_BLANK_VALUE_')) return;
	throw invalid(
		`${where} holds the stand-in that n8n shows for a hidden value, so the real value was lost in an edit. Type the value again.`,
	);
}

export function toEnvironment(variables: NamedValue[]): Record<string, string> {
	for (const { name, value, where } of variables) {
		if (!/^[^\s=\0]+$/.test(name)) {
			throw invalid(
				`${where}: a variable's name is empty or holds a space or "=". Use a name such as API_KEY.`,
			);
		}
		refuseMasked(value, `${where}: ${name}`);
		if (value.includes('\0')) {
			throw invalid(`${where}: ${name} holds a null character. Type it again.`);
		}
	}
	return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

/** A one-line field joins pasted lines. Refuses the pieces of such a line where it has two readings. */
export function refuseAmbiguous(pieces: string[], where: string): void {
	pieces.forEach((piece, at) => {
		const [, name, typed] = /^(?:(?:export|set|-e)\s+)?([\w.-]+)\s*[:=]\s*(.*)$/s.exec(piece) ?? [];
		if (name === undefined) return;
		// The scheme, such as Bearer or Digest, is no word of the value.
		const value = /authorization$/i.test(name) ? typed.replace(/^[\w-]+\s+/, '') : typed;
		const before = pieces[at - 1] ?? '';
		const followsComment = /(?:^|\s)#(?!\s?\w+=)/.test(before);
		if (followsComment && (LEADS_INTO_ENTRY.test(before) || THEN_WORDS.test(value))) {
			throw invalid(
				`${where}: ${name} may be part of the comment before it, as the lines were joined into one. Leave the comment out.`,
			);
		}
		if (THEN_AN_ENTRY.test(value.split(/\s#\s/)[0])) throw secondEntryIn(`${where}: ${name}`);
	});
}

export function secondEntryIn(where: string): Error {
	return invalid(
		`${where} seems to hold a second entry, as if two lines had been joined. Give each a line of its own or, if it is all one value, put that value in quotes.`,
	);
}
