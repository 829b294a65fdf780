// The ways in which servers give a list in pages, for property tests.
const fc = require('fast-check');
const { text } = require('./scriptedServer');

const SPLIT_FIELDS = { list: '', blocks: '', beside: '', object: 'rows', nested: 'data.rows' };

/** Each has the `parameters` that a user would set for it. */
const listStyles = fc
	.record({
		by: fc.constantFrom('page', 'offset', 'cursor', 'last id'),
		size: fc.integer({ min: 2, max: 4 }),
		firstPage: fc.constantFrom(0, 1),
		belowFirst: fc.constantFrom('first', 'empty', 'refusal'),
		shape: fc.constantFrom(...Object.keys(SPLIT_FIELDS)),
		tells: fc.constantFrom('nothing', 'more', 'total', 'own total', 'pages'),
		pastLast: fc.constantFrom('empty', 'words', 'facts', 'no content'),
		lastCursor: fc.constantFrom(null, '', undefined, '0', 'further'),
	})
	.filter(({ by, shape }) => by !== 'cursor' || !['list', 'blocks'].includes(shape))
	.map((style) => {
		const paging = style.by === 'last id' ? 'cursor' : style.by;
		const nextCursorField = style.by === 'last id' ? 'id' : 'next_cursor';
		const splitField = SPLIT_FIELDS[style.shape];
		return { ...style, parameters: { paging, nextCursorField, splitField } };
	});

function startOf({ by, size, firstPage }, rows, { page = firstPage, offset = 0, cursor }) {
	if (by === 'page') return (page - firstPage) * size;
	if (by === 'offset') return offset;
	if (by === 'cursor') return Number(cursor?.slice(1) ?? 0);
	return rows.findIndex(({ id }) => id === cursor) + 1;
}

/** The result that a server of this style gives for these arguments. */
function listAnswer(style, all, args) {
	const { size, shape, belowFirst, pastLast, lastCursor } = style;
	const asked = startOf(style, all, args);
	if (asked < 0 && belowFirst === 'refusal')
		return { ...text('page must be at least 1'), isError: true };
	const start = Math.max(asked, 0);
	const rows = asked < 0 && belowFirst === 'empty' ? [] : all.slice(start, start + size);
	const hasMore = start + size < all.length;
	const facts = {
		more: { has_more: hasMore },
		total: { total: all.length },
		'own total': { total: rows.length },
		pages: { pagination: { total_pages: Math.ceil(all.length / size) } },
		nothing: { limit: size },
	}[style.tells];
	const further = hasMore || (lastCursor === 'further' && rows.length > 0);
	const end = lastCursor === 'further' || start === 0 ? null : lastCursor;
	if (style.by === 'cursor') facts.next_cursor = further ? `c${start + size}` : end;

	if (rows.length === 0 && pastLast === 'words') return text('No results found.');
	if (rows.length === 0 && pastLast === 'facts') return text(facts);
	if (rows.length === 0 && pastLast === 'no content') return text();
	if (shape === 'blocks') return text(...rows);
	if (shape === 'beside') return text(rows, facts);
	return text(
		{ list: rows, object: { rows, ...facts }, nested: { data: { rows }, ...facts } }[shape],
	);
}

module.exports = { listAnswer, listStyles };
