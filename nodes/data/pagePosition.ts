// The two ends of a position: the tool's parameter that takes it, and the cursor in a result.
import { type Cases, itemCases, propertyCases, readSchema } from '../mcp';
import { invalid } from '../settings';
import { type JsonObject, shorten } from '../util';
import { keysOf, opened, outerPaths, valuesAt, withValueAt } from './fieldPath';
import { type Page, type Reading, idOfRow, wordsIn } from './page';

const LIKE_A_CURSOR =
	/next|cursor|continu|resume|bookmark|marker|scroll_?id|pag(?:e|ing|ination)_?token|last_?(?:id|key|evaluated)|(?:^|\.)(?:after|offset)$/i;
const POINTS_ELSEWHERE = /prev|before|start|first|sync|delta|has_?next|steps?$|actions?$/i;
const CURSOR_IN_WORDS = /cursor|next.?(?:page|token)|page.?token|has.?more|more .{0,20}available/i;

export interface PageParameter {
	isRequired: boolean;
	/** The value that the user gave it. */
	given: unknown;
	stated(keyword: string): unknown;
	/** The arguments of the call for that position. */
	at(position: unknown): JsonObject;
}

/** Most tools ignore a parameter that they do not know, and would just run again and again. */
export function pageParameterOf(schema: JsonObject, args: JsonObject, path: string): PageParameter {
	let cases: Cases = readSchema(schema).cases;
	// A name may hold brackets or dots itself, as `page[number]` does.
	const isOwnName = cases.some(({ properties }) => properties.has(path));
	const [given] = isOwnName ? [args[path]] : valuesAt(args, path);
	let isRequired = false;
	for (const [depth, key] of (isOwnName ? [path] : keysOf(path)).entries()) {
		const listed = [...new Set(cases.flatMap(({ properties }) => [...properties.keys()]))];
		const isOpen = cases.some((one) =>
			depth > 0 ? !one.isClosed : one.keyword('additionalProperties') || given !== undefined,
		);
		if (listed.length > 0 ? !listed.includes(key) : !isOpen) {
			const advice =
				listed.length > 0
					? `set Page Parameter to one of: ${shorten(listed.join(', '), 500)}`
					: 'if the tool takes it without saying so, give it a first value among the parameters';
			throw invalid(
				`Nothing was sent, because Paging is on and the tool has no parameter "${path}". Set Paging to Off, or ${advice}.`,
			);
		}
		isRequired = cases.some(({ required }) => required.has(key));
		cases = /^\d+$/.test(key) ? itemCases(cases)(Number(key)) : propertyCases(cases, key);
	}
	return {
		isRequired,
		given: given === null || given === '' ? undefined : given,
		stated: (keyword) => cases.map((one) => one.keyword(keyword)).find((v) => v !== undefined),
		at: (position) =>
			isOwnName && position !== undefined
				? { ...args, [path]: position }
				: withValueAt(args, path, position),
	};
}

function isCursor(value: unknown): boolean {
	return value !== undefined && value !== null && value !== '' && typeof value !== 'boolean';
}

/** The cursor is looked for in the data, beside it, in the result around it, and in the last row. */
export function cursorIn({ data, result, rows }: Page, field: string) {
	const holders = [data.value, data.facts, result, result._meta];
	const outer = holders.flatMap((holder) => valuesAt(holder, field).reverse());
	const own = valuesAt(rows.at(-1), field);
	const found = outer.length > 0 ? outer : own;
	const cursor = found.find(isCursor);
	if (cursor === undefined && found.includes(true)) {
		throw invalid(
			`The tool ran, but "${field}" in its result only says that there is more. Set Next Cursor Field to the field that holds the cursor, or choose another kind of Paging.`,
		);
	}
	return {
		cursor,
		hasField: found.length > 0,
		isOfRow: rows.at(-1) !== data.value && own.length > 0,
	};
}

/** What to do about a result that has a cursor, but not in `field`. Undefined if it shows none. */
export function adviseCursor(page: Page, field: string, parameter: string, reading: Reading) {
	const { data, result, rows } = page;
	const isLikely = (found: unknown, path: string): boolean =>
		isCursor(found) &&
		found !== 0 &&
		(typeof found !== 'object' || /key$/i.test(path)) &&
		(LIKE_A_CURSOR.test(path) || keysOf(path).at(-1) === parameter) &&
		!POINTS_ELSEWHERE.test(path) &&
		path !== field;
	const { content: _content, structuredContent: _structured, ...around } = result;
	const last = rows.at(-1) ?? {};
	const likely = [
		...[opened(data.value), data.facts, around].flatMap((holder) => outerPaths(holder, isLikely)),
		...Object.keys(last).filter((key) => /cursor|token/i.test(key) && isLikely(last[key], key)),
	];
	if (likely.length > 0) return `Set Next Cursor Field to: ${[...new Set(likely)].join(' or ')}.`;
	const words = [wordsIn(data.value) ?? '', ...data.headings].join('\n');
	const mention = CURSOR_IN_WORDS.exec(words);
	if (mention)
		return `Its text mentions "${mention[0]}". If that is a column, choose the format under Read As, and set Next Cursor Field to the column's name.`;
	const text = page.isEmpty ? undefined : wordsIn(data.value);
	if (text !== undefined && reading.readAs !== 'text')
		return `Choose the format of its text under Read As. It gave: ${shorten(reading.client.mask(text), 300)}`;
	if (!page.hasMore) return undefined;
	const id = Object.keys(last).find((key) => last[key] === idOfRow(last));
	return id
		? `If the tool goes on after the last row's ID, set Next Cursor Field to: ${id}.`
		: 'Check Next Cursor Field, or choose another kind of Paging.';
}
