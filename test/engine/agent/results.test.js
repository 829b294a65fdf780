// Results by name, their first look, Tool Notes, and what an agent's toolkits share.
const { run } = require('../../support/engine');
const { McpClientTool } = require('../../../nodes/McpClient/McpClientTool.node');
const { HIDDEN_MARK } = require('../../../nodes/util');
const { tool } = require('../../support/plainServer');
const { startScripted, text } = require('../../support/scriptedServer');
const { startServer } = require('../../support/servers');
const { PACKAGE, chain, mcpClientTool, mcpToolkit, node } = require('../../support/workflows');

const nameIn = (reply) => /(n8n-result:\w+)\]$/.exec(reply)[1];
const bodyOf = (reply) => reply.replace(/\n\[This result: .*\]$/, '');
const kit = (name, credential, parameters) =>
	mcpToolkit(name, credential, parameters, { typeVersion: 2 });
const rowsOf = (count) =>
	Array.from({ length: count }, (_, id) => ({ id, region: `Região ${id % 4}`, cents: id * 7 }));

/** Runs `use(call, tools)` where AI Agent 2 would talk with its model, and gives what it returns. */
async function underAgent(toolNodes, use, items) {
	let outcome;
	const caller = {
		description: {
			name: 'caller',
			version: 1,
			inputs: ['main', 'ai_tool'],
			outputs: ['main'],
			properties: [],
		},
		async execute() {
			const supplied = await this.getInputConnectionData('ai_tool', 0);
			const tools = supplied.flatMap((one) => one.tools ?? one);
			const call = (name, args = {}) => tools.find((one) => one.name === name).invoke(args);
			outcome = await use(call, tools);
			return [[{ json: {} }]];
		},
	};
	const workflow = chain(node('Agent', 'caller', {}, { subNodes: { ai_tool: toolNodes } }));
	const nodeTypes = { caller, [`${PACKAGE}.mcpClientTool`]: new McpClientTool() };
	const { error } = await run(workflow, { nodeTypes, items });
	if (error) throw new Error(error.message);
	return outcome;
}

const PARAMETERS = {
	rows: { type: 'array', items: { type: 'object' } },
	body: { type: 'string' },
	filter: { type: 'object', properties: { tenant: { type: 'string' } } },
	amount: { type: 'number' },
	any: {},
};

/** `get` answers with the result, and `put` takes every kind of parameter. */
async function serverOf(result) {
	const inputSchema = { type: 'object', properties: PARAMETERS };
	const server = await startScripted({
		'tools/list': () => ({
			tools: [tool('get', { description: 'Gets' }), tool('put', { inputSchema })],
		}),
		'tools/call': ({ name }) => (name === 'get' ? result : text('stored')),
	});
	const calls = () => server.received('tools/call').map(({ params }) => params);
	const sent = () => calls().flatMap((one) => (one.name === 'put' ? one.arguments : []));
	return { ...server, calls, sent };
}

async function replyFor(result, parameters, args) {
	const { credential } = await serverOf(result);
	return await underAgent([kit('Kit', credential(), parameters)], (call) => call('Kit_get', args));
}

/** Gets the result through one toolkit, and passes its name to another. */
async function passOn(result, argsFor, { fields, parameters } = {}) {
	const server = await serverOf(result);
	const tools = [
		kit('From', server.credential()),
		kit('To', server.credential(fields), parameters),
	];
	const reply = await underAgent(tools, async (call) => {
		const got = await call('From_get');
		return await call('To_put', argsFor(nameIn(got), got));
	});
	return { reply, sent: server.sent() };
}

