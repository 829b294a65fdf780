// What paging needs to know of one page: its rows, and the cursor of the next.
import { opened, outerPaths, valuesAt } from '../../data/fieldPath';
import { plainTextOf } from '../../data/resultData';
import { rowsIn } from '../../data/rows';
import { Fault, type JsonObject, isObject, shorten } from '../../util';

const LIKE_A_CURSOR =
	/(?:^|\.)(?:next|cursor|[^.]*(?:next_?(?:cursor|page|token)|end_?cursor|continuation)[^.]*)$/i;

function isCursor(value: unknown): boolean {
	return value !== undefined && value !== null && value !== '' && typeof value !== 'boolean';
}

/** Finds the rows that count towards the end and the offset, in the pages of one item. */
export class PageRows {
	/** What the pages so far have been: lists of rows, or objects. */
	private shape?: 'list' | 'object';

	/** @param cursorField Empty unless the paging is by cursor. */
	constructor(
		private readonly splitField: string,
		private readonly cursorField: string,
	) {}

	of(value: unknown): unknown[] {
		if (value === undefined || (isObject(value) && Object.keys(value).length === 0)) return [];
		const text = plainTextOf(value);
		if (text === undefined) this.shape ??= Array.isArray(value) ? 'list' : 'object';
		else if (this.shape) {
			throw new Fault(
				'invalid-settings',
				`The tool gave text in place of rows: ${shorten(text, 300)}`,
			);
		}
		if (this.splitField !== '' || !isObject(value)) return rowsIn(value, this.splitField);
		// Where each row is a text block, a last page of one row is no list.
		if (this.shape === 'list') return [value];
		return this.cursorField === '' ? this.onlyList(value) : this.wholeUnlessEmpty(value);
	}

	private onlyList(page: JsonObject): unknown[] {
		const lists = outerPaths(page, Array.isArray);
		if (lists.length === 1) return rowsIn(page, lists[0]);
		if (lists.length === 0) return [page];
		throw new Fault(
			'invalid-settings',
			`The tool ran, but paging cannot tell which list in its result holds the rows. Set Output to Data, and the option Split Field to one of: ${lists.join(', ')}.`,
		);
	}

	/** A cursor needs no count. The page may be a part of a document, with an empty list beside it. */
	private wholeUnlessEmpty(page: JsonObject): unknown[] {
		const cursors = valuesAt(page, this.cursorField);
		const isContent = (found: unknown): boolean =>
			(typeof found === 'string' || Array.isArray(found)) &&
			found.length > 0 &&
			!cursors.includes(found);
		const isEmpty =
			outerPaths(page, Array.isArray).length > 0 && outerPaths(page, isContent).length === 0;
		return isEmpty ? [] : [page];
	}
}

/** The cursor is looked for in the data, in a block beside the rows, and in the result around them. */
export function nextCursor(value: unknown, result: JsonObject, field: string) {
	const found = [value, result, result._meta].flatMap((holder) =>
		valuesAt(holder, field).slice(-1),
	);
	const cursor = found.find(isCursor);
	if (cursor === undefined && found.includes(true)) {
		throw new Fault(
			'invalid-settings',
			`The tool ran, but "${field}" in its result only says that there is more. Set Next Cursor Field to the field that holds the cursor, or choose another kind of Paging.`,
		);
	}
	return { cursor, hasField: found.length > 0 };
}

/** Counted as one row, a page of text would be followed by one that starts at its second row. */
export function refuseUncounted(value: unknown): void {
	const text = plainTextOf(value);
	if (text === undefined) return;
	throw new Fault(
		'invalid-settings',
		`The tool ran, but Paging By Offset cannot count rows in plain text. Have the tool give JSON, or choose another kind of Paging. It gave: ${shorten(text, 300)}`,
	);
}

/** A mistyped field would end the paging after one page, as if there were no more. */
export function refuseMissedCursor(value: unknown, field: string): void {
	const others = outerPaths(
		opened(value),
		(found, path) => typeof found !== 'object' && isCursor(found) && LIKE_A_CURSOR.test(path),
	);
	if (others.length === 0) return;
	throw new Fault(
		'invalid-settings',
		`The tool ran, but its result has no field "${field}", so only the first page would be read. Set Next Cursor Field to: ${others.join(' or ')}.`,
	);
}
