const { run } = require('../../support/engine');
const { httpStatus, text } = require('../../support/scriptedServer');
const { AUTO_MAP, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const listOf = (type) => ({ type: 'array', items: { type } });
const properties = {
	table: { type: 'string' },
	rows: listOf('object'),
	ids: listOf('integer'),
	body: { type: 'object', properties: { rows: listOf('object') } },
};
const numbered = (length) => Array.from({ length }, (_, n) => ({ n }));
const pairs = (...items) => items.map((item) => ({ item }));
const binary = [{ data: { data: 'QQ==', mimeType: 'text/plain' } }];
const failure = { ...text('Duplicate key'), isError: true };

async function load(items, { options, ...parameters } = {}, { answer, ...settings } = {}) {
	const server = await startWorkTool(answer ?? (() => text({ ok: true })), { properties });
	const all = { ...parameters, options: { itemsParameter: 'rows', itemsPerCall: 3, ...options } };
	return {
		...(await run(chain(server.step(all, settings)), { items, binary })),
		sent: server.sent,
	};
}

test('items go in calls of 100 beside the other arguments, unless another size is set', async () => {
	const items = numbered(250);
	const options = { itemsPerCall: undefined, concurrency: 3 };

	const { sent } = await load(items, { toolParameters: '{"table": "t", "rows": []}', options });

	expect(sent.toSorted((a, b) => a.rows[0].n - b.rows[0].n)).toEqual(
		[0, 100, 200].map((at) => ({ table: 't', rows: items.slice(at, at + 100) })),
	);
});

test('each output is paired with the items of its call', async () => {
	const { items } = await load(numbered(4), {}, { answer: ({ rows }) => text(rows.slice(0, 2)) });

	expect(items('Call')).toEqual([
		{ json: { n: 0 }, pairedItem: pairs(0, 1, 2) },
		{ json: { n: 1 }, pairedItem: pairs(0, 1, 2) },
		{ json: { n: 3 }, pairedItem: { item: 3 } },
	]);
});

test("no item is sent with another's arguments", async () => {
	const items = ['a', 'a', 'b', '"', 'b'].map((to) => ({ to }));
	const toolParameters = '={{ $json.to === \'"\' ? "[" : { table: $json.to } }}';

	const { sent, json } = await load(
		items,
		{ toolParameters },
		{ onError: 'continueRegularOutput' },
	);

	expect(sent).toEqual([
		{ table: 'a', rows: items.slice(0, 2) },
		{ table: 'b', rows: [items[2]] },
		{ table: 'b', rows: [items[4]] },
	]);
	expect(json('Call')[2]).toEqual({ error: expect.stringContaining('not valid JSON') });
});

test.each([
	[{ options: { itemsParameter: ' body.rows ' } }, { body: { rows: [{ table: '1' }] } }],
	[{ options: { itemsParameter: 'ids' } }, { ids: [1] }],
	[AUTO_MAP, { rows: [{ table: '1' }] }],
	[{ options: { itemsParameter: '' } }, {}],
])('with %j, an item is sent as %j', async (parameters, expected) => {
	expect((await load([{ table: '1' }], parameters)).sent).toEqual([expected]);
});

test.each([
	[{ options: { itemsParameter: 'documents' } }, /"documents".*no such.*one of: rows, ids\./],
	[{ options: { itemsParameter: 'table' } }, /no such parameter that takes a list/],
	[{ options: { itemsParameter: 'body.lines' } }, /no such parameter/],
	[{ options: { itemsParameter: 'ids' } }, /single values, and item 0 has 2 fields/],
	[{ toolParameters: '{"rows": [{"n": 9}]}' }, /also has a value/],
	[{ files: { values: [{ name: 'table' }] } }, /Remove one of the two/],
])('%j is refused before any call', async (parameters, message) => {
	const { error, sent } = await load([{ n: 1, m: 2 }], parameters);

	expect(error.message).toMatch(message);
	expect(sent).toEqual([]);
});

test.each([
	[
		failure,
		/some items of the call[^]*3 of 8 items ran.*Ran: 0-2\. Failed: 3-5\. Did not run: 6-7/,
	],
	[httpStatus(502), /Ran: 0-2\. May have run: 3-5\. Did not run: 6-7/],
])('an error says which items ran', async (reply, message) => {
	const answer = ({ rows }) => (rows[0].n === 3 ? reply : text('ok'));

	const { error } = await load(numbered(8), {}, { answer });

	expect(error.message).toMatch(message);
	expect(error.context.itemIndex).toBe(3);
});

test('the error output has each item of a failed call', async () => {
	const answer = ({ rows }) => (rows[0].n === 3 ? failure : text({ added: rows.length }));

	const { json } = await load(numbered(7), {}, { answer, onError: 'continueErrorOutput' });

	const error = expect.stringContaining('Duplicate key');
	expect(json('Call', 0)).toEqual([{ added: 3 }, { added: 1 }]);
	expect(json('Call', 1)).toEqual([3, 4, 5].map((n) => ({ n, error })));
});

test('Retries repeats no failed call of several items, as some may have been taken', async () => {
	const settings = { answer: () => failure, onError: 'continueRegularOutput' };

	const { sent } = await load(numbered(4), { options: { retries: 1 } }, settings);

	expect(sent.map(({ rows }) => rows[0].n)).toEqual([0, 3, 3]);
});

test('Retry On Fail goes on at the call that failed', async () => {
	const failures = [failure];
	const answer = ({ rows }) => (rows[0].n === 3 && failures.pop()) || text({ from: rows[0].n });

	const { json, sent } = await load(
		numbered(7),
		{},
		{ answer, retryOnFail: true, waitBetweenTries: 1 },
	);

	expect(sent.map(({ rows }) => rows[0].n)).toEqual([0, 3, 3, 6]);
	expect(json('Call')).toEqual([{ from: 0 }, { from: 3 }, { from: 6 }]);
});
