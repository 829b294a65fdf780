// Servers on the real SDKs, whose tool `ask` puts its arguments to the client as a question and
// returns the answer as JSON text. With `insist`, it fails unless the answer was accepted.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const http = require('node:http');
const { toNodeHandler } = require('@modelcontextprotocol/node');
const legacy = require('@modelcontextprotocol/sdk/server/index.js');
const wires = require('@modelcontextprotocol/sdk/server/streamableHttp.js');
const { ElicitResultSchema } = require('@modelcontextprotocol/sdk/types.js');
const modern = require('@modelcontextprotocol/server');
const { onCleanup } = require('../../../support/cleanup');
const { httpCredential } = require('../../../support/credentials');

const IDENTITY = [{ name: 'asking', version: '1.0.0' }, { capabilities: { tools: {} } }];
const LIST = { tools: [{ name: 'ask', inputSchema: { type: 'object' } }] };

const resultOf = (answer, insist) => ({
	content: [{ type: 'text', text: JSON.stringify(answer) }],
	isError: Boolean(insist) && answer.action !== 'accept',
});

function askInMidCall() {
	const sessions = new Map();
	async function open() {
		const server = new legacy.Server(...IDENTITY);
		server.fallbackRequestHandler = async ({ method, params }, { sendRequest }) => {
			if (method === 'tools/list') return LIST;
			const { insist, ...question } = params.arguments;
			const request = { method: 'elicitation/create', params: question };
			return resultOf(await sendRequest(request, ElicitResultSchema), insist);
		};
		const wire = new wires.StreamableHTTPServerTransport({
			sessionIdGenerator: randomUUID,
			onsessioninitialized: (id) => sessions.set(id, wire),
		});
		await server.connect(wire);
		return wire;
	}
	return async (request, response) => {
		const wire = sessions.get(request.headers['mcp-session-id']) ?? (await open());
		await wire.handleRequest(request, response);
	};
}

function askByResult() {
	function createServer() {
		const server = new modern.Server(...IDENTITY);
		server.setRequestHandler('tools/list', () => LIST);
		server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
			const { insist, ...question } = params.arguments;
			const answer = mcpReq.inputResponses?.only;
			if (answer) return resultOf(answer, insist);
			const only = { method: 'elicitation/create', params: question };
			return { resultType: 'input_required', inputRequests: { only } };
		});
		return server;
	}
	return toNodeHandler(modern.createMcpHandler(createServer, { legacy: 'reject' }));
}

async function startAskingServer(revision) {
	const server = http.createServer(revision === '2026-07-28' ? askByResult() : askInMidCall());
	await once(server.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => server.close().closeAllConnections());
	return httpCredential(`http://127.0.0.1:${server.address().port}/mcp`);
}

module.exports = { startAskingServer };