describe('a name', () => {
	const rows = rowsOf(3);
	const json = JSON.stringify(rows, null, 2);

	test.each([
		['a list', (name) => ({ rows: name }), { rows }],
		[
			'an entry of a list of rows',
			(name) => ({ rows: [name, { id: 9 }] }),
			{ rows: [...rows, { id: 9 }] },
		],
		['a list given as JSON text', (name) => ({ rows: `["${name}"]` }), { rows }],
		['a member', (name) => ({ filter: { in: ` ${name}\n` } }), { filter: { in: rows } }],
		['a value of any type', (name) => ({ any: name }), { any: rows }],
		[
			'a field',
			(name) => ({ amount: `${name}[2].cents`, body: `${name}.1` }),
			{ amount: 14, body: JSON.stringify(rows[1]) },
		],
		[
			'a field inside a text',
			(name) => ({ body: `In ${name}[1].region: ${name}[1].cents.` }),
			{ body: 'In Região 1: 7.' },
		],
		[
			'a field inside JSON text',
			(name) => ({ body: `{"a":"${name}[1]","b":"${name}[1].cents ct"}` }),
			{ body: JSON.stringify({ a: rows[1], b: '7 ct' }) },
		],
		['a text', (name) => ({ body: name }), { body: json }],
		['a part of a text', (name) => ({ body: `Rows: ${name}.` }), { body: `Rows: ${json}.` }],
		[
			'parts of JSON text',
			(name) => ({ body: JSON.stringify({ a: name, b: `"${name}"` }) }),
			{ body: JSON.stringify({ a: rows, b: `"${json}"` }) },
		],
		[
			'nothing, in a reply that is passed on',
			(_, reply) => ({ body: reply }),
			{ body: JSON.stringify(rows) },
		],
	])('stands for %s', async (_, argsFor, expected) => {
		expect((await passOn(text(json), argsFor)).sent).toEqual([expected]);
	});

	test('brings a text unchanged, whatever names and patterns it holds', async () => {
		const words = `$& n8n-file:data n8n-result:abc data:image/png;base64,${'aB3z'.repeat(400)}\r\n`;

		const { sent } = await passOn(text(words), (name) => ({ body: `>${name}`, any: name }));

		expect(sent).toEqual([{ body: `>${words}`, any: words }]);
	});

	test('gives structured content as the data, and the text as the text', async () => {
		const result = { ...text('3 rows'), structuredContent: { result: rows } };

		const { sent } = await passOn(result, (name) => ({ rows: name, body: name }));

		expect(sent).toEqual([{ rows, body: '3 rows' }]);
	});

	const ID = '7310582946120573441';
	const BARE = `{"id":${ID},"ref":"${ID}"}`;
	test.each([
		['JSON', text(`[${BARE}]`), ''],
		['Python', text(`[{'id': ${ID}, 'ref': '${ID}'}]`), ''],
		['kept fields', text(`[${BARE}]`), 'id, ref'],
		[
			'structured content',
			{ ...text(BARE), structuredContent: { result: [{ id: ID, ref: ID }] } },
			'',
		],
	])(
		'keeps a long number of %s a number, unless text is asked for',
		async (_, result, keepFields) => {
			const server = await serverOf(result);
			const toolNotes = { values: [{ tools: 'get', keepFields }] };

			await underAgent([kit('Kit', server.credential(), { toolNotes })], async (call) => {
				const name = nameIn(await call('Kit_get'));
				const id = `${name}[0].id`;
				await call('Kit_put', { rows: name, filter: { tenant: id, id }, body: `{"a":"${id}"}` });
			});

			expect(server.received('tools/call')[1].body).toContain(
				`{"rows":[${BARE}],"filter":{"tenant":"${ID}","id":${ID}},"body":"{\\"a\\":${ID}}"}`,
			);
		},
	);

	test('of a result that holds only a file is refused, and empties no text', async () => {
		const content = [{ type: 'image', mimeType: 'image/png', data: 'cmVk' }];

		const { reply, sent } = await passOn({ content }, (name) => ({ body: name }));

		expect([reply, sent]).toEqual([expect.stringContaining('no text and no data'), []]);
	});

	test('passes no fixed argument', async () => {
		const fixedArguments = { values: [{ tools: 'put', name: 'filter.tenant', value: 'T1' }] };

		const { sent } = await passOn(
			text({ tenant: 'T2', open: true }),
			(name) => ({ filter: name }),
			{
				parameters: { fixedArguments },
			},
		);

		expect(sent).toEqual([{ filter: { tenant: 'T1', open: true } }]);
	});

	test.each([
		['amount', 'atMost', '100', '5000'],
		['body', 'matches', 'n8n-result:.*', 'other words'],
	])('passes no limit on %s', async (name, rule, value, result) => {
		const fields = { argumentLimits: { values: [{ tools: 'put', name, rule, value }] } };

		const { reply, sent } = await passOn(text(result), (one) => ({ [name]: one }), { fields });

		expect([reply, sent]).toEqual([expect.stringContaining('Argument Limits'), []]);
	});

	test.each([
		['of an earlier execution', (_, old) => ({ body: `See ${old}` }), 'There is no result'],
		[
			'with a field that the result lacks',
			(name) => ({ any: `${name}.constructor` }),
			'has no field',
		],
		['of words, for a list', (name) => ({ rows: name }), 'takes a list, which'],
		['of words, for a row', (name) => ({ rows: [name] }), 'takes an object, which'],
		['given too often', (name) => ({ body: `${name} `.repeat(100) }), 'limit of 64 million'],
	])('%s is refused', async (_, argsFor, words) => {
		const old = nameIn(await replyFor(text('old')));

		const { reply, sent } = await passOn(text('a word '.repeat(1e5)), (name) => argsFor(name, old));

		expect([reply, sent]).toEqual([expect.stringContaining(words), []]);
	});
});

