// Both ways of giving an agent a server, over each transport, under everything in n8n that calls tools.
const example = require('../../../examples/workflows/agent-with-two-tools.json');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { runN8nAgent } = require('../../support/n8nAgents');
const { waitFor, waitUntilGone } = require('../../support/processes');
const { startServer } = require('../../support/servers');
const { mcpClientTool, mcpToolkit } = require('../../support/workflows');
const { runAgent } = require('../McpToolkit/support');
const { ask, offerThroughTrigger, textOf } = require('../McpToolkit/trigger');

const TRANSPORTS = ['stdio', 'http', 'sse'];
const SUM = { a: 1900, b: 23 };
const REFUSAL = { message: 'No flat is free in May' };

const byName = (tool_name, args) => ({ tool_name, tool_parameters: JSON.stringify(args) });

/** Each takes tool nodes and calls, and gives the text of the tools offered and of each answer. */
const underModel = (run) => async (tools, calls) => {
	const model = await run(tools, calls);
	return { offered: model.tools(), answers: model.results() };
};
const underAgent = (caller) =>
	underModel(async (tools, calls) => (await runAgent(caller, tools, calls)).model);

const CALLERS = {
	'Agent 2': underAgent('Agent 2'),
	'Agent 3': underAgent('Agent 3'),
	'a sub-agent': underAgent('sub-agent 3'),
	async 'the MCP Server Trigger'(tools, calls) {
		const client = await (await offerThroughTrigger(sharedN8n(), tools))();
		const { tools: offered } = await client.listTools();
		const answers = [];
		for (const { name, args } of calls) answers.push(await textOf(ask(client, name, args)));
		return { offered, answers };
	},
	"n8n's Agents": underModel(async (tools, calls) => {
		const model = await startModel(calls);
		expect((await runN8nAgent(sharedN8n(), { model, tools })).output).toBe('Done');
		return model;
	}),
};

/** Each server got the two calls once, and nothing of it stays open. */
async function expectCalledAndClosed(server, transport) {
	expect(server.calls()).toEqual([
		{ name: 'fail', arguments: REFUSAL },
		{ name: 'add', arguments: SUM },
	]);
	if (transport === 'stdio') return waitUntilGone(server.pids());
	const count = (kind) => server.events(kind).length;
	await waitFor('the sessions to end', () => count('session-end') === count('session-start'));
}

describe.each(Object.keys(CALLERS))('under %s', (caller) => {
	describe.each(TRANSPORTS)('over %s', (transport) => {
		test("the README's two tool nodes list, pass on a refusal and call", async () => {
			const server = await startServer({ transport });
			const tools = example.nodes
				.filter(({ type }) => type.endsWith('.mcpClientTool'))
				.map(({ name, parameters }) => mcpClientTool(name, server.credential, parameters));

			const { answers } = await CALLERS[caller](tools, [
				call('List_Tools'),
				call('Execute_Tool', byName('fail', REFUSAL)),
				call('Execute_Tool', byName('add', SUM)),
			]);

			expect(answers).toEqual([
				expect.stringMatching(/"name\W+add\W.*"required\W+a\W+b\W/s),
				expect.stringContaining(REFUSAL.message),
				expect.stringContaining('1923'),
			]);
			await expectCalledAndClosed(server, transport);
		});
	});
});
