const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const {
	AUTO_MAP,
	PAGE_PARAMETERS,
	callStep,
	hintsOf,
	startWorkTool,
} = require('../../support/workTool');
const { startServer } = require('../../support/servers');
const { chain, mcpClient } = require('../../support/workflows');

test('each row is an item, paired with its input, and an empty list gives none', async () => {
	const server = await startWorkTool(({ n }) => text({ rows: ['a', 'b'].slice(0, n) }));
	const step = server.step({ toolParameters: '={{ $json }}', options: { splitField: 'rows' } });

	const execution = await run(chain(step), { items: [{ n: 2 }, { n: 0 }, { n: 1 }] });

	expect(execution.items('Call')).toEqual([
		{ json: { value: 'a' }, pairedItem: { item: 0 } },
		{ json: { value: 'b' }, pairedItem: { item: 0 } },
		{ json: { value: 'a' }, pairedItem: { item: 2 } },
	]);
});

test('a result that wraps its rows is one item, with a hint that names them', async () => {
	const result = { ok: true, data: [{ rows: [{ id: 1 }, { id: 2 }] }] };
	const server = await startWorkTool(() => text(result));

	const execution = await run(chain(server.step()));

	expect(execution.json('Call')).toEqual([result]);
	expect(hintsOf(execution)).toEqual([expect.stringMatching(/Split Field.*: data\.rows$/)]);
});

test('the versions differ only in the default of Output', async () => {
	const server = await startWorkTool(() => text({ a: 1 }));
	const outputOf = async (typeVersion, parameters) =>
		(await run(chain(server.step(parameters, { typeVersion })))).json('Call');
	const full = [{ result: text({ a: 1 }) }];

	expect(await outputOf(1)).toEqual(full);
	expect(await outputOf(2, { output: 'result' })).toEqual(full);
	expect(await outputOf(2)).toEqual([{ a: 1 }]);
	expect(await outputOf(1, { output: 'data' })).toEqual([{ a: 1 }]);
});

test('lists give one item an entry, and a resource or a prompt its content', async () => {
	const { credential } = await startServer({ transport: 'http' });
	const outputOf = async (operation, more) => {
		const step = mcpClient('Call', credential, { operation, ...more }, { typeVersion: 2 });
		return (await run(chain(step))).items('Call');
	};
	const jsonOf = async (...args) => (await outputOf(...args)).map(({ json }) => json);

	expect((await jsonOf('listTools')).slice(0, 2)).toMatchObject([
		{ name: 'echo', schema: { type: 'object' } },
		{ name: 'add' },
	]);
	expect(await jsonOf('listResources')).toContainEqual(
		expect.objectContaining({ uri: 'fixture://logo' }),
	);
	expect((await jsonOf('listResourceTemplates'))[0].uriTemplate).toContain('fixture://');
	expect(await jsonOf('listPrompts')).toContainEqual(expect.objectContaining({ name: 'greet' }));
	expect(await jsonOf('readResource', { resourceUri: 'fixture://notes/a' })).toEqual([
		{ text: 'notes: a' },
	]);
	const [logo] = await outputOf('readResource', { resourceUri: 'fixture://logo' });
	expect([logo.json, logo.binary.data.fileName]).toEqual([{}, 'logo.png']);
	expect(
		await jsonOf('getPrompt', { promptName: 'greet', promptArguments: { name: 'Kim' } }),
	).toMatchObject([{ messages: [{ content: { text: 'Greet Kim plainly' } }] }]);
});

test("Map Automatically sends the item's fields that the tool lists, and fails at none", async () => {
	const properties = {
		zip: { type: 'string' },
		seats: { type: 'integer' },
		tags: { type: 'array' },
	};
	const server = await startWorkTool(() => text('ok'), { properties });
	// What was typed before the switch is saved still, and is neither evaluated nor sent.
	const toolForm = { ...AUTO_MAP.toolForm, value: { zip: "={{ $('Gone').item.json }}" } };
	const items = [
		{ zip: 1050, seats: '4', tags: ['a'], password: 'secret' },
		{ zip: '=1', seats: '', tags: null },
		{ Zip: 'x' },
	];

	const execution = await run(chain(server.step({ ...AUTO_MAP, toolForm })), { items });

	expect(server.sent).toEqual([{ zip: '1050', seats: 4, tags: ['a'] }, { zip: '=1' }]);
	expect(server.received('tools/list')).toHaveLength(1);
	expect(execution.error.message).toMatch(/\(Zip\).*zip, seats, tags[^]*Did not run: 2\./);
});

