// CSV and Markdown tables. Cells stay text, and a row of another width is an error, never a guess.
import { type JsonObject, LIMITS, shorten, tooManyValues } from '../../util';
import { FRAME_CHARACTERS, type TextData, afterLead, linesOf } from './frame';
import { csvLibrary } from './libraries';

const SEPARATORS = ['\t', ',', ';', '|'];
/** The line under a table's header: `|---|:-:|`, or `---+---` from psql. */
export const TABLE_RULE = /^(?=.*[|+])[ \t|+:]*-[-\t |+:]*\r?$/m;
const SENTENCE = /: |[.!:]$/;
/** After a blank line, or as psql counts its rows. */
const CLOSING_WORDS = /\n(?:[ \t]*\r?\n([^\n]+)|(\(\d+ rows?\)))\s*$/;

/** A column without a name, or with an earlier one's, gets a name of its own. */
export function namedRows(header: string[], records: unknown[][]): JsonObject[] {
	if (header.length * records.length > LIMITS.values) throw tooManyValues();
	const taken = new Set(header);
	const used = new Set<string>();
	const names = header.map((given, index) => {
		let name = given;
		if (name === '' || used.has(name)) {
			name = `${given || 'column'}_${index + 1}`;
			while (taken.has(name)) name += '_';
		}
		used.add(name);
		return name;
	});
	return records.map((cells) =>
		Object.fromEntries(names.map((name, index) => [name, cells[index] ?? null])),
	);
}

function wrongWidth(cells: string[], header: string[]): Error {
	const [row, names] = [cells, header].map((line) => shorten(line.join(' | '), 200));
	return new Error(
		`The row "${row}" has ${cells.length} cells, but the header "${names}" has ${header.length}.`,
	);
}

/** The separator that cuts most of the first lines alike, and then into most cells. */
export function separatorOf(text: string) {
	// Quoted text holds no separator.
	const head = text.slice(0, 20 * FRAME_CHARACTERS).replace(/"[^"]*"?/g, '_');
	const lines = head.split(/[\r\n]+/, 20).filter((line) => line.trim() !== '');
	const cuts = SEPARATORS.flatMap((separator) => {
		const widths = lines.map((line) => line.split(separator).length).filter((width) => width > 1);
		const countOf = (width: number): number => widths.filter((other) => other === width).length;
		return widths.map((width) => ({ separator, width, alike: countOf(width) }));
	});
	const best = cuts.sort((a, b) => b.alike - a.alike || b.width - a.width).at(0);
	return { separator: ',', width: 1, alike: 0, ...best, lines: lines.length };
}

/** The table without the words above and below it. */
function bareCsv(text: string) {
	const { separator, width, alike, lines } = separatorOf(text);
	// Among lines of one cell, a line with a comma is a broken row and no header.
	const hasColumns = alike > 0 && alike * 2 >= Math.min(lines - 1, 8);
	const { body, headings, skipped } = afterLead(text, (line, [next, third]) => {
		const cells = line.split(separator);
		const isLabel =
			line.endsWith(':') && (cells.length !== width || !hasColumns || /, /.test(line));
		const isTitle = hasColumns ? !line.startsWith(separator) : line.startsWith('# ');
		const isSentence = line.includes(', ') && next?.trim() === '' && !third?.includes(', ');
		return isLabel || isSentence || cells.filter(Boolean).length < (isTitle ? 2 : 1);
	});
	const [closing = '', words, count] = CLOSING_WORDS.exec(body.slice(-FRAME_CHARACTERS)) ?? [];
	const isWords = hasColumns && words?.includes(separator) === false && !words.includes('"');
	const table = count || isWords ? body.slice(0, -closing.length) : body;
	const below = linesOf(body.slice(table.length));
	return { table, separator, skipped, headings: [...headings, ...below] };
}

export function readCsv(text: string): TextData | undefined {
	const { table, separator, skipped, headings } = bareCsv(text.replace(/^sep=.\r?\n/i, ''));
	const [first, second = ''] = table.slice(0, FRAME_CHARACTERS).split('\n');
	if (first.includes('|') && TABLE_RULE.test(second))
		throw new Error('It is a table, so set Read As to Markdown Table.');
	let cells = 0;
	// The blank lines keep the numbers in the library's errors right.
	const [names = [], ...records] = csvLibrary().parse('\n'.repeat(skipped) + table, {
		delimiter: separator,
		record_delimiter: ['\r\n', '\n', '\r'],
		relax_column_count: true,
		relax_quotes: true,
		trim: first.includes(`${separator} `),
		skip_empty_lines: true,
		on_record: (record) => {
			if ((cells += record.length) > LIMITS.values) throw tooManyValues();
			return record;
		},
	});
	const header = names.map((name) => name.trim());
	const rows = records.filter((row) => row.some((cell) => cell.trim() !== ''));
	// A line of words, such as "No rows found.", would pass for the header of an empty table.
	if (areWords(first, rows.length > 0, header.length)) return undefined;
	const odd = rows.find((row) => row.length !== header.length);
	if (odd) throw wrongWidth(odd, header);
	while (header.at(-1) === '' && rows.every((row) => row[header.length - 1] === '')) header.pop();
	// The first may be an index, as pandas writes one.
	if (header.includes('', 1))
		throw new Error(`Its first line must name each column, but is: ${shorten(first, 200)}`);
	return { value: namedRows(header, rows), headings };
}

function areWords(firstLine: string, hasRows: boolean, width: number): boolean {
	if (hasRows) return width === 1 && SENTENCE.test(firstLine.trim());
	return width < 2 || SENTENCE.test(firstLine.trim()) || firstLine.includes(', ');
}

/** @param header Shows whether the lines have a bar at each end, or an empty cell there. */
function cellsOf(line: string, header: string): string[] {
	const bare = /^\||\|$/.test(header) ? line.replace(/^\||(?<!\\)\|$/g, '') : line;
	return bare.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

export function readTable(text: string): TextData | undefined {
	const lines = linesOf(text.replace(/\r\n?/g, '\n'));
	const rule = lines.findIndex((line, at) => TABLE_RULE.test(line) && lines[at - 1]?.includes('|'));
	if (rule === -1) return undefined;
	const header = cellsOf(lines[rule - 1], lines[rule - 1]);
	const bar = lines[rule - 1].startsWith('|') ? /^\||\|$/ : /\|/;
	const end = lines.findLastIndex((line) => bar.test(line)) + 1;
	// A box's borders, as MySQL draws them, are no rows.
	const rows = lines.slice(rule + 1, end).filter((line) => !/^\+-[-+]*$/.test(line));
	if (header.length * rows.length > LIMITS.values) throw tooManyValues();
	const records = rows.map((line) => {
		if (!line.includes('|') || line === lines[rule] || /^[|: ]*---[-|: ]*$/.test(line))
			throw new Error(`It holds more than one table, or a broken row, at "${shorten(line, 200)}".`);
		const cells = cellsOf(line, lines[rule - 1]);
		if (cells.length !== header.length) throw wrongWidth(cells, header);
		return cells;
	});
	const beside = [...lines.slice(0, rule - 1), ...lines.slice(Math.max(end, rule + 1))];
	return {
		value: namedRows(header, records),
		headings: beside.filter((line) => !TABLE_RULE.test(line)),
	};
}
