// Text that n8n-nodes-mcp reads in its own way is rewritten as JSON, which has only one reading.
import { isDeepStrictEqual } from 'node:util';
import { parseEnvironment, parseHeaders, splitArguments } from '../nodes/settings';

/** Tells the user something to check. It never quotes a value, as that may be a secret. */
export type Note = (text: string) => void;

type PairParser = (text: string, field: string) => Record<string, string>;

function readsAs(expected: unknown, read: () => unknown): boolean {
	try {
		return isDeepStrictEqual(read(), expected);
	} catch {
		return false;
	}
}

function isLiteral(value: unknown, label: string, note: Note): value is string {
	if (typeof value !== 'string' || value === '') return false;
	if (!value.startsWith('=')) return true;
	note(`${label} is an expression and was left as it is. Check that its result is read as before.`);
	return false;
}

/** The old package splits at every single space, and knows no quotes. */
export function keepArguments(value: unknown, note: Note): unknown {
	if (!isLiteral(value, 'Arguments', note)) return value;
	const words = value.split(' ');
	if (readsAs(words, () => splitArguments(value))) return value;
	note(
		'Arguments is now a JSON list of what the server got before, with any quotes and empty arguments.',
	);
	return JSON.stringify(words);
}

/** The old package reads one NAME=value a line, and passes over any other line. */
function pairsIn(text: string): Array<[string, string]> {
	return text.split('\n').flatMap((line): Array<[string, string]> => {
		const at = line.indexOf('=');
		const name = at > 0 ? line.slice(0, at).trim() : '';
		return name === '' ? [] : [[name, line.slice(at + 1).trim()]];
	});
}

function keepPairs(value: unknown, label: string, parse: PairParser, note: Note): unknown {
	if (!isLiteral(value, label, note)) return value;
	const isReadAs = (text: string, pairs: Array<[string, string]>): boolean =>
		readsAs(Object.fromEntries(pairs), () => parse(text, label));
	const asJson = (pairs: Array<[string, string]>): string =>
		JSON.stringify(Object.fromEntries(pairs));

	const pairs = pairsIn(value);
	if (isReadAs(value, pairs)) return value;
	const usable = pairs.filter((pair) => isReadAs(asJson([pair]), [pair]));
	const unused = value.split('\n').filter((line) => line.trim() !== '').length - usable.length;
	note(
		`${label} is now JSON that holds what the server got before: one entry a line, with any commas and quotes as part of the value.` +
			(unused > 0 ? ` Lines left out for lack of a usable NAME=value: ${unused}.` : ''),
	);
	return asJson(usable);
}

export function keepVariables(value: unknown, note: Note): unknown {
	return keepPairs(value, 'Environment Variables', parseEnvironment, note);
}

export function keepHeaders(value: unknown, label: string, note: Note): unknown {
	return keepPairs(value, label, parseHeaders, note);
}
