// An approved call builds on the calls before it, however long the reviewer takes.
const { setTimeout: sleep } = require('node:timers/promises');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { waitUntilGone } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');
const { agent, chain, mcpClientTool, mcpToolkit } = require('../../../support/workflows');
const { chatTrigger, decide, gated, review } = require('../../McpToolkit/reviewer');

const n8n = sharedN8n();
const IDLE_MS = 200;
const ADD = call('Shop_add_to_cart', { article: 'tea' });
const PAY = gated('Till_checkout', {});
const NOT_RUN = expect.stringMatching(/Nothing was run, though.*approved.*state is gone/);
const BOUGHT = expect.stringContaining('Bought: tea.');
const only = (tool) => ({ exposure: 'all', include: 'selected', includeTools: [tool] });

/** Runs an agent until it waits for its first approval. */
async function shop(script, { transport, options, till } = {}) {
	const tools = require.resolve('../../../servers/cartTools');
	const server = await startServer({ transport, tools, fields: { idleTimeout: IDLE_MS } });
	const kit = (name, tool) => mcpToolkit(name, server.credential, { ...only(tool), options });
	const gate = review([till?.(server.credential) ?? kit('Till', 'checkout')]);
	const model = await startModel(script);
	const workflow = chain(agent('Agent', { model, tools: [kit('Shop', 'add_to_cart'), gate] }));
	workflow.nodes.push(chatTrigger());
	const { id } = await n8n.start(workflow);
	expect((await n8n.waitForExecution(id)).status).toBe('waiting');
	return { server, model, id, called: () => server.calls().map(({ name }) => name) };
}

async function kill(server) {
	process.kill(server.pids()[0], 'SIGKILL');
	await waitUntilGone(server.pids()[0]);
}

test.each([
	['a program', {}],
	['a Session Key over HTTP', { transport: 'http', options: { sessionKey: 'ann' } }],
])('with %s, an approval after Idle Timeout buys what was in the cart', async (_, settings) => {
	const { model, id } = await shop([ADD, PAY], settings);
	await sleep(5 * IDLE_MS);

	await decide(id, [true]);

	expect(model.results()[1]).toEqual(BOUGHT);
});

test('with the server killed meanwhile it buys nothing, and the model can fill the cart again', async () => {
	const { server, model, id, called } = await shop([ADD, PAY, ADD, PAY]);
	await kill(server);

	await decide(id, [true, true]);

	expect([model.results()[1], model.results()[3]]).toEqual([NOT_RUN, BOUGHT]);
	expect(called()).toEqual(['add_to_cart', 'add_to_cart', 'checkout']);
	await waitUntilGone(server.pids());
});

test.each([
	['before', [ADD, PAY]],
	['after', [PAY, ADD]],
])('a call that the model made just %s it does not use up the warning', async (_, together) => {
	const { server, model, id, called } = await shop([ADD, together]);
	await kill(server);

	await decide(id, [true]);

	expect(model.results()).toContainEqual(NOT_RUN);
	expect(called()).not.toContain('checkout');
});

test('the tool node is held back too, where a remote server has forgotten the session', async () => {
	const till = (credential) =>
		mcpClientTool('Till', credential, { operation: 'executeTool', toolName: 'checkout' });
	const { server, model, id } = await shop([ADD, gated('Till', {})], { transport: 'http', till });
	await server.stop();
	const next = await startServer({
		transport: 'http',
		port: server.port,
		tools: require.resolve('../../../servers/cartTools'),
	});

	await decide(id, [true]);

	expect(model.results()[1]).toEqual(NOT_RUN);
	const [{ session }] = next.events('session-start');
	expect(next.requests('tools/call').filter((one) => one.session === session)).toEqual([]);
});
