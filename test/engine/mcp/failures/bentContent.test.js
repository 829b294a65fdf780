const engine = require('../../../support/engine');
const { WIRES, startOddServer, timeoutOf } = require('../../../support/oddServers');
const { chain, executeTool } = require('../../../support/workflows');
const { said, toolNames } = require('./support');

const tool = (name, more) => ({ name, inputSchema: { type: 'object' }, ...more });

describe.each(Object.entries(WIRES))('over %s', (_wire, wire) => {
	const [a, b] = [tool('a'), tool('b')];

	test.each([
		[
			'in pages',
			{ pages: [{ tools: [a], nextCursor: '1' }, { tools: [], nextCursor: '2' }, { tools: [b] }] },
			['a', 'b'],
		],
		['with a null cursor', { pages: [{ tools: [a], nextCursor: null }] }, ['a']],
		['with an empty cursor', { pages: [{ tools: [a], nextCursor: '' }] }, ['a']],
		['with one cursor for ever', { pages: [{ tools: [a, b], nextCursor: 'same' }] }, ['a', 'b']],
		[
			'whose last page repeats its cursor',
			{
				pages: [
					{ tools: [a], nextCursor: 'c' },
					{ tools: [b], nextCursor: 'c' },
				],
			},
			['a', 'b'],
		],
		['with one cursor and changing descriptions', { list: 'restless' }, ['a']],
		['that is empty', { pages: [{ tools: [] }] }, []],
		['that is null', { pages: [{ tools: null }] }, []],
		['that the server does not have', { list: 'unknown', capabilities: {} }, []],
		['that the server does not declare', { pages: [{ tools: [a] }], capabilities: {} }, ['a']],
	])('a list %s is read', async (_, quirks, names) => {
		const { credential } = await startOddServer({ ...wire, ...quirks });
		expect(await toolNames(credential)).toEqual(names);
	});

	test('odd tools can be called, and cost no other', async () => {
		const odd = [
			tool('empty', { inputSchema: {} }),
			{ name: 'missing' },
			tool('null', { inputSchema: null, description: null, annotations: null, outputSchema: null }),
			tool('array', { inputSchema: { type: 'array' } }),
			tool('misshapen', { inputSchema: { type: 'object', properties: [], required: true } }),
			tool('boolean', { inputSchema: { type: 'object', properties: { code: true, other: null } } }),
			tool('draft4', { outputSchema: { $schema: 'http://json-schema.org/draft-04/schema#' } }),
			a,
		];
		const pages = [{ tools: [null, 'text', { description: 'nameless' }, ...odd] }];
		const { credential } = await startOddServer({ ...wire, pages });
		const items = odd.map(({ name }) => ({ name }));

		expect(await toolNames(credential)).toEqual(odd.map(({ name }) => name));
		const execution = await engine.run(
			chain(executeTool('MCP', credential, '={{ $json.name }}', { code: 'x' })),
			{ items },
		);
		expect(execution.json('MCP')).toEqual(odd.map(() => said('{"code":"x"}')));
	});

	test('odd results are passed on as they are', async () => {
		const outputSchema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
		const { credential } = await startOddServer({
			...wire,
			pages: [{ tools: [tool('reply', { outputSchema })] }],
		});
		const items = [
			{ content: [], structuredContent: { n: 'not a number' } },
			{ content: [{ type: 'text', text: 'nothing structured' }] },
			{
				content: [
					{ type: 'video', url: 'odd://film' },
					{ type: 'text', text: 'kept' },
				],
			},
			{ content: [{ type: 'text', text: null }, { type: 'image' }, null], isError: null },
			{ content: 'plain text' },
			{ structuredContent: { n: 1 } },
		].map((result) => ({ result }));

		const execution = await engine.run(
			chain(executeTool('MCP', credential, 'reply', '={{ $json }}')),
			{ items },
		);
		expect(execution.json('MCP')).toEqual(items);
	});

	test('a reply with null members, or a bare error, is read', async () => {
		const { credential } = await startOddServer(wire, timeoutOf(10_000));
		const failed = { error: expect.stringContaining('disk full') };
		const rows = [
			[{ ...said('São Paulo'), error: null }, said('São Paulo')],
			[{ result: { ...said('ok').result, _meta: null } }, said('ok')],
			[{ result: null }, { result: {} }],
			[{ result: null, error: { code: -32000, message: 'disk full', data: null } }, failed],
			[{ error: { message: 'disk full' } }, failed],
			[{ error: 'disk full' }, failed],
		];
		const step = executeTool('MCP', credential, 'reply', '={{ $json.reply }}', {
			onError: 'continueRegularOutput',
		});

		const execution = await engine.run(chain(step), { items: rows.map(([reply]) => ({ reply })) });
		expect(execution.json('MCP')).toEqual(rows.map(([, output]) => output));
	});

	test('parameters arrive as the schema wants them', async () => {
		const server = await startOddServer(wire);
		const one = { count: 5 };
		const rows = [
			[one, one],
			['{"count": 5}', one],
			[JSON.stringify('{"count": 5}'), one],
			['```json\n{"count": 5}\n```', one],
			['', {}],
			['null', {}],
			[null, {}],
			[
				{ count: '5', flag: 'true', list: '[1, "2"]' },
				{ count: 5, flag: true, list: [1, 2] },
			],
			[{ count: null, code: null, nullable: null }, { nullable: null }],
			[
				{ code: '007', either: '007', unlisted: '5' },
				{ code: '007', either: '007', unlisted: '5' },
			],
			[
				{ code: '[1]', count: 'five' },
				{ code: '[1]', count: 'five' },
			],
		];
		const items = rows.map(([given]) => ({ given }));

		const execution = await engine.run(
			chain(executeTool('MCP', server.credential, 'echo', '={{ $json.given }}')),
			{ items },
		);
		expect(execution.error).toBeUndefined();
		expect(server.runs()).toEqual(rows.map(([, arrived]) => arrived));
	});
});
