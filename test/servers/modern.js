// The fixture as a server that speaks only 2026-07-28.
const { toNodeHandler } = require('@modelcontextprotocol/node');
const { Server, createMcpHandler } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');

function serve({ transport, port, fixture, journal }) {
	// This revision has no sessions, so state belongs to the process.
	const state = {};

	function createServer() {
		const server = new Server(fixture.info, { capabilities: fixture.capabilities });
		for (const method of fixture.methods) {
			server.setRequestHandler(method, (request, { mcpReq, http }) =>
				fixture.handle(request, {
					state,
					signal: mcpReq.signal,
					notify: mcpReq.notify,
					headers: http?.req && Object.fromEntries(http.req.headers),
				}),
			);
		}
		if (transport === 'stdio') fixture.announceTo?.(server);
		return server;
	}

	if (transport === 'stdio') {
		serveStdio(createServer, { legacy: 'reject' });
		return journal.watchStdin();
	}
	if (transport === 'sse') throw new Error('2026-07-28 has no SSE transport');
	const handler = createMcpHandler(createServer, { legacy: 'reject' });
	fixture.announceTo?.({
		sendResourceUpdated: async ({ uri }) => handler.notify.resourceUpdated(uri),
		sendToolListChanged: async () => handler.notify.toolsChanged(),
	});
	return journal.listen(port, toNodeHandler(handler));
}

module.exports = { serve };
