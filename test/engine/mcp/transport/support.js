// A server in the test's own process that speaks any HTTP wire, and whose answers are raw text.
const { httpCredential, sseCredential } = require('../../../support/credentials');
const { listen } = require('../../../support/plainServer');

const EVENTS = { 'content-type': 'text/event-stream' };
const JSON_TYPE = { 'content-type': 'application/json' };
const MODERN = '2026-07-28';
const RAN = { result: { content: [{ type: 'text', text: 'Ran' }] } };
const RESULTS = {
	initialize: {
		protocolVersion: '2025-11-25',
		capabilities: { tools: {} },
		serverInfo: { name: 'wire', version: '1' },
	},
	'server/discover': { supportedVersions: [MODERN], capabilities: { tools: {}, prompts: {} } },
	'tools/list': { tools: [{ name: 'pay', inputSchema: { type: 'object' } }] },
	'tools/call': RAN.result,
	ping: {},
};
const MODERN_MEMBERS = { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };

const rpcError = (id, message, code = -32000) =>
	JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });

/**
 * `wire` is json, stream, sse or modern. `intercept(exchange)` may answer first, and then gives a
 * true value. Its `reply` is the text of the usual answer, which `send(text)` puts on the wire.
 */
async function startWireServer(wire, intercept = () => {}, { announce = '/messages' } = {}) {
	const sessions = new Map();
	const server = await listen(async (request, response) => {
		const { id, method = request.method } = request.body ? JSON.parse(request.body) : {};
		const query = new URL(request.url, server.origin).searchParams;
		let session = request.headers['mcp-session-id'] ?? query.get('session') ?? undefined;
		if (wire === 'sse' ? method === 'GET' : method === 'initialize') {
			session = `s${server.requests.length}`;
			sessions.set(session, response);
			response.setHeader('mcp-session-id', session);
		}
		const result = { ...RESULTS[method], ...(wire === 'modern' && MODERN_MEMBERS) };
		const isOffered = wire === 'modern' ? method !== 'initialize' : method !== 'server/discover';
		const reply =
			RESULTS[method] && isOffered
				? JSON.stringify({ jsonrpc: '2.0', id, result })
				: rpcError(id, 'Method not found', -32601);
		function send(text) {
			if (wire === 'stream') return response.writeHead(200, EVENTS).end(`data: ${text}\n\n`);
			if (wire !== 'sse') return response.writeHead(200, JSON_TYPE).end(text);
			sessions.get(session).write(`data: ${text}\n\n`);
			return response.writeHead(202).end();
		}
		const refuse = (status, body, headers) => response.writeHead(status, headers).end(body);
		if (await intercept({ request, response, id, method, session, reply, send, refuse })) return;
		if (wire === 'sse' && method === 'GET') {
			response.writeHead(200, EVENTS);
			return response.write(`event: endpoint\ndata: ${announce}?session=${session}\n\n`);
		}
		if (request.method !== 'POST' || (wire === 'sse' && !session)) return refuse(405);
		return id === undefined ? refuse(202) : send(reply);
	});
	const credentialFor = wire === 'sse' ? sseCredential : httpCredential;
	return {
		...server,
		credential: (fields, path = '/mcp') => credentialFor(server.origin + path, fields),
		received: (method) => server.requests.filter(({ body }) => body.includes(`"${method}"`)),
	};
}

module.exports = { EVENTS, RAN, rpcError, startWireServer };
