const example = require('../../../examples/workflows/agent-with-two-tools.json');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { waitFor, waitUntilGone } = require('../../support/processes');
const { startEverything, startServer } = require('../../support/servers');
const {
	AGENT_VERSIONS,
	agent,
	chain,
	executeTool,
	mcpClientTool,
} = require('../../support/workflows');

const n8n = sharedN8n();

/** The example's two tool nodes, on which nothing is set but the operation. */
const twoTools = (credential) =>
	example.nodes
		.filter(({ type }) => type.endsWith('.mcpClientTool'))
		.map(({ name, parameters }) => mcpClientTool(name, credential, parameters));

const execute = (tool_name, args) =>
	call('Execute_Tool', { tool_name, ...(args && { tool_parameters: JSON.stringify(args) }) });

describe.each(AGENT_VERSIONS)('AI Agent %s', (version) => {
	async function runAgent(tools, script) {
		const model = await startModel(script);
		const execution = await n8n.run(chain(agent('Agent', { version, model, tools })));
		expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
		return model;
	}

	test("lists and calls server-everything's tools with nothing but the defaults", async () => {
		const { credential } = await startEverything();

		const model = await runAgent(twoTools(credential), [
			call('List_Tools'),
			execute('get-sum', { a: 19, b: 23 }),
			execute('echo', { message: 'a "flat" for six' }),
		]);

		const [list, sum, echo] = model.results();
		expect(JSON.parse(list)[0].tools.find(({ name }) => name === 'get-sum').schema).toMatchObject({
			properties: { a: { type: 'number' }, b: { type: 'number' } },
			required: ['a', 'b'],
		});
		expect(sum).toContain('The sum of 19 and 23 is 42.');
		expect(echo).toContain('Echo: a \\"flat\\" for six');
	});

	test('is told how the two tools fit together', async () => {
		const { credential } = await startServer();

		const model = await runAgent(twoTools(credential), []);

		const offered = Object.fromEntries(model.tools().map((tool) => [tool.name, tool]));
		expect(Object.keys(offered).sort()).toEqual(['Execute_Tool', 'List_Tools']);
		expect(offered.List_Tools.description).toMatch(/execute/i);
		expect(offered.Execute_Tool.description).toMatch(/list/i);
		expect(Object.keys(offered.Execute_Tool.parameters.properties)).toEqual([
			'tool_name',
			'tool_parameters',
		]);
	});

	test.each([
		[
			"the editor's own button",
			{
				toolName: "={{ $fromAI('Tool_Name', ``, 'string') }}",
				toolParameters: "={{ $fromAI('Tool_Parameters', ``, 'json') }}",
			},
			{ Tool_Name: 'add', Tool_Parameters: { a: 19, b: 23 } },
		],
		[
			'a fixed tool with one expression for each argument',
			{
				toolName: 'add',
				toolParameters: `={ "a": {{ $fromAI('first', 'A number', 'number') }}, "b": 23 }`,
			},
			{ first: 19 },
		],
	])('takes $fromAI as written by hand: %s', async (_, parameters, args) => {
		const server = await startServer();
		const tool = mcpClientTool('Add', server.credential, {
			operation: 'executeTool',
			...parameters,
		});

		const model = await runAgent([tool], [call('Add', args)]);

		expect(server.calls()).toEqual([{ name: 'add', arguments: { a: 19, b: 23 } }]);
		expect(model.results()[0]).toContain('42');
	});

	test('hears of a refusal or an unknown tool, and goes on', async () => {
		const { credential } = await startServer();

		const model = await runAgent(twoTools(credential), [
			execute('fail', { message: 'No flat is free in May' }),
			execute('ecko', {}),
			execute('add', { a: 19, b: 23 }),
		]);

		expect(model.results()).toEqual([
			expect.stringContaining('No flat is free in May'),
			expect.stringContaining('echo'),
			expect.stringContaining('42'),
		]);
	});

	test('starts one process for ten calls, and leaves none', async () => {
		const server = await startServer();
		const calls = Array.from({ length: 10 }, () => execute('counter'));

		const model = await runAgent(twoTools(server.credential), [call('List_Tools'), ...calls]);

		const counts = model.results().slice(1);
		expect(counts.map((text) => Number(/\d+/.exec(text)))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
		expect(server.pids()).toHaveLength(1);
		await waitUntilGone(server.pids());
	});

	test('starts one process for several calls in one turn', async () => {
		const server = await startServer();
		const turn = [execute('add', { a: 100, b: 1 }), execute('add', { a: 200, b: 2 })];

		const model = await runAgent(twoTools(server.credential), [turn]);

		expect(model.results()).toEqual([
			expect.stringContaining('101'),
			expect.stringContaining('202'),
		]);
		expect(server.pids()).toHaveLength(1);
	});

	test('shares its HTTP session with the nodes around it', async () => {
		const server = await startServer({ transport: 'http' });
		const model = await startModel([execute('counter')]);

		const execution = await n8n.run(
			chain(
				executeTool('Before', server.credential, 'counter'),
				agent('Agent', { version, model, tools: twoTools(server.credential) }),
				executeTool('After', server.credential, 'counter'),
			),
		);

		expect(execution.json('After')[0].result.content[0].text).toBe('3');
		await waitFor('the session to end', () => server.events('session-end').length === 1);
	});

	test('leaves no process when it is stopped in mid-call', async () => {
		const server = await startServer();
		const model = await startModel([execute('start_child'), execute('sleep', { ms: 50_000 })]);
		const tools = twoTools(server.credential);
		const running = await n8n.start(chain(agent('Agent', { version, model, tools })));
		await waitFor('the slow call', () => server.calls().length === 2);

		await running.stop();

		await waitUntilGone([...server.pids(), server.events('child')[0].child]);
		expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
		expect(server.pids()).toHaveLength(1);
	});
});
