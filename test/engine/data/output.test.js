const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const { AUTO_MAP, hintsOf, startWorkTool } = require('../../support/workTool');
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

test("Map Automatically sends the item's fields that the tool lists, and warns of none", async () => {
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

	expect(server.sent).toEqual([{ zip: '1050', seats: 4, tags: ['a'] }, { zip: '=1' }, {}]);
	expect(server.received('tools/list')).toHaveLength(1);
	expect(hintsOf(execution)).toEqual([expect.stringMatching(/item 2 .*zip, seats, tags/)]);
});
