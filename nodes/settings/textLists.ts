// The one migration of stored credentials. Release 0.1.0 saved variables and headers as text, which
// becomes rows on each reading, since a node cannot rewrite a credential. Variables were typed as:
//   A=1    A="over two lines"    export A=1    -e A=1    - A=1    A: 1    {"A": 1}    # a comment
// The field joined pasted lines, so a lone line splits before each upper-case name: A=1 B=2,C=3
import { Fault, type JsonObject, asText } from '../util';
import { parseHeaders } from './headers';
import {
	type NamedValue,
	namedValuesInJson,
	refuseAmbiguous,
	refuseMasked,
	toEnvironment,
} from './namedValues';
import { blankEnclosed, closersOf, findCloser, splitAtGaps, unquote } from './quotes';
import { HEADERS, type SecretList } from './secretRows';
import { type Line, cleanField, invalid, linesOf, withoutFence } from './text';

/** What stands before a variable in a shell script, a Docker command or a Compose file. */
const PREFIX = /^(?:(?:export|set|env|-e|--env|-)\s+|\$env:|--env=)/i;
const ASSIGNMENT = /^(?:([A-Za-z_][\w.-]*)\s*=|([A-Z_][A-Z\d_]*):(?=\s|$))/;
const NEXT_VARIABLE =
	/^(?:#\s?)?(?:(?:-e|--env)\s+["']?|(?:export|set)\s+|\$env:)?[A-Z_][A-Z\d_]*(=|\s=|:\s)/;
/** The start of an entry whose value is still to come. */
const UNFINISHED = /^(?:#?\s?(?:-e|--env|export|set)?|\w+:)$/;
/** An LDAP name is one value: BASE=CN=kim,DC=example. */
const LDAP_PART = /^(?:CN|OU|DC|UID|O|L|ST|C)=/;
const AFTER_QUOTE = /^\s*(?:[,;\\]\s*)?(?:#.*)?$/s;

/** A row replaces the text's entry of its name. With an empty value, it removes that entry. */
export function withTextList(list: SecretList, data: JsonObject, rows: NamedValue[]): NamedValue[] {
	// The release after 0.1.0 had a switch that turned the text off.
	if (data[`${list.key}KeepEarlier`] === false) return rows;
	const keyOf = (name: string): string => (list.key === HEADERS.key ? name.toLowerCase() : name);
	// Saved as `headers` and `headerChanges`, and likewise for the other lists.
	const saved = ['s', 'Changes'].flatMap((ending) => readText(list, data[list.key + ending]));
	const migrated = new Map(saved.map((row) => [keyOf(row.name), row]));
	const kept = rows.filter(({ name, value }) => !migrated.delete(keyOf(name)) || value !== '');
	return [...migrated.values(), ...kept];
}

function readText({ key, label }: SecretList, saved: unknown): NamedValue[] {
	const text = asText(saved);
	// Most credentials hold only the defaults here, and are read for every call.
	if (text === '' || text === '{}') return [];
	try {
		const values = (key === HEADERS.key ? parseHeaderList : parseVariableList)(text, label);
		return Object.entries(values).map(([name, value]) => ({ name, value, where: label }));
	} catch (error) {
		if (!(error instanceof Fault)) throw error;
		throw error.reworded(
			`${error.message} To enter the list anew, empty each field of "${label} as Text" and give each entry a row under ${label}.`,
		);
	}
}

export function parseHeaderList(text: string, field: string): Record<string, string> {
	return parseHeaders(text, field, true);
}

export function parseVariableList(text: string, field: string): Record<string, string> {
	const body = withoutFence(cleanField(text, field));
	const json = namedValuesInJson(body, field, ['env', 'environment']);
	const lines = linesOf(body);
	const filled = lines.filter((line) => line.text.trim() !== '');
	if (json || filled.length !== 1) return toEnvironment(json ?? readLines(lines, field));
	const [{ text: line, number }] = filled;
	const pieces = splitLine(line.trim());
	const variables = pieces.flatMap((piece) => readLines([{ text: piece, number }], field));
	refuseAmbiguous(pieces, `${field}, line ${number}`);
	const values = toEnvironment(variables);
	const repeat = variables.find(({ name, value }) => values[name] !== value);
	if (!repeat) return values;
	throw invalid(
		`${repeat.where}: ${repeat.name} is set twice. Remove one or, if it is part of another variable's value, put that value in quotes.`,
	);
}

function splitLine(typed: string): string[] {
	const line = typed.replace(/^(?:(?:env|environment):\s+)?-\s+/, '');
	// "NAME = " and "NAME: " also occur in plain text, so they split only a line that starts so.
	const signs = ['=', NEXT_VARIABLE.exec(line)?.[1]];
	const pieces = splitAtGaps(line, (after, before, gap) => {
		if (!signs.includes(NEXT_VARIABLE.exec(after)?.[1] ?? '')) return false;
		const isLdap = LDAP_PART.test(after) && LDAP_PART.test(before.replace(NEXT_VARIABLE, ''));
		return !(gap[0] === ',' && isLdap) && !UNFINISHED.test(before);
	});
	const separator = line === typed ? /;$|\s(?:\\|&&)$/ : /\s-$/;
	return pieces.map((piece, at) => (at < pieces.length - 1 ? piece.replace(separator, '') : piece));
}

function readLines(lines: Line[], field: string): NamedValue[] {
	const variables: NamedValue[] = [];
	const remaining = lines.values();
	for (const { text, number } of remaining) {
		const line = text.trimStart();
		if (/^(?:$|#|\/\/|(?:env|environment):\s*$)/.test(line)) continue;
		const where = `${field}, line ${number}`;
		const bare = line.replace(PREFIX, '');
		const isContinued = bare !== line || /^\w+=\S+ \\$/.test(line.trimEnd());
		const statement = isContinued ? bare.trimEnd().replace(/\s\\$/, '').trimEnd() : line;
		const whole = closersOf(statement.charAt(0)) ? unquote(statement.trimEnd()) : statement;
		const match = ASSIGNMENT.exec(whole);
		refuseMasked(match ? match[0] : line, where);
		if (!match || isBase64(whole.trimEnd())) {
			throw invalid(
				`${where} is not of the form NAME=value. Put the variable's name and "=" before the value, or "#" before a comment.`,
			);
		}
		const value = readValue(whole.slice(match[0].length), remaining, where);
		variables.push({ name: match[1] ?? match[2], value, where });
	}
	return variables;
}

/** A key pasted alone may end in "=", and must not be shown later as a variable's name. */
function isBase64(text: string): boolean {
	return /^\w+==$/.test(text) || (/^[A-Za-z\d]{15,}=$/.test(text) && /[a-z]/.test(text));
}

function readValue(typed: string, following: Iterator<Line>, where: string): string {
	const first = typed.trimStart();
	const closers = closersOf(first.charAt(0));
	if (!closers) return typed.slice(0, /\s#(?:\s|$)/.exec(blankEnclosed(typed))?.index).trim();
	const parts: string[] = [];
	let line = first.slice(1);
	while (findCloser(line, 0, closers) === -1) {
		parts.push(line);
		const next = following.next();
		if (next.done) break;
		line = next.value.text;
	}
	const end = findCloser(line, 0, closers);
	if (end === -1 || !AFTER_QUOTE.test(line.slice(end + 1))) {
		// As in "{"a": 1}": quotes around JSON whose own quotes were not escaped.
		if (parts.length === 0) return first.trimEnd().replace(/^.([{[].*[}\]]).$/s, '$1');
		throw invalid(
			`${where}: the value opens a quote that is not closed. Close it or, if it belongs to the value, put the whole value in another kind of quotes.`,
		);
	}
	const value = [...parts, line.slice(0, end)].join('\n');
	if (closers !== '"') return value;
	// Other backslashes stay, for Windows paths; a PEM key is useless without its line breaks.
	const unescaped = value.replaceAll('\\"', '"');
	return value.startsWith('-----BEGIN') ? unescaped.replaceAll('\\n', '\n') : unescaped;
}
