// What a model that can read on gets of a result: all of it, or past Max Result Size a first look.
import { outerPaths, valuesAt } from '../data/fieldPath';
import { plainTextOf } from '../data/resultData';
import { capText, fits, isObject, objectsIn, shorten } from '../util';
import { PIECE_TOKENS, startAndEnd } from './longText';
import { labelled } from './resultNames';
import { type ResultStore, type StoredResult, dataIn } from './resultStore';
import { withoutBase64 } from './withoutBase64';

const FIELDS = { rows: 1000, characters: 1500 };
/** Of the text before the data and after it, where a server may mark the data as untrusted. */
const AROUND_CHARACTERS = 400;
const OTHER_VALUES_CHARACTERS = 600;

/** The data itself where it is a list, else the longest list in it. */
function tableIn(data: unknown): { path: string; rows: unknown[] } | undefined {
	if (Array.isArray(data)) return { path: '', rows: data };
	if (plainTextOf(data) !== undefined) return undefined;
	return outerPaths(data, (value) => Array.isArray(value) && value.length > 1)
		.map((path) => ({ path, rows: valuesAt(data, path).find(Array.isArray) ?? [] }))
		.sort((a, b) => b.rows.length - a.rows.length)[0];
}

function wordsAround(text: string): [before: string, after: string] {
	const end = Math.max(text.lastIndexOf('}'), text.lastIndexOf(']'));
	const parts = [
		text.slice(0, Math.max(0, text.search(/[[{]/))),
		end < 0 ? '' : text.slice(end + 1),
	];
	const [before, after] = parts.map((part) => shorten(part.trim(), AROUND_CHARACTERS));
	return [before, after];
}

/** Such as a total or the cursor of the next page. */
function valuesBeside(data: unknown, rows: unknown[]): string {
	if (!isObject(data)) return '';
	const json = JSON.stringify(data, (_, value) =>
		Array.isArray(value) && (value === rows || value.length > 100)
			? `[${value.length} entries]`
			: value,
	);
	return `\nAround the rows: ${shorten(String(withoutBase64(json)), OTHER_VALUES_CHARACTERS)}`;
}

/** Undefined where the data holds no rows, or not one fits. */
function firstRows(
	data: unknown,
	text: string,
	maxTokens: number,
	advice: string,
): string | undefined {
	const { path, rows = [] } = tableIn(data) ?? {};
	const fields = new Set(objectsIn(rows.slice(0, FIELDS.rows)).flatMap((row) => Object.keys(row)));
	const [before, after] = wordsAround(text);
	const where = path ? ` under "${shorten(path, 200)}"` : '';
	const having =
		fields.size > 0
			? `, with the fields ${shorten([...fields].join(', '), FIELDS.characters)}`
			: '';
	const facts = `This result has ${text.length} characters and ${rows.length} rows${where}${having}.`;
	const beside = valuesBeside(data, rows);
	const look = (lines: string[]): string =>
		[
			before,
			`[${facts} Only the first ${lines.length} follow. ${advice}]${beside}`,
			...lines,
			after,
		]
			.filter(Boolean)
			.join('\n');
	const lines: string[] = [];
	for (const row of rows) {
		const line = JSON.stringify(withoutBase64(row));
		if (!fits(look([...lines, line]), maxTokens)) break;
		lines.push(line);
	}
	return lines.length > 0 ? look(lines) : undefined;
}

/**
 * Keeps the result, and gives the reply for it, with its name.
 * @param reader The name of the tool that reads on.
 * @param data Saves reading it anew, for a caller that has it at hand.
 */
export function present(
	results: ResultStore,
	stored: StoredResult,
	{ reader, maxResultTokens }: { reader: string; maxResultTokens: number },
	data: () => unknown = () => dataIn(stored),
): string {
	const { shown = '' } = stored;
	const name = results.add(stored);
	if (name === undefined) return capText(shown, maxResultTokens);
	if (fits(shown, maxResultTokens)) return labelled(shown, name);
	const maxTokens = Math.min(PIECE_TOKENS, maxResultTokens);
	const advice = `Do not run the tool again: pass its name to a script or as a tool's argument, or search it with ${reader}.`;
	const look = firstRows(data(), shown, maxTokens, advice) ?? startAndEnd(shown, maxTokens, reader);
	return labelled(look, name);
}
