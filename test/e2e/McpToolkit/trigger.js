const { randomUUID } = require('node:crypto');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const {
	StreamableHTTPClientTransport,
} = require('@modelcontextprotocol/sdk/client/streamableHttp.js');
const example = require('../../../examples/workflows/offer-a-server-over-http.json');
const { onCleanup } = require('../../support/cleanup');
const { waitFor } = require('../../support/processes');
const { chain } = require('../../support/workflows');

async function connectClient(transport) {
	const client = new Client({ name: 'test', version: '1.0.0' });
	onCleanup(() => client.close());
	await client.connect(transport);
	return client;
}

function connectWithToken(url, token) {
	const requestInit = { headers: { authorization: `Bearer ${token}` } };
	return connectClient(new StreamableHTTPClientTransport(url, { requestInit }));
}

/** Publishes the example's trigger with these tools, and gives a function that connects a client. */
async function offerThroughTrigger(n8n, tools) {
	const path = randomUUID();
	const trigger = example.nodes.find(({ type }) => type.endsWith('.mcpTrigger'));
	const parameters = { path, authentication: 'none' };
	await n8n.publish(
		chain({ ...trigger, parameters, webhookId: path, subNodes: { ai_tool: tools } }),
	);
	const url = new URL(`${n8n.url}/mcp/${path}`);
	return (Transport = StreamableHTTPClientTransport) =>
		waitFor('the trigger to answer', async () => {
			try {
				return await connectClient(new Transport(url));
			} catch (error) {
				if (error.code !== 404) throw error;
			}
		});
}

const ask = (client, name, args = {}) => client.callTool({ name, arguments: args });
const textOf = async (reply) => (await reply).content[0].text;

module.exports = { ask, connectWithToken, offerThroughTrigger, textOf };
