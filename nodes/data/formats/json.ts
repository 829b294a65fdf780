// JSON, one JSON object a line, and Python's spelling of either: alone, or beside some words.
import { isObject, parseJsonKeepingDigits, unfence } from '../../util';
import { DATA_LINE, FRAME_CHARACTERS, OPENING, type TextData, linesOf } from './frame';
import { parsePython } from './python';

const STARTS_AS_DATA = new RegExp(`^(?:${OPENING.source})`, 'i');
/** As in `Found 2 rows: [...]`. On a later line it would be one field of a record. */
const AFTER_A_LABEL = new RegExp(`^[^\\n[{]*: +(?=${OPENING.source})`, 'i');

function parse(text: string): unknown {
	// A parse that fails is slow, and most text shows at once that it is no JSON.
	if (!STARTS_AS_DATA.test(text)) return undefined;
	return parseJsonKeepingDigits(text) ?? parsePython(text);
}

function parseWholeOrByLine(text: string): unknown {
	const whole = parse(text);
	if (whole !== undefined || !text.startsWith('{')) return whole;
	const objects: unknown[] = [];
	for (const line of text.split(/\r\n?|\n/)) {
		if (line.trim() === '') continue;
		const value = parse(line.trim());
		if (!isObject(value)) return undefined;
		objects.push(value);
	}
	return objects;
}

/** The data must have its lines to itself, and be the only data there. */
export function findJson(given: string): (TextData & { after: string }) | undefined {
	const text = unfence(given);
	const head = text.slice(0, FRAME_CHARACTERS);
	const label = AFTER_A_LABEL.exec(head)?.[0];
	const start = label?.length ?? DATA_LINE.exec(head)?.index;
	if (start === undefined) return undefined;
	const tail = Math.max(start, text.length - FRAME_CHARACTERS);
	// A last line such as "[2 of 50 shown]" ends as data does.
	for (const { index } of [...text.slice(tail).matchAll(/[\]}][ \t]*$/gm)].slice(-2).reverse()) {
		const after = text.slice(tail + index + 1);
		if (DATA_LINE.test(after) || (label && after)) return undefined;
		const value = parseWholeOrByLine(text.slice(start, tail + index + 1).trim());
		if (value !== undefined)
			return { value, headings: linesOf(text.slice(0, start), after), after };
	}
	return undefined;
}
