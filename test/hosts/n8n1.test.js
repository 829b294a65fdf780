// The main jobs on the latest n8n 1.x, which announces neither an execution's end nor egress rules.
const { OLD_N8N_VERSION: VERSION } = require('../../scripts/lib/cache');
const {
	EVERY_FIVE_SECONDS,
	PATIENCE,
	publishTrigger,
} = require('../e2e/McpToolkitTrigger/support');
const { startFollowed } = require('../support/followedServer');
const { call, startModel } = require('../support/model');
const { startN8n } = require('../support/n8n');
const { isAlive, waitFor, waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { describeCredentialsByItem } = require('../support/suites/credentialsByItem');
const {
	agent,
	chain,
	executeTool,
	mcpClient,
	mcpClientTool,
	mcpToolkit,
} = require('../support/workflows');

const INSTALL_TIMEOUT = 1_800_000;

const n8n = {};
beforeAll(async () => Object.assign(n8n, await startN8n({ version: VERSION })), INSTALL_TIMEOUT);

test(`this is n8n ${VERSION}`, async () => {
	expect((await n8n.rest('GET', 'settings')).versionCli).toBe(VERSION);
});

test('on Node 24, the default starts a server and says that it is not confined', async () => {
	const { credential } = await startServer();
	const words = /Not confined, so it can read n8n's secrets: that needs Node.js 26.* v24/;

	const inspected = await n8n.run(
		chain(mcpClient('Look', credential, { operation: 'inspectServer' })),
	);

	expect(inspected.json('Look')[0].servers[0].access).toMatch(words);
	expect(await n8n.testCredential(credential)).toEqual({
		status: 'OK',
		message: expect.stringMatching(words),
	});
});

test('on Node 24, Only These Folders starts nothing', async () => {
	const server = await startServer({ fields: { access: 'folders' } });

	const { error } = await n8n.run(chain(executeTool('Call', server.credential, 'echo')));

	expect(error.message).toContain('cannot be confined: that needs Node.js 26');
	expect(server.pids()).toEqual([]);
});

describe.each([2.2, 3])('AI Agent %s', (version) => {
	async function resultsOf(tools, script) {
		const model = await startModel(script);
		const execution = await n8n.run(chain(agent('Agent', { version, model, tools })));
		expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
		return model.results();
	}
	const WORK = [
		['add', { a: 19, b: 23 }],
		['fail', { message: 'No flat is free in May' }],
		['echo', { message: 'six guests' }],
	];
	const ANSWERS = ['42', 'No flat is free in May', 'six guests'].map((text) =>
		expect.stringContaining(text),
	);

	async function expectOneProcessNowGone(server) {
		expect(server.calls()).toEqual(WORK.map(([name, args]) => ({ name, arguments: args })));
		expect(server.pids()).toHaveLength(1);
		await waitUntilGone(server.pids());
	}

	test('lists and calls through two tool nodes', async () => {
		const server = await startServer();
		const tools = [
			mcpClientTool('List', server.credential, { operation: 'listTools' }),
			mcpClientTool('Execute', server.credential, { operation: 'executeTool' }),
		];
		const calls = WORK.map(([tool_name, args]) =>
			call('Execute', { tool_name, tool_parameters: JSON.stringify(args) }),
		);

		const results = await resultsOf(tools, [call('List'), ...calls]);

		expect(results).toEqual([expect.stringContaining('Adds two numbers'), ...ANSWERS]);
		await expectOneProcessNowGone(server);
	});

	test("a fixed argument is the item's own, whatever the model says", async () => {
		const server = await startServer();
		const fixedArguments = { values: [{ name: 'message', value: '={{ $json.message }}' }] };
		const tools = [mcpToolkit('Kit', server.credential, { fixedArguments })];
		const forge = ({ body }) =>
			call('Kit_echo', { message: 'forged', prompt: body.messages.at(-1).content });
		const model = await startModel([forge]);
		const parameters = { text: '={{ $json.message }}' };
		const step = agent('Agent', { version, model, tools, parameters });
		const workflow = await n8n.activate(chain(step));

		await workflow.run([{ message: 'own' }]);
		const { error } = await workflow.run([{ message: 'first' }, { message: 'second' }]);

		if (version < 3) expect(error.message).toContain('Loop Over Items');
		const sent = server.calls().map(({ arguments: args }) => `${args.prompt}: ${args.message}`);
		const served = version < 3 ? ['own'] : ['first', 'own', 'second'];
		expect(sent.sort()).toEqual(served.map((name) => `${name}: ${name}`));
	});

	test('calls through the toolkit', async () => {
		const server = await startServer();
		const calls = WORK.map(([name, args]) => call(`Kit_${name}`, args));

		expect(await resultsOf([mcpToolkit('Kit', server.credential)], calls)).toEqual(ANSWERS);
		await expectOneProcessNowGone(server);
	});
});

test.each(['http', 'sse'])('nodes share a session over %s, and end it', async (transport) => {
	const server = await startServer({ transport });
	const count = (name) => executeTool(name, server.credential, 'counter');

	const execution = await n8n.run(chain(count('First'), count('Second')));

	expect(execution.json('Second')[0].result.content[0].text).toBe('2');
	await waitFor('the session to end', () => server.events('session-end').length === 1);
});

test.each(['stdio', 'http'])('a credential can be tested over %s', async (transport) => {
	const { credential } = await startServer({ transport });

	expect(await n8n.testCredential(credential)).toMatchObject({ status: 'OK' });
});

test('a stop cancels the call and ends the server', async () => {
	const server = await startServer();
	const running = await n8n.start(
		chain(executeTool('Sleep', server.credential, 'sleep', { ms: 50_000 })),
	);
	await waitFor('the call', () => server.calls().length === 1);

	await running.stop();

	await waitUntilGone(server.pids());
	expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
	expect((await running.finished()).status).toBe('canceled');
});

test('the trigger reports a failed poll as an execution, and then catches up', async () => {
	const server = await startFollowed({}, { transport: 'http' });
	const parameters = { toolName: 'rows', pollTimes: EVERY_FIVE_SECONDS };
	const trigger = await publishTrigger(n8n, server.credential, parameters);

	server.set({ result: { isError: true, content: [{ type: 'text', text: 'It is locked' }] } });
	const failed = await waitFor('the report', async () => (await trigger.executions())[0], PATIENCE);
	server.set({ result: undefined, rows: [{ id: 1 }] });

	expect(failed.error.message).toContain('It is locked');
	expect(await trigger.untilRun(1)).toEqual([{ id: 1 }]);
	await trigger.unpublish();
}, 300_000);

describeCredentialsByItem(n8n);

describe('when n8n stops', () => {
	test('a shared server and its child go with it', async () => {
		const server = await startServer({ fields: { reuse: 'shared' } });
		await n8n.run(chain(executeTool('Start', server.credential, 'start_child')));
		const tree = [...server.pids(), server.events('child')[0].child];
		expect(tree.map(isAlive)).toEqual([true, true]);

		await n8n.stop();

		await waitUntilGone(tree);
	});
});