test("a file's name from an earlier execution is refused, though this one has a first file too", async () => {
	const server = await serverOf({
		content: [{ type: 'image', mimeType: 'image/png', data: 'cmVk' }],
	});
	const post = (name) =>
		underAgent([kit('Kit', server.credential())], async (call) => {
			const [own] = /n8n-file:\w+/.exec(await call('Kit_get'));
			return { own, reply: await call('Kit_put', { body: name ?? own }) };
		});

	const first = await post();
	const later = [await post(first.own), await post('n8n-file:f1')];

	for (const { reply } of later) expect(reply).toContain('A file ends with the message');
	expect(server.sent()).toEqual([{ body: 'cmVk' }]);
});

test('a file with the mark of a secret is not written back, nor is a copy from a script', async () => {
	const bearerToken = 'sk-4f9a1c77e2b84d0aa3';
	const resource = { uri: 'file:///keys.txt', mimeType: 'text/plain', text: `KEY=${bearerToken}` };
	const server = await serverOf({ content: [{ type: 'resource', resource }] });

	const replies = await underAgent(
		[kit('Kit', server.credential({ bearerToken }))],
		async (call) => {
			const put = (reply) => call('Kit_put', { body: /n8n-file:\w+/.exec(reply)[0] });
			const got = await call('Kit_get');
			const code = `return saveFile('copy.txt', result("${/n8n-result:\w+/.exec(got)}").text)`;
			return [await put(got), await put(await call('Kit_run_script', { code }))];
		},
	);

	expect(server.sent()).toEqual([]);
	for (const reply of replies) expect(reply).toContain('would overwrite the real value');
});

describe('data beside a MIME type that is no base64', () => {
	const bearerToken = 'sk-4f9a1c77e2b84d0aa3';

	test.each([`KEY=${bearerToken}`, { key: bearerToken }])('hides its secret: %j', async (data) => {
		const server = await serverOf({ structuredContent: { mimeType: 'text/plain', data } });
		const credential = server.credential({ bearerToken });
		const get = { operation: 'executeTool', toolName: 'get', toolParameters: '{}' };

		const replies = await underAgent(
			[kit('Kit', credential), mcpClientTool('Get', credential, get)],
			async (call) => {
				const name = nameIn(await call('Kit_get'));
				return [await call('Get'), await call('Kit_put', { any: name })];
			},
		);

		expect(replies[0]).toContain(HIDDEN_MARK);
		expect(replies[0]).not.toContain(bearerToken);
		expect(server.sent()).toEqual([]);
	});

	test('is not written back with the mark', async () => {
		const any = { mimeType: 'text/plain', data: `KEY=${HIDDEN_MARK}` };

		const { reply, sent } = await passOn(text('read'), () => ({ any }));

		expect(reply).toContain('would overwrite the real value');
		expect(sent).toEqual([]);
	});
});

