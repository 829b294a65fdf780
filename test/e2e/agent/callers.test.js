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

const underAgent = (caller) => async (tools, calls) =>
	(await runAgent(caller, tools, calls)).model.results();

/** Each takes tool nodes and calls, and gives the text of each answer. */
const CALLERS = {
	'Agent 2': underAgent('Agent 2'),
	'Agent 3': underAgent('Agent 3'),
	'a sub-agent': underAgent('sub-agent 3'),
	async 'the MCP Server Trigger'(tools, calls) {
		const client = await (await offerThroughTrigger(sharedN8n(), tools))();
		const answers = [];
		for (const { name, args } of calls) answers.push(await textOf(ask(client, name, args)));
		return answers;
	},
	async "n8n's Agents"(tools, calls) {
		const model = await startModel(calls);
		expect((await runN8nAgent(sharedN8n(), { model, tools })).output).toBe('Done');
		return model.results();
	},
};

/** n8n's Agents take one tool from a node. The others are offered each of the server's. */
const toolkitCall = (caller, name, args) =>
	caller === "n8n's Agents"
		? call('Kit', { action: 'call', ...byName(name, args) })
		: call(`Kit_${name}`, args);

async function expectClosed(server, transport) {
	if (transport === 'stdio') return waitUntilGone(server.pids());
	const count = (kind) => server.events(kind).length;
	await waitFor('the sessions to end', () => count('session-end') === count('session-start'));
}

describe.each(Object.keys(CALLERS))('under %s', (caller) => {
	test.each(TRANSPORTS)(
		"the README's two tool nodes and MCP Toolkit pass on a refusal and a result over %s",
		async (transport) => {
			const server = await startServer({ transport });
			const twoNodes = example.nodes
				.filter(({ type }) => type.endsWith('.mcpClientTool'))
				.map(({ name, parameters }) => mcpClientTool(name, server.credential, parameters));

			const [list, ...answers] = await CALLERS[caller](
				[...twoNodes, mcpToolkit('Kit', server.credential)],
				[
					call('List_Tools'),
					call('Execute_Tool', byName('fail', REFUSAL)),
					call('Execute_Tool', byName('add', SUM)),
					toolkitCall(caller, 'fail', REFUSAL),
					toolkitCall(caller, 'add', SUM),
				],
			);

			expect(list).toMatch(/"name\W+add\W.*"required\W+a\W+b\W/s);
			const told = [expect.stringContaining(REFUSAL.message), expect.stringContaining('1923')];
			expect(answers).toEqual([...told, ...told]);
			const sent = [
				{ name: 'fail', arguments: REFUSAL },
				{ name: 'add', arguments: SUM },
			];
			expect(server.calls()).toEqual([...sent, ...sent]);
			await expectClosed(server, transport);
		},
	);
});
