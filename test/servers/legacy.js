// The fixture on SDK 1.x, which most servers in use are built on.
const { randomUUID } = require('node:crypto');
const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
const { sessionOf } = require('./journal');

function serve({ transport, revision, port, fixture, journal }) {
	async function connect(wire) {
		const { info, capabilities, instructions } = fixture;
		const server = new Server(info, { capabilities, instructions });
		const state = {};
		server.fallbackRequestHandler = (request, extra) =>
			fixture.handle(request, {
				state,
				signal: extra.signal,
				notify: extra.sendNotification,
				session: extra.sessionId,
				headers: extra.requestInfo?.headers,
			});
		await server.connect(wire);
		fixture.announceTo?.(server);
		if (revision) speakOnly(revision, wire);
	}

	if (transport === 'stdio') {
		const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
		return connect(new StdioServerTransport()).then(journal.watchStdin);
	}
	const route = transport === 'sse' ? routeSse : routeStreamableHttp;
	return journal.listen(port, route(connect, trackSessions(journal)));
}

/** The SDK agrees to any revision that it knows, so it is shown a client that asks for this one. */
function speakOnly(protocolVersion, wire) {
	const deliver = wire.onmessage;
	wire.onmessage = (message, extra) => {
		if (message.method === 'initialize') message.params.protocolVersion = protocolVersion;
		deliver(message, extra);
	};
}

function trackSessions(journal) {
	const wires = new Map();
	return {
		find: (request) => wires.get(sessionOf(request)),
		add(session, wire) {
			wires.set(session, wire);
			journal.record('session-start', { session });
		},
		end(session) {
			if (wires.delete(session)) journal.record('session-end', { session });
		},
	};
}

function routeStreamableHttp(connect, sessions) {
	const sdk = require('@modelcontextprotocol/sdk/server/streamableHttp.js');
	return async (request, response, body) => {
		if (!request.url.startsWith('/mcp')) return response.writeHead(404).end('Not found');
		let wire = sessions.find(request);
		if (!wire) {
			if (sessionOf(request)) return response.writeHead(404).end('Session not found');
			wire = new sdk.StreamableHTTPServerTransport({
				sessionIdGenerator: randomUUID,
				onsessioninitialized: (session) => sessions.add(session, wire),
				onsessionclosed: sessions.end,
			});
			await connect(wire);
		}
		return wire.handleRequest(request, response, body);
	};
}

function routeSse(connect, sessions) {
	const { SSEServerTransport } = require('@modelcontextprotocol/sdk/server/sse.js');
	return async (request, response, body) => {
		if (request.method === 'GET' && request.url.startsWith('/sse')) {
			const wire = new SSEServerTransport('/messages', response);
			sessions.add(wire.sessionId, wire);
			response.on('close', () => sessions.end(wire.sessionId));
			return connect(wire);
		}
		const wire = sessions.find(request);
		if (!wire) return response.writeHead(404).end('Not found');
		return wire.handlePostMessage(request, response, body);
	};
}

module.exports = { serve };
