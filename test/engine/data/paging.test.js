const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const { PAGED_ROWS, fivePages, hintsOf, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const splitField = 'data.rows';

async function page(answer, parameters, properties) {
	const server = await startWorkTool(answer, { properties });
	return { ...(await run(chain(server.step(parameters)))), sent: server.sent };
}

test.each([
	['cursor', [undefined, 'c2', 'c3', 'c4', 'c5']],
	['page', [1, 2, 3, 4, 5, 6]],
	['offset', [0, 3, 5, 8, 10, 11]],
])('by %s, all rows come in order', async (paging, positions) => {
	const { json, sent } = await page(fivePages, {
		paging,
		toolParameters: '{"q": "x"}',
		options: { splitField },
	});

	expect(json('Call')).toEqual(PAGED_ROWS);
	expect(sent).toEqual(positions.map((position) => ({ q: 'x', [paging]: position })));
});

test('the first page is the one that the user or the tool names', async () => {
	const fromZero = ({ page: number }) => fivePages({ page: number + 1 });
	const parameters = { paging: 'page', options: { splitField } };

	const byTool = await page(fromZero, parameters, { page: { type: 'integer', minimum: 0 } });
	const byUser = await page(fivePages, { ...parameters, toolParameters: '{"page": "4"}' });

	expect(byTool.json('Call')).toEqual(PAGED_ROWS);
	expect(byUser.json('Call')).toEqual(PAGED_ROWS.slice(8));
});

test('nested names, a long cursor, and one text block a row', async () => {
	const nested = await page(
		({ query }) =>
			text(query ? '{"rows": [2]}' : '{"rows": [1], "info": {"end": 7310582946120573441}}'),
		{
			paging: 'cursor',
			pageParameter: 'query.after',
			nextCursorField: 'info.end',
			options: { splitField: 'rows' },
		},
	);
	const rows = [1, 2, 3].map((id) => ({ id, tags: [] }));
	const blocks = await page(({ offset }) => text(...rows.slice(offset, offset + 2)), {
		paging: 'offset',
	});

	expect(nested.json('Call')).toEqual([{ value: 1 }, { value: 2 }]);
	expect(nested.sent[1]).toEqual({ query: { after: '7310582946120573441' } });
	expect(blocks.json('Call')).toEqual(rows);
});

test('with the full result, each page is an item', async () => {
	const { json } = await page(fivePages, { paging: 'page', output: 'result' });

	expect(json('Call')).toEqual([1, 2, 3, 4, 5].map((n) => ({ result: fivePages({ page: n }) })));
});

let id = 0;
const circling = () => text({ data: { rows: [id++] }, nextCursor: 'again' });
const inWords = ({ page: number }) => text(number === 1 ? [{ id: 1 }] : 'No more');
const failing = (args) => (args.page === 3 ? { ...text('Gone'), isError: true } : fivePages(args));

test.each([
	[{ paging: 'page', pageParameter: 'p' }, fivePages, 2, /Page 2 is the same.*"p"/],
	[{ paging: 'cursor' }, circling, 2, /Page 2 gave a cursor that was already used/],
	[{ paging: 'cursor', maxPages: 4 }, fivePages, 4, /after 4, which is Max Pages/],
	[{ paging: 'cursor', nextCursorField: 'next' }, fivePages, 1, /Next Cursor Field to: nextCursor/],
	[{ paging: 'page' }, failing, 3, /^Page 3: .*Gone/],
	[{ paging: 'page', options: {} }, inWords, 2, /^Page 2: .*text in place of rows: No more/],
	[
		{ paging: 'page', options: {} },
		() => text({ a: [1], b: [] }),
		1,
		/Split Field to one of: a, b/,
	],
	[
		{ paging: 'cursor', nextCursorField: 'hasMore' },
		() => text({ data: { rows: [1] }, hasMore: true, after: 'c2' }),
		1,
		/"hasMore" in its result only says that there is more/,
	],
	[
		{ paging: 'offset', options: {} },
		({ offset }) => text(['Ann', 'Bob', 'Cy'].slice(offset, offset + 2).join('\n')),
		1,
		/cannot count rows in plain text.*Ann/,
	],
	[{ paging: 'page', pageParameter: ' ' }, fivePages, 0, /Page Parameter is empty/],
])('%j is never a silent cut', async (parameters, answer, calls, message) => {
	const { error, sent } = await page(answer, { options: { splitField }, ...parameters });

	expect(error.message).toMatch(message);
	expect(sent).toHaveLength(calls);
});

test('an empty page ends the paging, with a warning if it has a new cursor', async () => {
	const answer = ({ cursor }) => text({ rows: cursor ? [] : [1], nextCursor: `c${id++}` });

	const split = await page(answer, { paging: 'cursor', options: { splitField: 'rows' } });
	const whole = await page(answer, { paging: 'cursor' });

	expect(split.json('Call')).toEqual([{ value: 1 }]);
	expect(hintsOf(split)).toEqual([expect.stringMatching(/page 2, which was empty/)]);
	expect(whole.json('Call')).toMatchObject([{ rows: [1] }]);
});

test('a page of a document is not empty for an empty list beside its text', async () => {
	const answer = ({ cursor }) =>
		text({ body: `Part ${cursor}`, tags: [], nextCursor: !cursor && 2 });

	expect((await page(answer, { paging: 'cursor' })).json('Call')).toHaveLength(2);
});

test('on request, the rows before a refused page are kept, with a warning', async () => {
	const options = { splitField, keepPartialPages: true };

	const execution = await page(failing, { paging: 'page', options });

	expect(execution.json('Call')).toEqual(PAGED_ROWS.slice(0, 5));
	expect(hintsOf(execution)).toEqual([expect.stringMatching(/may be missing. Page 3: .*Gone/)]);
});

test('on request, the rows up to Max Pages are kept, with a warning', async () => {
	const options = { splitField, keepPartialPages: true };

	const { json, runData } = await page(fivePages, { paging: 'cursor', maxPages: 2, options });

	expect(json('Call')).toEqual(PAGED_ROWS.slice(0, 5));
	expect(runData.Call[0].hints).toMatchObject([
		{ type: 'warning', message: expect.stringContaining('Max Pages') },
	]);
});
