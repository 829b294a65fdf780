const { SSEClientTransport } = require('@modelcontextprotocol/sdk/client/sse.js');
const {
	StreamableHTTPClientTransport,
} = require('@modelcontextprotocol/sdk/client/streamableHttp.js');
const { sharedN8n } = require('../../support/n8n');
const { waitUntilGone } = require('../../support/processes');
const { mcpClientTool, mcpToolkit } = require('../../support/workflows');
const { startAgentServer } = require('./support');
const { ask, offerThroughTrigger, textOf } = require('./trigger');

const offer = (tools) => offerThroughTrigger(sharedN8n(), tools);

test.each([
	['HTTP Streamable', StreamableHTTPClientTransport],
	['SSE', SSEClientTransport],
])('the toolkit offers a local server over %s, and leaves no process', async (_, Transport) => {
	const server = await startAgentServer();
	const client = await (await offer([mcpToolkit('Kit', server.credential)]))(Transport);

	const { tools } = await client.listTools();
	const sum = await textOf(ask(client, 'Kit_add', { a: 2, b: 3 }));
	const refusal = await ask(client, 'Kit_fail', { message: 'The shed is locked' });

	expect(tools.find(({ name }) => name === 'Kit_add').inputSchema).toMatchObject({
		properties: { a: { type: 'number' }, b: { type: 'number' } },
		required: ['a', 'b'],
	});
	expect(sum).toBe('5');
	expect(refusal).toMatchObject({
		isError: true,
		content: [{ text: expect.stringContaining('The shed is locked') }],
	});
	await waitUntilGone(server.pids());
});

test('calls that overlap all finish', async () => {
	const server = await startAgentServer();
	const client = await (await offer([mcpToolkit('Kit', server.credential)]))();

	const waits = [1500, 10, 300];
	const texts = await Promise.all(waits.map((ms) => textOf(ask(client, 'Kit_sleep', { ms }))));

	expect(texts).toEqual(waits.map((ms) => `Slept ${ms} ms`));
	await waitUntilGone(server.pids());
});

describe.each([
	['toolkit', (credential) => mcpToolkit('Kit', credential), ['Kit_counter'], (text) => text],
	[
		'MCP Client',
		(credential) => mcpClientTool('Run', credential, { operation: 'executeTool' }),
		['Run', { tool_name: 'counter' }],
		(text) => JSON.parse(text)[0].result.content[0].text,
	],
])('the %s', (_, nodeFor, counting, countIn) => {
	async function countFromTwoClients(fields) {
		const server = await startAgentServer({ fields });
		const connect = await offer([nodeFor(server.credential)]);
		const counts = [];
		for (const client of [await connect(), await connect()]) {
			counts.push(countIn(await textOf(ask(client, ...counting))));
		}
		return { server, counts };
	}

	test('shares no state between clients, and leaves no process', async () => {
		const { server, counts } = await countFromTwoClients();

		expect(counts).toEqual(['1', '1']);
		await waitUntilGone(server.pids());
	});

	test('keeps one server for all when the credential shares it', async () => {
		const { server, counts } = await countFromTwoClients({ reuse: 'shared', idleTimeout: 5000 });

		expect(counts).toEqual(['1', '2']);
		await waitUntilGone(server.pids(), 20_000);
	});
});
