// Offers a command-line server's tools over HTTP, unchanged, as n8n's own node speaks nothing else.
const { once } = require('node:events');
const http = require('node:http');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
const {
	StreamableHTTPServerTransport,
} = require('@modelcontextprotocol/sdk/server/streamableHttp.js');
const { ResultSchema } = require('@modelcontextprotocol/sdk/types.js');
const { onCleanup } = require('../../support/cleanup');

const INFO = { name: 'bench', version: '1.0.0' };

/** Takes a Command Line credential, and gives the URL. */
async function overHttp({ data }) {
	const env = {};
	for (let n = 1; n <= Number(data.environmentCount ?? 0); n++)
		env[data[`environmentName${n}`]] = data[`environmentValue${n}`];
	const { command, args, cwd } = data;
	const client = new Client(INFO);
	await client.connect(
		new StdioClientTransport({ command, args: JSON.parse(args), cwd, env, stderr: 'ignore' }),
	);
	onCleanup(() => client.close());

	const listener = http.createServer(async (request, response) => {
		if (request.method !== 'POST') return void response.writeHead(405).end();
		const server = new Server(INFO, { capabilities: { tools: {} } });
		server.fallbackRequestHandler = ({ method, params }) =>
			client.request({ method, params }, ResultSchema);
		const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
		await server.connect(transport);
		await transport.handleRequest(request, response);
	});
	await once(listener.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => listener.close().closeAllConnections());
	return `http://127.0.0.1:${listener.address().port}/mcp`;
}

module.exports = { overHttp };
