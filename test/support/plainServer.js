// Servers in the test's own process, for tests that change them in mid-run or watch the wire.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');
const { onCleanup } = require('./cleanup');
const { httpCredential } = require('./credentials');

/** Serves `handle(request, response)` on loopback. Each request is kept, with its `body` as text. */
async function listen(handle, { server = http.createServer(), host = '127.0.0.1' } = {}) {
	const requests = [];
	server.on('request', async (request, response) => {
		const { method, url, headers } = request;
		const seen = { method, url, headers, body: await text(request) };
		requests.push(seen);
		await handle(seen, response);
	});
	await once(server.listen(0, host), 'listening');
	onCleanup(() => server.close().closeAllConnections());
	const { port } = server.address();
	return { server, port, origin: `http://${host}:${port}`, requests };
}

function sendJson(response, status, value, headers = {}) {
	response.writeHead(status, { 'content-type': 'application/json', ...headers });
	response.end(JSON.stringify(value));
}

const tool = (name, more = {}) => ({
	name,
	description: `Does ${name}`,
	inputSchema: { type: 'object', properties: {} },
	...more,
});

/**
 * An MCP server over HTTP whose `tools` may be replaced at any time, which it never announces.
 * `intercept(request, response)` may answer first. `onCall(name)` runs within each call.
 */
async function startPlainServer({ tools = [tool('read')], intercept, onCall, ...where } = {}) {
	const state = { tools };
	const answers = {
		initialize: () => ({
			protocolVersion: '2025-11-25',
			capabilities: { tools: { listChanged: true } },
			serverInfo: { name: 'plain', version: '1.0.0' },
		}),
		'tools/list': () => ({ tools: state.tools, ttlMs: 3_600_000 }),
		async 'tools/call'({ name }) {
			await onCall?.(name);
			return { content: [{ type: 'text', text: `Ran ${name}` }] };
		},
	};
	const wire = await listen(async (request, response) => {
		await intercept?.(request, response);
		if (response.headersSent) return;
		if (request.method !== 'POST') return response.writeHead(405).end();
		const { id, method, params } = JSON.parse(request.body);
		if (id === undefined) return response.writeHead(202).end();
		const outcome = answers[method]
			? { result: await answers[method](params) }
			: { error: { code: -32601, message: 'Method not found' } };
		const session = method === 'initialize' ? { 'mcp-session-id': randomUUID() } : {};
		sendJson(response, 200, { jsonrpc: '2.0', id, ...outcome }, session);
	}, where);

	const url = `${wire.origin}/mcp`;
	const received = (method) => wire.requests.filter(({ body }) => body.includes(`"${method}"`));
	return Object.assign(state, wire, {
		url,
		received,
		credential: (fields) => httpCredential(url, fields),
		calls: () => received('tools/call').map(({ body }) => JSON.parse(body).params.name),
	});
}

module.exports = { listen, sendJson, startPlainServer, tool };
