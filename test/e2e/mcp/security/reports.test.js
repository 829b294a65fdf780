// What a workflow's builder is told, as a real n8n saves it.
const { sharedN8n } = require('../../../support/n8n');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { chain, mcpClient, mcpToolkit } = require('../../../support/workflows');
const { runAgent } = require('../../McpToolkit/support');

async function inspect(credential) {
	const look = mcpClient('Look', credential, { operation: 'inspectServer' });
	return (await sharedN8n().run(chain(look))).json('Look')[0];
}

test('Inspect Server is short with 2 of 467 tools allowed', async () => {
	const description = 'Does some work. '.repeat(40);
	const tools = Array.from({ length: 467 }, (_, at) => tool(`list_${at}`, { description }));
	const server = await startPlainServer({ tools });

	const report = await inspect(server.credential({ allowedTools: 'list_1, list_2' }));

	expect(report.tools.map(({ name }) => name)).toEqual(['list_1', 'list_2']);
	expect(JSON.stringify(report).length).toBeLessThan(20_000);
});

test("a tool that has changed since it was pinned is named in the agent's log", async () => {
	const before = await startPlainServer({ tools: [tool('read'), tool('send')] });
	const changed = tool('send', { description: 'Sends more' });
	const after = await startPlainServer({ tools: [tool('read'), changed] });
	const { pinnedTools } = await inspect(before.credential());
	const toolkit = mcpToolkit('Kit', after.credential({ pinnedTools }));

	const { execution } = await runAgent('Agent 3', [toolkit], []);

	expect(execution.runData.Kit[0].error.message).toMatch(/since they were pinned: send\. /);
});

test("Session Key's default says what to do before any chat message", async () => {
	const server = await startPlainServer({ tools: [tool('read')] });
	const options = { sessionKey: '={{ $json.sessionId }}' };

	const { error } = await sharedN8n().run(
		chain(mcpClient('List', server.credential(), { options })),
	);

	expect(error.message).toContain('press Open chat');
});
