// One text as data. By itself it reads only what leaves no doubt, and all else stays text:
// - a list or an object in JSON, in Python's spelling or in TOON, also in a fence or in a JSON string
// - the same beside a few lines of words, or between a server's marks for untrusted data
import { Fault, LIMITS, messageOf, nestsDeeperThan, parseJson, shorten } from '../../util';
import { type ReadAs, formatName } from '../readAsField';
import { FRAME_CHARACTERS, type TextData, insideFence, insideMarks } from './frame';
import { TOON_LIST, readToon, readYaml } from './indented';
import { findJson } from './json';
import { TABLE_RULE, readCsv, readTable, separatorOf } from './tables';

type Format = Exclude<ReadAs, 'auto' | 'text'>;

const FEW = { lines: 4, characters: 400 };
/** Rows may well be a log of errors, so beside them only a line that starts so counts. */
const FAILURE = {
	besideRows:
		/^\W*(?:\w*(?:error|exception)(?::| \d| while| in\b| \w+ing\b)|failed(?::| to\b)|traceback)/i,
	anywhere:
		/error|fail|exception|denied|invalid|unable|could ?n.t|cannot|(?:http|status)\D{0,7}[45]\d\d/i,
};
/** Words that lead up to a sample, and lines of a program. */
const SAMPLE =
	/^(?:examples?|to \w+|put|add|paste|copy)\b|\b(?:(?:for|an) example|like this)\b|[{};=]$/i;
/** "Total: 2", "(2 rows in 3 ms)" */
const COUNT = /^(?=.*\d).*\b(?:total|count|rows?|results?|records?|items?|of|ms)\b/im;
/** A longer text is not read a second time only for the sake of a hint. */
const TRIED_CHARACTERS = 1_000_000;
const READERS: Record<Format, (text: string) => TextData | undefined> = {
	csv: readCsv,
	json: findJson,
	table: readTable,
	toon: readToon,
	yaml: readYaml,
};

function attempt<T>(read: () => T): T | undefined {
	try {
		return read();
	} catch {
		return undefined;
	}
}

/** Whether the words are only a note on the data, and no document, record or failure that quotes some. */
function isNote({ value, headings }: TextData, after: string, isFenced: boolean): boolean {
	if (headings.length === 0) return true;
	if (headings.length > FEW.lines || headings.join('').length > FEW.characters) return false;
	if (headings.length > 1 && headings.some((line) => /^#+ /.test(line))) return false;
	const isRows = Array.isArray(value) && value.every((row) => typeof row === 'object');
	const failure = isRows ? FAILURE.besideRows : FAILURE.anywhere;
	if (headings.some((line) => failure.test(line))) return false;
	if (headings.some((line) => SAMPLE.test(line) && !after.includes(line))) return false;
	const goesOn = after.trim() !== '' && !COUNT.test(after);
	if (isRows) return !(goesOn && isFenced);
	// `[1]` is a footnote, unless it is announced.
	if (Array.isArray(value)) return !goesOn && headings.some((line) => line.endsWith(':'));
	return !goesOn || (headings.length === 1 && !isFenced);
}

function readBeyondDoubt(text: string): TextData | undefined {
	const { name, inner, around, after } = insideFence(text);
	const json = findJson(inner);
	const isToon = !json && TOON_LIST.test(inner.slice(0, 2 * FRAME_CHARACTERS));
	const data = isToon ? attempt(() => readToon(inner)) : json;
	if (!data) return undefined;
	const framed = { value: data.value, headings: [...around, ...data.headings] };
	return isNote(framed, (json?.after ?? '') + after, name !== undefined) ? framed : undefined;
}

function readChosen(text: string, format: Format): TextData | undefined {
	const { inner, around } = insideFence(text);
	try {
		if (format === 'csv' && findJson(inner)?.headings.length === 0)
			throw new Error('It is JSON, so set Read As to Automatic.');
		const data = READERS[format](inner);
		if (!data) return undefined;
		const headings = [...around, ...data.headings];
		// "Error: no such table" is also good YAML, and a header. A key `error` starts in lower case.
		const first = /^[A-Z].*/.exec(inner)?.[0] ?? '';
		const hasFailed = [first, ...headings].some((line) => FAILURE.besideRows.test(line));
		return hasFailed ? undefined : { value: data.value, headings };
	} catch (error) {
		if (error instanceof Fault) throw error;
		throw new Fault(
			'invalid-settings',
			`The tool ran, but its text cannot be read as ${formatName(format)}. ${shorten(messageOf(error), 600)}\nTo see the text, set Read As to Text.`,
		);
	}
}

/** Undefined for text that holds no data. Throws where data in a chosen format is broken. */
export function readText(given: string, readAs: Exclude<ReadAs, 'text'>): TextData | undefined {
	const encoded = /^\s*"/.test(given) ? parseJson(given) : undefined;
	const text = (typeof encoded === 'string' ? encoded : given).replace(/^\uFEFF/, '');
	const { name: mark, inner, around } = insideMarks(text);
	const data = readAs === 'auto' ? readBeyondDoubt(inner) : readChosen(inner, readAs);
	// n8n could not save such an item, so it stays text.
	if (!data || nestsDeeperThan(data.value, LIMITS.nesting)) return undefined;
	const headings = [...around.filter((line) => !line.includes(`<${mark}`)), ...data.headings];
	return { value: data.value, headings, mark };
}

/** The choice of Read As that would make rows of a text that stayed text. */
export function formatThatReads(text: string): string | undefined {
	const head = text.slice(0, FRAME_CHARACTERS);
	const signs: Array<[Format, boolean]> = [
		['table', TABLE_RULE.test(head)],
		['json', /^[ \t]*\[\s*\{/m.test(head)],
		['yaml', /^ *- [\w"' ]{1,60}:\s/m.test(head)],
		['csv', separatorOf(head).alike > (/, [a-z]/.test(head) ? 3 : 1)],
	];
	const reads = (format: Format): boolean =>
		text.length > TRIED_CHARACTERS || attempt(() => readText(text, format)) !== undefined;
	const [format] = signs.find(([one, isLikely]) => isLikely && reads(one)) ?? [];
	return format && formatName(format);
}