test('Read As reads a format, and a hint names the choice for rows that stayed text', async () => {
	const server = await startWorkTool(({ say }) => ({ content: [{ type: 'text', text: say }] }));
	const outputOf = (say, readAs) =>
		run(chain(server.step({ toolParameters: JSON.stringify({ say }), options: { readAs } })));
	const csv = 'zip,price\n01050,2.10';

	const unread = await outputOf(csv, 'auto');
	expect(unread.json('Call')).toEqual([{ text: csv }]);
	expect(hintsOf(unread)).toEqual([expect.stringContaining('set Read As to CSV')]);
	expect((await outputOf(csv, 'csv')).json('Call')).toEqual([{ zip: '01050', price: '2.10' }]);
	expect((await outputOf('[1]', 'text')).json('Call')).toEqual([{ text: '[1]' }]);
	expect((await outputOf(csv, 'yaml')).error.message).toMatch(/set Read As to CSV/);
	expect((await outputOf('Error: no such table', 'csv')).error.message).toMatch(/no such table/);
});

test('a resource is a document, so its words are never left out', async () => {
	const contents = ({ uri }) => ({
		contents: [{ uri, mimeType: 'text/plain', text: decodeURIComponent(uri.slice(5)) }],
	});
	const server = await startWorkTool(() => text(''), { methods: { 'resources/read': contents } });
	const parameters = { operation: 'readResource', resourceUri: '={{ $json.uri }}' };
	const texts = ['2.10', 'Set this:\n{"port":80}', '{"port":80}'];
	const items = texts.map((one) => ({ uri: `note:${encodeURIComponent(one)}` }));

	const execution = await run(chain(server.step(parameters)), { items });

	expect(execution.json('Call')).toEqual([{ text: texts[0] }, { text: texts[1] }, { port: 80 }]);
});

test('a row that looks like an error stays a success, and a failure does not', async () => {
	const rows = [{ error: 'disk full', message: 'job 1' }, { error: 'late' }];
	const server = await startWorkTool(({ n }) =>
		n ? text(rows) : { ...text('No'), isError: true },
	);
	const step = server.step({ toolParameters: '={{ $json }}' }, { onError: 'continueErrorOutput' });

	const execution = await run(chain(step), { items: [{ n: 1 }, { n: 0 }] });

	expect(JSON.stringify(execution.json('Call', 0))).toBe(JSON.stringify(rows));
	expect(execution.json('Call', 1)).toMatchObject([{ n: 0, error: expect.stringContaining('No') }]);
});

test.each([
	['one result', [{ n: 4_900_000 }]],
	['two results', [{ n: 2 }, { n: 999_999 }]],
])('a run gives at most a million items, from %s', async (_, items) => {
	const server = await startWorkTool(({ n }) => text(Array(n).fill(7)));

	const execution = await run(chain(server.step({ toolParameters: '={{ $json }}' })), { items });

	expect(execution.error.message).toMatch(/limit of 1 million items/);
});

test.each([
	[500, { options: { splitField: 'rows' } }],
	[500, { options: { readAs: 'table' } }],
	[500, { paging: 'page', options: { splitField: 'rows' } }],
	[300, { paging: 'offset' }],
	[300, { paging: 'cursor' }],
])('an error that quotes %i characters shows no start of a key: %j', async (length, parameters) => {
	const bearerToken = 'sk-4f9a1c77e2b84d0aa3';
	const answer = () => text(`${'x'.repeat(length - 15)} ${bearerToken} was sent`);
	const server = await startWorkTool(answer, { properties: PAGE_PARAMETERS });

	const { error } = await run(
		chain(callStep(server.credential({ bearerToken }), 'work', parameters)),
	);

	expect(error.message).toContain('x ***');
	expect(error.message).not.toContain('sk-4f9a');
});
