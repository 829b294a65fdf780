const fc = require('fast-check');
const { run } = require('../../support/engine');
const { listAnswer, listStyles } = require('../../support/pagedList');
const { text } = require('../../support/scriptedServer');
const {
	PAGED_ROWS,
	PAGE_PARAMETERS,
	fivePages,
	hintsOf,
	startWorkTool,
} = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const splitField = 'data.rows';

async function page(answer, parameters, properties = PAGE_PARAMETERS) {
	const server = await startWorkTool(answer, { properties });
	return { ...(await run(chain(server.step(parameters)))), sent: server.sent };
}

test.each([
	['cursor', [undefined, 'c2', 'c3', 'c4', 'c5']],
	['page', [undefined, 1, 2, 3, 4, 5, 6]],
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
	const fromZero = ({ page: number = 0 }) => fivePages({ page: number + 1 });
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
		{ query: { type: 'object' } },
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
const inWords = ({ page: number = 1 }) => text(number === 1 ? [{ id: 1 }] : 'Try later');
const failing = (args) => (args.page === 3 ? { ...text('Gone'), isError: true } : fivePages(args));

test.each([
	[{ paging: 'page' }, () => fivePages({}), 3, /Page 2 is the same.*"page"/],
	[{ paging: 'cursor' }, circling, 2, /Page 2 gave a cursor that was already used/],
	[{ paging: 'cursor', maxPages: 4 }, fivePages, 4, /after 4, which is Max Pages/],
	[{ paging: 'cursor', nextCursorField: 'next' }, fivePages, 1, /Next Cursor Field to: nextCursor/],
	[{ paging: 'page' }, failing, 4, /^Page 3: .*Gone/],
	[{ paging: 'page', options: {} }, inWords, 3, /^Page 2: .*text in place of rows: Try later/],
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

const ids = (...all) => all.map((one) => ({ id: one }));
const ROWS = { options: { splitField: 'rows' } };
const BY_PAGE = { paging: 'page', toolParameters: '{"page": 1}' };
const BY_CURSOR = { paging: 'cursor', nextCursorField: 'next' };
const refused = (words) => ({ ...text(words), isError: true });

/** The nth call gets the nth reply, which is a result or its text. Then the last one repeats. */
function replay(replies, parameters, properties) {
	let calls = 0;
	const answer = () => {
		const reply = replies[Math.min(calls++, replies.length - 1)];
		return reply.content ? reply : text(reply);
	};
	return page(answer, parameters, properties);
}

test.each([
	['offset', { channel: {}, text: {} }, /no parameter "offset".*one of: channel, text/],
	['page', {}, /no parameter "page"/],
	['query.after', { query: { properties: { before: {} } } }, /one of: before/],
	['Page', { page: {} }, /one of: page/],
])('a tool without the parameter %s is never called', async (pageParameter, properties, words) => {
	const { error, sent } = await replay(['Sent'], { paging: 'offset', pageParameter }, properties);

	expect(error.message).toMatch(words);
	expect(sent).toEqual([]);
});

test('a name with brackets is sent as the tool lists it', async () => {
	const parameters = { paging: 'offset', pageParameter: 'page[offset]' };

	const { sent } = await replay([ids(1), []], parameters, { 'page[offset]': {} });

	expect(sent).toEqual([{ 'page[offset]': 0 }, { 'page[offset]': 1 }]);
});

test.each([
	{ error: 'upstream timeout' },
	{ ok: false, rows: null, why: 'upstream timeout' },
	{ rows: [], errors: [{ message: 'upstream timeout' }] },
	{ rows: ids(3), error: { message: 'upstream timeout' } },
	{ status: 'error', message: 'upstream timeout', rows: [] },
	{ code: 504, msg: 'upstream timeout', rows: null },
	{ message: 'upstream timeout' },
	{ message: 'upstream timeout', rows: [] },
	{ detail: 'upstream timeout', rows: null },
	[{ error: 'upstream timeout', id_of_request: 7 }],
	'upstream timeout',
	'No results found: upstream timeout',
])('the page %j fails with its words, whatever the shape of the rows', async (reply) => {
	for (const [first, parameters] of [
		[
			{ rows: ids(1, 2), next: 'c' },
			{ ...BY_PAGE, ...ROWS },
		],
		[
			{ rows: ids(1, 2), next: 'c' },
			{ ...BY_CURSOR, ...ROWS },
		],
		[{ rows: ids(1, 2), next: 'c' }, BY_CURSOR],
		[{ rows: ids(1, 2) }, BY_PAGE],
		[ids(1, 2), { paging: 'offset' }],
	]) {
		const { error } = await replay([first, reply, []], parameters);

		expect(error?.message).toMatch(/^Page 2: .*upstream timeout/s);
	}
});

test.each([BY_PAGE, BY_CURSOR])(
	'with %j, words in place of the first page fail',
	async (parameters) => {
		expect((await replay(['Busy', ids(3), []], parameters)).error.message).toContain('Busy');
	},
);

test.each([
	{ detail: 'Who are you?' },
	{ message: 'Who are you?', status: '401', documentation_url: 'x' },
	'Could not connect. Who are you?\n[]',
])('%j in place of the first page fails', async (reply) => {
	for (const parameters of [BY_PAGE, BY_CURSOR])
		expect((await replay([reply, text()], parameters)).error.message).toContain('Who are you?');
});

test('two lines of words after a page of CSV are no row', async () => {
	const replies = ['id,name\n1,Ann', 'Service unavailable\nPlease wait', 'id,name'];

	const { error } = await replay(replies, { ...BY_PAGE, options: { readAs: 'csv' } });

	expect(error.message).toMatch(/^Page 2: .*Please wait/);
});

test('a line of words as the only page fails, unless it is read as text', async () => {
	const asText = await replay(['Busy', text()], { ...BY_PAGE, options: { readAs: 'text' } });

	expect((await replay(['Busy', text()], BY_PAGE)).error.message).toMatch(/Read As.*Busy/);
	expect(asText.json('Call')).toEqual([{ text: 'Busy' }]);
});

test('a listing without rows is empty in a chosen format too', async () => {
	const { json } = await replay(['No issues found.'], { ...BY_PAGE, options: { readAs: 'csv' } });

	expect(json('Call')).toEqual([]);
});

test('pages of text are items', async () => {
	const { json } = await replay(['Part one', 'Part two', 'No more pages.'], BY_PAGE);

	expect(json('Call')).toEqual([{ text: 'Part one' }, { text: 'Part two' }]);
});

test('a row that tells of an error or a total is a row', async () => {
	const log = [1, 2, 3].map((n) => ({ id: n, error: 'disk full', total: 90 }));

	const several = await replay([text(log[0], log[1]), log[2], text()], BY_PAGE);
	const single = await replay([...log, text()], BY_PAGE);

	expect([several.json('Call'), single.json('Call')]).toEqual([log, log]);
});

test.each([
	[{ rows: ids(1), has_more: true }, /set Next Cursor Field to: id/],
	[{ rows: ids(1), has_more: 1 }, /set Next Cursor Field to: id/],
	[{ rows: ids(1), hasMore: 'True' }, /set Next Cursor Field to: id/],
	[{ rows: ids(1), IsTruncated: true }, /set Next Cursor Field to: id/],
	[{ rows: ids(1), done: false }, /set Next Cursor Field to: id/],
	[text({ rows: ids(1) }, 'Showing 1 of 50.'), /set Next Cursor Field to: id/],
	[{ rows: [{ name: 'a' }], page: 1, total_pages: 3 }, /another kind of Paging/],
	[{ rows: [{ name: 'a' }], totalHits: 9 }, /another kind of Paging/],
	[{ rows: ids(1), paging: { next: { after: 'x' } } }, /Field to: paging.next.after/],
	[{ rows: ids(1), next: null, resume: 'x' }, /Field to: resume/],
	[{ rows: [{ name: 'a', Cursor: 'x' }] }, /Field to: Cursor/],
	[{ rows: [{ name: 'a' }], meta: { total_count: 9 } }, /Check Next Cursor Field/],
	[text({ rows: ids(1) }, 'Next cursor: x'), /mentions "Next cursor"|mentions "cursor"/],
	[{ ...text({ rows: ids(1) }), _meta: { nextPageToken: 'x' } }, /Field to: _meta.nextPageToken/],
])('%j has more, and no cursor in its field', async (reply, advice) => {
	expect((await replay([reply], { ...BY_CURSOR, ...ROWS })).error.message).toMatch(advice);
});

test('a cursor in CSV is pointed out, and followed once it is read', async () => {
	const replies = ['id,Cursor\n1,\n2,c2', 'id,Cursor\n3,'];
	const read = { paging: 'cursor', nextCursorField: 'Cursor', options: { readAs: 'csv' } };

	expect((await replay(replies, BY_CURSOR)).error.message).toMatch(/"Cursor".*Read As/);
	expect((await replay(replies, read)).json('Call').map((row) => row.id)).toEqual(['1', '2', '3']);
});

const [FULL, SHORT] = [{ rows: ids(1, 2) }, { rows: ids(3) }];
const counted = (reply) => ({ ...reply, total: 3 });

test.each([
	[
		'an empty page with a cursor',
		BY_CURSOR,
		[{ ...FULL, next: 'a' }, { rows: [], next: 'b' }, SHORT],
	],
	['an omitted list with a cursor', BY_CURSOR, [{ next: 'a' }, { ...FULL, next: 'b' }, SHORT]],
	[
		'a cursor back at 0',
		BY_CURSOR,
		[
			{ ...FULL, next: '7' },
			{ ...SHORT, next: '0' },
		],
	],
	[
		'a cursor that stays',
		BY_CURSOR,
		[
			{ ...FULL, next: 'a' },
			{ ...SHORT, next: 'b' },
			{ rows: [], next: 'b' },
		],
	],
	[
		'a cursor beside "no more"',
		BY_CURSOR,
		[
			{ ...FULL, next: 'a' },
			{ ...SHORT, next: 'b', hasMore: false },
		],
	],
	['an empty page with more', BY_PAGE, [FULL, { rows: [], has_more: true }, SHORT, {}]],
	[
		'lists as JSON text',
		BY_PAGE,
		[{ rows: '[{"id":1},{"id":2}]' }, { rows: '[{"id":3}]' }, { rows: '[]' }],
	],
	['"ok" as the error', BY_PAGE, [{ ...FULL, errcode: 0, errmsg: 'ok' }, SHORT, { rows: [] }]],
	['a total alone', BY_PAGE, [FULL, SHORT, { total: 3 }]],
	['words', BY_PAGE, [FULL, SHORT, 'No results found.']],
	["Go's empty list", BY_PAGE, [FULL, SHORT, 'null']],
	['words as an error', BY_PAGE, [FULL, SHORT, refused('Page 3 is out of range')]],
	['words in a field', BY_PAGE, [FULL, SHORT, { message: 'No more issues' }]],
	['any words after the total', BY_PAGE, [counted(FULL), counted(SHORT), 'Keine Treffer']],
	['the last page again', BY_PAGE, [FULL, SHORT]],
	['exactly Max Pages', { ...BY_PAGE, maxPages: 2 }, [FULL, SHORT, { rows: [] }]],
	['a total of the page', BY_PAGE, [{ ...FULL, total: 2 }, { ...SHORT, total: 1 }, { total: 0 }]],
	['a row pushed down by a new one', BY_PAGE, [FULL, { rows: ids(2, 3) }, { rows: null }]],
])('with %s, each row comes once', async (_, parameters, replies) => {
	const { json, error } = await replay(replies, { ...parameters, ...ROWS });

	expect(error).toBeUndefined();
	expect(json('Call')).toEqual(ids(1, 2, 3));
});

test.each([[{ rows: [] }], ['No results found.'], [{ total: 3 }], [refused('No more rows')]])(
	'the page %j is no end before the total is reached',
	async (reply) => {
		const { error } = await replay([counted(FULL), reply], { ...BY_PAGE, ...ROWS });

		expect(error.message).toMatch(/counts 3 in all|No more rows/);
	},
);

test('a scan that ends at once, and a listing without rows', async () => {
	const scan = { ...BY_CURSOR, ...ROWS, toolParameters: '{"cursor": "0"}' };

	for (const parameters of [scan, { ...BY_CURSOR, ...ROWS }])
		expect((await replay([{ ...FULL, next: '0' }], parameters)).json('Call')).toEqual(FULL.rows);
	for (const reply of ['No issues found.', { total: 0 }, { rows: [] }, text()])
		expect((await replay([reply], { paging: 'page', ...ROWS })).json('Call')).toEqual([]);
});

test('a tool that gives everything unless it is asked for a page', async () => {
	const answer = ({ page: n }) =>
		text(n === undefined ? PAGED_ROWS : PAGED_ROWS.slice(n * 4, n * 4 + 4));

	expect((await page(answer, { paging: 'page' })).json('Call')).toEqual(PAGED_ROWS);
});

test('any list, in any style, gives exactly its rows, or fails if a page does', async () => {
	let answer;
	const plain = await startWorkTool((args) => answer(args), { properties: PAGE_PARAMETERS });
	const inputSchema = { type: 'object', properties: PAGE_PARAMETERS, required: ['page'] };
	const methods = { 'tools/list': () => ({ tools: [{ name: 'work', inputSchema }] }) };
	const strict = await startWorkTool((args) => answer(args), { methods });
	const failures = [
		refused('Busy'),
		text({ error: 'Busy' }),
		text({ ok: false, rows: null }),
		text('Error: Busy'),
	];
	const failure = fc.option(fc.tuple(fc.nat(5), fc.constantFrom(...failures)), { freq: 2 });

	await fc.assert(
		fc.asyncProperty(
			listStyles,
			fc.nat(13),
			fc.boolean(),
			failure,
			async (style, count, isStrict, fails) => {
				const rows = Array.from({ length: count }, (_, n) => ({ id: n + 1, name: `Row ${n}` }));
				let [calls, hasFailed] = [0, false];
				answer = (args) => {
					if (calls++ !== fails?.[0]) return listAnswer(style, rows, args);
					hasFailed = true;
					return fails[1];
				};
				const { splitField: split, ...paging } = style.parameters;
				const server = isStrict && style.by === 'page' ? strict : plain;

				const { error, json } = await run(
					chain(server.step({ ...paging, options: { splitField: split } })),
				);

				if (error) expect([hasFailed, error.message]).toEqual([true, expect.any(String)]);
				else expect(json('Call')).toEqual(rows);
			},
		),
		{ seed: Number(process.env.SEED ?? 21), numRuns: Number(process.env.RUNS ?? 250) },
	);
}, 180_000);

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