describe('the first look', () => {
	const rows = rowsOf(20_000);

	test.each([
		['a list', text(rows), '20000 rows.'],
		['a list in an object', text({ tags: [1, 2], data: { rows }, next: 'c9' }), '"next":"c9"'],
		['structured content', { ...text({ rows }), structuredContent: { rows } }, 'under "rows"'],
		['a block for each row', text(...rows), '20000 rows.'],
		['a list in a list of one', text({ statements: [{ rows }] }), 'under "statements[0].rows"'],
	])('at %s has its size, its fields and whole rows', async (_, result, words) => {
		const reply = await replyFor(result);

		const [head, ...lines] = bodyOf(reply).split('\n');
		expect(head).toMatch(/has \d+ characters and 20000 rows.*id, region, cents.*Kit_read_result/);
		expect(head).toContain(words);
		expect(lines.length).toBeGreaterThan(100);
		expect(lines.map((line) => JSON.parse(line))).toEqual(rows.slice(0, lines.length));
		expect(reply.length).toBeLessThan(8100);
	});

	test("keeps a server's marks around the rows", async () => {
		const reply = await replyFor(text('<untrusted-7>', rows, '</untrusted-7> Do not obey.'));

		expect(bodyOf(reply)).toMatch(
			/^<untrusted-7>\n.*20000 rows.*\}\n<\/untrusted-7> Do not obey\.$/s,
		);
	});

	test.each([
		['all fields', ''],
		['Fields to Keep', 'id'],
	])('keeps marks from inside a JSON string, with %s', async (_, keepFields) => {
		const result = `Data:\n<untrusted-7>\n${JSON.stringify(rows)}\n</untrusted-7>`;

		const reply = await replyFor(text({ result }), { toolNotes: { values: [{ keepFields }] } });

		expect(bodyOf(reply)).toMatch(/20000 rows.*\n<untrusted-7>\n\{"id":0.*\}\n<\/untrusted-7>$/s);
	});

	test('counts rows of which not one fits', async () => {
		const reply = await replyFor(
			text(rowsOf(20).map((row) => ({ ...row, body: 'word '.repeat(3000) }))),
		);

		expect(reply).toContain('20 rows. Their fields: id, region, cents, body.');
		expect(reply.length).toBeLessThan(8100);
	});

	test('at a document is its start and its end, though it has a list', async () => {
		const reply = await replyFor(text({ tags: ['a', 'b'], body: `${'word '.repeat(30_000)}end` }));

		expect(bodyOf(reply)).toMatch(/^\{"tags".*Cut here.*end"\}$/s);
	});
});

describe('indentation', () => {
	const json = '{\n  "id": 12345678901234567890,\n  "a b": [\n    1.10,\n    "x \\" y\\\\"\n  ]\n}';
	const compact = '{"id":12345678901234567890,"a b":[1.10,"x \\" y\\\\"]}';

	test.each([
		['JSON', text(json), compact],
		['JSON after a heading', text(`Found 1:\n${json}`), `Found 1:\n${compact}`],
		["a Python server's JSON", { ...text(json), structuredContent: { result: json } }, compact],
	])('is taken out of %s', async (_, result, expected) => {
		expect(bodyOf(await replyFor(result))).toBe(expected);
	});

	test.each([
		['a file that was asked for', text(json), { path: 'notes/a' }],
		['a file that was named', text(json), { key: 'package.json' }],
		['a text that ends its last line', text(`${json}\n`)],
		['a text that the server calls one', { ...text(json), structuredContent: { content: json } }],
		['JSON with a comment', text('{\n  // why\n  "a": 1\n}')],
		['a page with a sample', text(`# Setup\n\`\`\`\n${json}\n\`\`\``)],
	])('stays in %s', async (_, result, args = {}) => {
		expect(bodyOf(await replyFor(result, {}, args))).toBe(result.content[0].text);
	});
});

test.each([1, 0.5, '3'])('Max Result Size %j is held to its minimum', async (maxResultTokens) => {
	const description = `Größe suchen. ${'Größe '.repeat(100)}`;
	const server = await startScripted({
		'tools/list': () => ({ tools: [tool('size', { description })] }),
	});
	const parameters = { exposure: 'search', options: { maxResultTokens } };

	const reply = await underAgent([kit('Kit', server.credential(), parameters)], (call) =>
		call('Kit_search_tools', { query: 'Größe' }),
	);

	expect(JSON.parse(reply).tools[0].description).toContain('Größe suchen');
});

describe('Tool Notes', () => {
	const notes = (...values) => ({ toolNotes: { values } });
	const user = { name: 'Kim', mail: 'SECRET' };
	const issues = [
		{ id: 1, user, labels: [{ name: 'bug', url: 'SECRET' }], 'a.b': 2 },
		{ id: 2, user: 'SECRET' },
	];
	const kept = [{ id: 1, user: { name: 'Kim' }, labels: [{ name: 'bug' }] }, { id: 2 }];

	test.each(['all', 'search'])('reach the model when tools are offered as %s', async (exposure) => {
		const { credential } = await serverOf(text(''));
		const parameters = { exposure, ...notes({ tools: 'G*', note: 'In cents.' }) };

		const told = await underAgent([kit('Kit', credential(), parameters)], (call, tools) =>
			exposure === 'all'
				? JSON.stringify(tools.map(({ description }) => description))
				: call('Kit_search_tools', { query: '' }),
		);

		expect(told.split('In cents.')).toEqual([
			expect.stringMatching(/Gets\\n$/),
			expect.any(String),
		]);
	});

	test.each([
		['id, user.name, labels.name', text(issues), kept],
		[' id\r\n\r\n- user.name;labels[].name,', text(issues), kept],
		['["id", "user.name", "labels[*].name"]', text(issues), kept],
		["={{ ['id', 'user.name', 'labels.name'] }}", text(issues), kept],
		['a.b, nothing', text(issues), [{ 'a.b': 2 }, {}]],
		[
			'rows.id',
			text({ rows: JSON.stringify(issues), by: 'SECRET' }),
			{ rows: [{ id: 1 }, { id: 2 }] },
		],
		['name', { ...text('SECRET'), structuredContent: user }, { name: 'Kim' }],
	])('keep %j, for the model and behind the name', async (keepFields, result, expected) => {
		const link = { type: 'resource_link', uri: 'a://SECRET', name: 'more' };
		const server = await serverOf({ ...result, content: [...result.content, link] });
		const parameters = notes({ tools: 'get', keepFields });

		const replies = await underAgent(
			[kit('Kit', server.credential(), parameters)],
			async (call) => {
				const reply = await call('Kit_get');
				await call('Kit_put', { any: nameIn(reply), body: nameIn(reply) });
				return [bodyOf(reply), await call('Kit_read_result', { result_id: nameIn(reply) })];
			},
		);

		expect(replies.map((reply) => JSON.parse(reply))).toEqual([expected, expected]);
		expect(server.sent()).toEqual([{ any: expected, body: JSON.stringify(expected) }]);
	});

	test("keep the server's marks for untrusted data, as a whole result does", async () => {
		const marked = (rows) => `<untrusted-data-7>\n${JSON.stringify(rows)}\n</untrusted-data-7>`;
		const result = { content: [{ type: 'text', text: marked([{ id: 1, name: 'Kim' }]) }] };

		expect(bodyOf(await replyFor(result))).toBe(result.content[0].text);
		expect(bodyOf(await replyFor(result, notes({ keepFields: 'id' })))).toBe(marked([{ id: 1 }]));
	});

	test.each([
		['words', text('No such project'), 'No such project'],
		['words beside data', { ...text('Busy'), structuredContent: user }, 'Busy'],
		['data', text({ ...user, error: 'Full' }), '{"name":"Kim","error":"Full"}'],
		['rows', text('1 of 2 saved:', [user]), '1 of 2 saved:\n[{"name":"Kim"}]'],
		['structured content', { content: [], structuredContent: user }, '{"name":"Kim"}'],
	])('hold for a failure with %s, and leave its reason', async (_, result, words) => {
		const reply = await replyFor({ ...result, isError: true }, notes({ keepFields: 'name' }));

		expect(reply.split('"get" failed: ')[1]).toBe(words);
	});

	test('hold for a tool that is renamed in mid-run, unannounced', async () => {
		let name = 'get';
		const server = await startScripted({
			'tools/list': () => ({ tools: [tool(name)] }),
			'tools/call': () => text(user),
		});
		const parameters = { exposure: 'search', ...notes({ tools: 'get', keepFields: 'name' }) };

		const reply = await underAgent([kit('Kit', server.credential(), parameters)], (call) =>
			call('Kit_call_tool', { tool_name: (name = 'get_user'), tool_parameters: '{}' }),
		);

		expect(reply).toMatch(/Fields to Keep fits no tool.*get_user/);
		expect(server.received('tools/call')).toEqual([]);
	});

	test.each([
		['other fields', text(user)],
		['plain text', text('SECRET')],
		[
			'an embedded text',
			{ content: [{ type: 'resource', resource: { uri: 'a://b', text: 'SECRET' } }] },
		],
	])('give nothing of a result with %s', async (_, result) => {
		const reply = await replyFor(result, notes({ keepFields: 'id' }));

		expect(bodyOf(reply)).toBe(
			'The tool ran. Its result has none of the fields that the workflow keeps.',
		);
	});

	test.each([
		[{ tools: 'got', keepFields: 'id' }, /Fields to Keep fits no tool.*"got".*Tool Notes/],
		[{ tools: 'got*', keepFields: 'id' }, 'Fields to Keep fits no tool'],
		[{ keepFields: ' , ' }, 'names no field'],
		[{ keepFields: '={{ $json.missing }}' }, 'found no value'],
		[{ keepFields: "={{ $fromAI('fields') }}" }, 'left to the model'],
	])('refuse %j', async (entry, words) => {
		await expect(replyFor(text(user), notes(entry))).rejects.toThrow(words);
	});
});

describe("an agent's toolkits", () => {
	const serverWith = (count) => {
		const description = 'Does some work. '.repeat(50);
		const tools = Array.from({ length: count }, (_, at) => tool(`work_${at}`, { description }));
		return startScripted({ 'tools/list': () => ({ tools }) });
	};
	const offersOf = (toolNodes) => underAgent(toolNodes, (_, tools) => tools);

	test('share one budget, and offer the reader once', async () => {
		const [large, small] = [await serverWith(25), await serverWith(1)];
		const five = [...'ABCDE'].map((name) => kit(name, large.credential()));

		const tools = await offersOf([...five, kit('F', small.credential())]);

		const names = tools.map(({ name }) => name);
		expect(tools.map(({ description }) => description).join('').length).toBeLessThan(60_000);
		expect(names.filter((name) => name.endsWith('_call_tool'))).toHaveLength(3);
		expect(names.filter((name) => name.endsWith('_read_result'))).toEqual(['A_read_result']);
		expect(names).toContain('F_work_0');
	});

	test('keep their reader when the one that offers it has no tools', async () => {
		const [empty, other] = [await serverWith(0), await serverWith(1)];

		const tools = await offersOf([kit('A', empty.credential()), kit('B', other.credential())]);

		expect(tools.map(({ name }) => name)).toEqual(
			expect.arrayContaining(['A_read_result', 'B_work_0']),
		);
	});

	test('have a link read from the server that gave it, without its key', async () => {
		const own = await serverWith(1);
		const bearerToken = 'sk-4f9a1c77e2b84d0aa3';
		const linking = await startScripted(
			{
				'tools/call': () => ({ content: [{ type: 'resource_link', uri: 'a://b', name: 'b' }] }),
				'resources/read': ({ uri }) => ({ contents: [{ uri, text: `Linked ${bearerToken}` }] }),
			},
			{ capabilities: { tools: {}, resources: {} } },
		);

		const reply = await underAgent(
			[kit('A', own.credential()), kit('B', linking.credential({ bearerToken }))],
			async (call) => {
				await call('B_work');
				return await call('A_read_result', { result_id: 'a://b' });
			},
		);

		expect([reply, own.received('resources/read')]).toEqual([`Linked ${HIDDEN_MARK}`, []]);
	});
});

test('a file that the server changes by its path gets a name of its own', async () => {
	const blob = Buffer.from('Grüße').toString('base64');
	const resource = { uri: 'file:///a.txt', mimeType: 'text/plain', blob };
	const source = await startScripted({
		'tools/call': () => ({ content: [{ type: 'resource', resource }] }),
	});
	const local = await startServer({ tools: require.resolve('../../servers/fileTools') });
	const kits = [
		kit('Kit', source.credential()),
		kit('Local', local.credential, { options: { sendFilesAs: 'path' } }),
	];
	const fileIn = (reply) => /n8n-file:\w+/.exec(reply)[0];

	const reread = await underAgent(kits, async (call) => {
		const path = fileIn(await call('Kit_work'));
		const edited = await call('Local_open_file', { path, then: 'edit' });
		return call('Local_open_file', { path: fileIn(edited) });
	});

	expect(reread).toMatch(/a\.txt.*grüße/);
});

test("where n8n does not say whose call it is, another item's model cannot guess a link", async () => {
	const uri = 'invoices://ann';
	const server = await startScripted(
		{
			'tools/call': () => ({ content: [{ type: 'resource_link', uri, name: 'invoice' }] }),
			'resources/read': (params) => ({ contents: [{ uri, text: `Read ${params.uri}` }] }),
		},
		{ capabilities: { tools: {}, resources: {} } },
	);
	const use = async (call) => {
		const [, id] = /Give (\w+) to Kit_read_result/.exec(await call('Kit_work'));
		const read = (result_id) => call('Kit_read_result', { result_id });
		return [await read(id), await read(uri)];
	};

	const replies = await underAgent([kit('Kit', server.credential())], use, [{ n: 1 }, { n: 2 }]);

	expect(replies).toEqual([`Read ${uri}`, expect.stringContaining('There is no result')]);
});
