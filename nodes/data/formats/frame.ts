// The words that servers put around their data, and what the reader of each format gives.

export interface TextData {
	/** A list or an object. */
	value: unknown;
	/** The lines beside it, such as "Found 3 rows:". */
	headings: string[];
	/** The name of the marks for untrusted data that it stood between. */
	mark?: string;
}

/** How far from either end of a text its frame is looked for. */
export const FRAME_CHARACTERS = 2000;
/** How a list or an object starts, in JSON and in Python. `[INFO]`, `[2 of 5]` and `{name}` do not. */
export const OPENING =
	/\{\s*["'}\d]|\[\s*(?:[[\]{("']|(?:-?\d[\d.e+-]*|true|false|null|None|NaN|-?Infinity)\s*[,\]])/i;
export const DATA_LINE = new RegExp(`^[ \\t]*(?:${OPENING.source})`, 'im');

const MARK = /<([\w-]{0,40}untrusted[\w-]{0,80})(?: [^<>\n]{0,200})?>(?=[ \t]*\r?\n|[[{])/i;
const FENCE = /^(`{3,8}) ?\w*[ \t]*\r?\n/m;

export function linesOf(...texts: string[]): string[] {
	return texts.flatMap((text) => text.split('\n').flatMap((line) => line.trim() || []));
}

/** `inner` stands between an opening near the start and its last closing, or else is the whole text. */
function between(text: string, opening: RegExp, closing: (name: string) => string) {
	const unframed = { name: undefined, inner: text, around: [], after: '' };
	const open = opening.exec(text.slice(0, FRAME_CHARACTERS));
	if (!open) return unframed;
	const start = open.index + open[0].length;
	const tail = Math.max(start, text.length - FRAME_CHARACTERS);
	const close = [...text.slice(tail).matchAll(new RegExp(closing(open[1]), 'gm'))].at(-1);
	if (!close) return unframed;
	const [before, inner] = [text.slice(0, open.index), text.slice(start, tail + close.index)];
	const after = text.slice(tail + close.index + close[0].length);
	// The opening may be part of a cell, or the first of several.
	const isQuoted = before.split('"').length % 2 === 0;
	if (isQuoted || DATA_LINE.test(`${before}\n${after}`) || opening.test(after)) return unframed;
	return { name: open[1], inner, around: linesOf(before, after), after };
}

/** Marks such as `<untrusted-data-77>` warn a model. The warning names them too, in mid-line. */
export const insideMarks = (text: string) =>
	between(text, MARK, (name) => `(?:^[ \\t]*|(?<=[\\]}]))</${name}(?: [^<>\\n]*)?>`);

export const insideFence = (text: string) => between(text, FENCE, (ticks) => `^${ticks}[ \\t]*$`);

/** Takes off the first lines for as long as they are blank or pass the test. */
export function afterLead(text: string, isLead: (line: string, below: string[]) => boolean) {
	const lines = text.slice(0, FRAME_CHARACTERS).split('\n');
	const count = lines.findIndex(
		(line, at) => line.trim() !== '' && !isLead(line.trimEnd(), lines.slice(at + 1, at + 3)),
	);
	const lead = lines.slice(0, Math.max(count, 0));
	const length = lead.reduce((sum, line) => sum + line.length + 1, 0);
	return { headings: linesOf(...lead), body: text.slice(length), skipped: lead.length };
}
