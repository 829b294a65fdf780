import { findCloser, findGaps, findPairs } from './enclosed';
import { refuseEntryInComment, refuseSecondEntry } from './joinedLines';
import { type NamedValue, isJsonObjectText, parseNamedValues, placeOf } from './namedValues';
import {
	type Line,
	cleanField,
	closersOf,
	invalid,
	linesOf,
	refuseBlankMarker,
	refuseMasked,
	unquote,
	withoutFence,
} from './text';

/** What stands before a variable in a shell script, a Docker command or a Compose file. */
const PREFIX = /^(?:(?:export|set|env|-e|--env|-)\s+|\$env:|--env=)/i;
const ASSIGNMENT = /^(?:([A-Za-z_][\w.-]*)\s*=|([A-Z_][A-Z\d_]*):(?=\s|$))/;
const NEXT_VARIABLE =
	/(?:#\s?)?(?:(?:-e|--env)\s+["']?|(?:export|set)\s+|\$env:)?[A-Z_][A-Z\d_]*(=|\s=|:\s)/y;
const DIRECTORY_NAME_PART = /^(?:CN|OU|DC|UID|O|L|ST|C)=/;
const AFTER_QUOTE = /^\s*(?:[,;\\]\s*)?(?:#.*)?$/s;

/** Reads variables from lines, from one line or from JSON. `field` is the label for messages. */
export function parseEnvironment(text: string, field: string): Record<string, string> {
	const body = withoutFence(cleanField(text, field));
	if (isJsonObjectText(body)) {
		return toEnvironment(parseNamedValues(body, field, ['env', 'environment']), field);
	}
	const lines = linesOf(body);
	const filled = lines.filter((line) => line.text.trim() !== '');
	if (filled.length !== 1) return toEnvironment(readLines(lines, field), field);
	const variables = splitLine(filled[0]).flatMap((piece, at, pieces) => {
		const read = readLines([piece], field);
		const before = pieces[at - 1]?.text ?? '';
		for (const { name, line } of read) {
			const where = `${placeOf(field, line)}: ${name}`;
			const typed = piece.text.slice(piece.text.indexOf(name) + name.length);
			const value = typed.replace(/^\s*[=:]\s*/, '');
			if (/(?:^|\s)#(?!\s?\w+=)/.test(before)) refuseEntryInComment(before, value, where);
			refuseSecondEntry(withoutComment(value), where);
		}
		return read;
	});
	refuseRepeats(variables, field);
	return toEnvironment(variables, field);
}

export function toEnvironment(variables: NamedValue[], field: string): Record<string, string> {
	for (const { name, value, line } of variables) {
		if (!/^[^\s=\0]+$/.test(name)) {
			throw invalid(
				`${placeOf(field, line)}: a variable's name is empty or holds a space or "=". Use a name such as API_KEY.`,
			);
		}
		const where = `${placeOf(field, line)}: ${name}`;
		refuseMasked(value, where);
		if (value.includes('\0')) {
			throw invalid(`${where} holds a null character, which no program accepts. Type it again.`);
		}
	}
	return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

/** A masked field turns pasted line breaks into spaces, so one line may hold several variables. */
function splitLine({ text, number }: Line): Line[] {
	const typed = text.trim().replace(/^(?:env|environment):\s+(?=-\s)/, '');
	const isList = /^-\s/.test(typed);
	const line = isList ? typed.slice(1).trimStart() : typed;
	const pieces: string[] = [];
	let start = 0;
	// "NAME = " and "NAME: " also occur in plain text, so they split only a line that starts so.
	const firstSign = signAt(line, 0);
	let resumeAt = NEXT_VARIABLE.lastIndex;
	for (const gap of findGaps(line)) {
		const sign = gap.start < resumeAt ? undefined : signAt(line, gap.end);
		if (sign === undefined || (sign !== '=' && sign !== firstSign)) continue;
		const continuesDirectoryName =
			line[gap.start] === ',' &&
			DIRECTORY_NAME_PART.test(line.slice(resumeAt, resumeAt + 4)) &&
			DIRECTORY_NAME_PART.test(line.slice(gap.end, gap.end + 4));
		if (continuesDirectoryName) continue;
		pieces.push(line.slice(start, gap.start).replace(isList ? /\s-$/ : /;$|\s(?:\\|&&)$/, ''));
		start = gap.end;
		resumeAt = NEXT_VARIABLE.lastIndex;
	}
	pieces.push(line.slice(start));
	return pieces.map((piece) => ({ text: piece, number }));
}

/** The sign after the name of the variable that starts here, if one does. */
function signAt(line: string, at: number): string | undefined {
	NEXT_VARIABLE.lastIndex = at;
	return NEXT_VARIABLE.exec(line)?.[1];
}

function refuseRepeats(variables: NamedValue[], field: string): void {
	const seen = new Map<string, string>();
	for (const { name, value, line } of variables) {
		if ((seen.get(name) ?? value) !== value) {
			throw invalid(
				`${placeOf(field, line)}: ${name} is set twice. Remove one or, if it is part of another variable's value, put that value in quotes.`,
			);
		}
		seen.set(name, value);
	}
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
		refuseBlankMarker(match ? match[0] : line, where);
		if (!match || isBase64(whole.trimEnd())) {
			throw invalid(
				`${where} is not of the form NAME=value. Put the variable's name and "=" before the value, or "#" before a comment.`,
			);
		}
		const value = readValue(whole.slice(match[0].length), remaining, where);
		variables.push({ name: match[1] ?? match[2], value, line: number });
	}
	return variables;
}

/** A key pasted alone may end in "=", and must not be shown later as a variable's name. */
function isBase64(text: string): boolean {
	return /^\w+==$/.test(text) || (/^[A-Za-z\d]{15,}=$/.test(text) && /[a-z]/.test(text));
}

function readValue(typed: string, following: Iterator<Line>, where: string): string {
	const value = typed.trimStart();
	const closers = closersOf(value.charAt(0));
	if (closers) return readQuoted(value, closers, following, where);
	if (/^[{[]\s*$/.test(value)) return readJsonLines(value, following, where);
	return withoutComment(typed).trim();
}

function withoutComment(value: string): string {
	if (!/\s#/.test(value)) return value;
	const comment = findGaps(value).find(({ end }) =>
		/^\s#(?:\s|$)/.test(value.slice(end - 1, end + 2)),
	);
	return comment ? value.slice(0, comment.end) : value;
}

function readQuoted(
	first: string,
	closers: string,
	following: Iterator<Line>,
	where: string,
): string {
	const parts: string[] = [];
	let line = first.slice(1);
	let end = findCloser(line, 0, closers);
	while (end === -1) {
		parts.push(line);
		const next = following.next();
		if (next.done) throw unclosed('quote', where);
		line = next.value.text;
		end = findCloser(line, 0, closers);
	}
	if (!AFTER_QUOTE.test(line.slice(end + 1))) {
		if (parts.length > 0) throw unclosed('quote', where);
		// As in "{"a": 1}": quotes around JSON whose own quotes were not escaped.
		const whole = first.trimEnd();
		return /^.[{[].*[}\]].$/s.test(whole) ? whole.slice(1, -1) : whole;
	}
	const value = [...parts, line.slice(0, end)].join('\n');
	if (closers !== '"') return value;
	// Other backslashes stay, for Windows paths; a PEM key is useless without its line breaks.
	const unescaped = value.replaceAll('\\"', '"');
	return value.startsWith('-----BEGIN') ? unescaped.replaceAll('\\n', '\n') : unescaped;
}

/** Reads a JSON value that is printed over several lines. */
function readJsonLines(first: string, following: Iterator<Line>, where: string): string {
	const parts = [first.trim()];
	for (let depth = 1; depth > 0;) {
		const next = following.next();
		if (next.done) throw unclosed('bracket', where);
		const { text } = next.value;
		const pairs = findPairs(text);
		for (let at = 0; at < text.length; at = (pairs.get(at) ?? at) + 1) {
			if ('{['.includes(text[at]) && !pairs.has(at)) depth++;
			if ('}]'.includes(text[at])) depth--;
		}
		parts.push(text);
	}
	return parts.join('\n').trim();
}

function unclosed(mark: string, where: string): Error {
	return invalid(
		`${where}: the value opens a ${mark} that is not closed. Close it or, if it belongs to the value, put the whole value in another kind of quotes.`,
	);
}
