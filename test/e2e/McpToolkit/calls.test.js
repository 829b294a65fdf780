const { startAskingServer } = require('../../engine/mcp/security/askingServers');
const { MEDIA } = require('../../servers/tools');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { waitFor, waitUntilGone } = require('../../support/processes');
const { agent, chain, mcpToolkit } = require('../../support/workflows');
const { CALLERS, answerIn, answers, callByName, runAgent, startAgentServer } = require('./support');

describe.each(Object.keys(CALLERS))('%s', (caller) => {
	test('two toolkits keep the state of a stdio and an HTTP server, and pass on a refusal', async () => {
		const local = await startAgentServer();
		const remote = await startAgentServer({ transport: 'http' });
		const tools = [mcpToolkit('Local', local.credential), mcpToolkit('Remote', remote.credential)];

		const { model, execution } = await runAgent(caller, tools, [
			call('Local_counter'),
			call('Remote_counter'),
			call('Local_fail', { message: 'The shed is locked' }),
			[call('Local_counter'), call('Remote_counter')],
			call('Local_counter'),
		]);

		const refusal = expect.stringContaining('The shed is locked');
		expect(answers(model)).toEqual(['1', '1', refusal, '2', '2', '3']);
		const logged = execution.runData.Local.map((run) => run.inputOverride.ai_tool[0][0].json);
		expect(logged).toEqual([
			{ tool: 'Local_counter' },
			{ tool: 'Local_fail', message: 'The shed is locked' },
			{ tool: 'Local_counter' },
			{ tool: 'Local_counter' },
		]);
		expect(execution.json('Remote').map(({ response }) => answerIn(response))).toEqual(['1', '2']);
		expect(local.pids()).toHaveLength(1);
		await waitUntilGone(local.pids());
		await waitFor('the session to end', () => remote.events('session-end').length === 1);
	});

	test("exactly the model's arguments reach the server", async () => {
		const server = await startAgentServer();
		const awkward = { query: { tool: 'saw', message: 'inner' }, days: null };

		const { model } = await runAgent(
			caller,
			[mcpToolkit('Kit', server.credential)],
			[
				call('Kit_echo'),
				call('Kit_echo', { undeclared: '={{ 1 + 1 }}' }),
				call('Kit_lend', { tool_: 'hammer', ...awkward }),
			],
			{ items: [{ message: 'from the item', tool: 'delete_note', sessionId: 'private' }] },
		);

		expect(server.calls()).toEqual([
			{ name: 'echo', arguments: {} },
			{ name: 'echo', arguments: { undeclared: '={{ 1 + 1 }}' } },
			{ name: 'lend', arguments: { tool: 'hammer', ...awkward } },
		]);
		const { properties } = model.tools().find(({ name }) => name === 'Kit_lend').parameters;
		expect(Object.keys(properties)).toEqual(['tool_', 'query', 'days']);
	});

	test('by search, the model finds a tool and calls it with its own argument names', async () => {
		const server = await startAgentServer();

		const { model } = await runAgent(
			caller,
			[mcpToolkit('Kit', server.credential, { exposure: 'search' })],
			[
				call('Kit_search_tools', { query: 'lending from sheds' }),
				callByName('lend', { tool: 'hammer' }),
				call('Kit_call_tool', { tool_name: 'add', tool_parameters: { a: 1, b: 2 } }),
				call('Kit_call_tool', { tool_name: 'add', a: 1, b: 2 }),
			],
		);

		const [found, , sum, misplaced] = answers(model);
		expect(JSON.parse(found).tools[0]).toMatchObject({ name: 'lend', schema: { type: 'object' } });
		expect(sum).toBe('3');
		expect(misplaced).toContain('all its arguments in tool_parameters');
		expect(server.calls()).toEqual([
			{ name: 'lend', arguments: { tool: 'hammer' } },
			{ name: 'add', arguments: { a: 1, b: 2 } },
		]);
	});

	test('results fit the model', async () => {
		const server = await startAgentServer();

		const { model } = await runAgent(
			caller,
			[mcpToolkit('Kit', server.credential)],
			[[call('Kit_media'), call('Kit_structured'), call('Kit_flood')]],
		);

		const [media, structured, flood] = answers(model);
		expect(media).toMatch(/Three files.*image\/png.*left out/s);
		for (const base64 of Object.values(MEDIA)) expect(media).not.toContain(base64);
		expect(structured).toBe('{"celsius":31,"sky":"clear"}');
		expect(flood).toMatch(/^line 0\n.*\[Cut here: \d+ of this result's 1088889 /s);
		expect(flood.length).toBeLessThan(101_000);
	});
});

test.each(['Agent 2', 'Agent 3'])(
	'a stop under %s cancels the call and ends the server',
	async (caller) => {
		const server = await startAgentServer();
		const model = await startModel([call('Kit_sleep', { ms: 50_000 })]);
		const tools = [mcpToolkit('Kit', server.credential)];
		const running = await sharedN8n().start(
			chain(agent('Agent', { ...CALLERS[caller], model, tools })),
		);
		await waitFor('the call', () => server.calls().length === 1);

		await running.stop();

		await waitUntilGone(server.pids());
		expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
		expect((await running.finished()).status).toBe('canceled');
	},
);

test("a server's question is answered from the node's options, or declined in the model's sight", async () => {
	const credential = await startAskingServer('2025-11-25');
	const question = {
		message: 'How many?',
		requestedSchema: {
			type: 'object',
			properties: { guests: { type: 'number' } },
			required: ['guests'],
		},
	};
	const tools = [
		mcpToolkit('Told', credential, { options: { answers: '{"guests": 2}' } }),
		mcpToolkit('Untold', credential),
	];

	const { model } = await runAgent('Agent 3', tools, [
		call('Told_ask', question),
		call('Untold_ask', question),
	]);

	expect(answers(model)).toEqual([
		expect.stringContaining('"guests":2'),
		expect.stringContaining('The server asked "How many?" and was declined'),
	]);
});
