// What paging needs to know of one page: its rows, and the cursor of the next.
import { Fault, type JsonObject, isObject } from '../../mcp';
import { opened, pathsWhere, valuesAt } from '../../shared/output/fieldPath';
import { rowsIn } from '../../shared/output/rows';

const LIKE_A_CURSOR =
	/(?:^|\.)(?:next|cursor|[^.]*(?:next_?(?:cursor|page|token)|end_?cursor|continuation)[^.]*)$/i;

/** Paths that do not lead through a list, and so belong to the page and not to a row. */
function outerPaths(value: unknown, test: (found: unknown, path: string) => boolean): string[] {
	return Array.isArray(value) ? [] : pathsWhere(value, test, { intoLists: false });
}

function isCursor(value: unknown): boolean {
	return value !== undefined && value !== null && value !== '' && typeof value !== 'boolean';
}

/**
 * The rows that count towards the end and the offset. Without Split Field they are the page's only
 * list. Paging by cursor needs no count, so there a page without Split Field counts as one row.
 */
export function rowsOfPage(value: unknown, splitField: string, byCursor: boolean): unknown[] {
	if (value === undefined || (isObject(value) && Object.keys(value).length === 0)) return [];
	if (splitField !== '' || !isObject(value)) return rowsIn(value, splitField);
	const lists = byCursor ? [] : outerPaths(value, Array.isArray);
	if (lists.length === 1) return rowsIn(value, lists[0]);
	if (lists.length === 0) return [value];
	throw new Fault(
		'invalid-settings',
		`The tool ran, but paging cannot tell which list in its result holds the rows. Set Output to Data, and the option Split Field to one of: ${lists.join(', ')}.`,
	);
}

/** The cursor is looked for in the data, in a block beside the rows, and in the result around them. */
export function nextCursor(value: unknown, result: JsonObject, field: string) {
	const found = [value, result, result._meta].flatMap((holder) =>
		valuesAt(holder, field).slice(-1),
	);
	return { cursor: found.find(isCursor), hasField: found.length > 0 };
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
