// The odd server over Streamable HTTP, with JSON or streamed replies, and over legacy SSE.
const { randomUUID } = require('node:crypto');
const { sessionOf } = require('../journal');

const EVENTS = { 'content-type': 'text/event-stream' };
const JSON_TYPE = { 'content-type': 'application/json' };

function eventWire(response, headers) {
	const open = () => {
		if (!response.headersSent) response.writeHead(200, { ...EVENTS, ...headers }).flushHeaders();
		return response;
	};
	return {
		open,
		stream: () => (open().write('data: '), response),
		write: (text) => open().write(`data: ${text}\n\n`),
		drop: () => response.destroy(),
	};
}

function replyWire(response, headers, isStreamed) {
	const events = eventWire(response, headers);
	const asJson = () => response.writeHead(200, { ...JSON_TYPE, ...headers });
	return {
		drop: events.drop,
		open: isStreamed ? events.open : undefined,
		stream: isStreamed ? events.stream : asJson,
		write(text) {
			if (text.includes('"notifications/progress"')) return events.write(text);
			if (!isStreamed && !response.headersSent) return asJson().end(text);
			events.write(text);
			return response.end();
		},
	};
}

function serveHttp(quirks, journal, answer) {
	const sessions = new Map();
	const refuse = (response, status, body = 'Refused') => response.writeHead(status).end(body);
	const extras = (request) => ({ headers: request.headers, forgetSession: () => sessions.clear() });

	function legacySse(request, response, body) {
		const isMessage = request.url.startsWith('/messages');
		if (request.method === 'GET' || (quirks.post === 'stream' && !isMessage)) {
			const session = randomUUID();
			const wire = eventWire(response);
			sessions.set(session, wire);
			return wire.open().write(`event: endpoint\ndata: /messages?sessionId=${session}\n\n`);
		}
		if (!isMessage) return refuse(response, quirks.post ?? 405);
		const wire = sessions.get(sessionOf(request));
		if (!wire) return refuse(response, 404, 'Session not found');
		response.writeHead(202).end();
		return answer(body, { ...wire, ...extras(request) });
	}

	function optionalGet(response) {
		if (quirks.get === 'closing') return response.writeHead(200, EVENTS).end();
		if (quirks.get === 'silent') return response.writeHead(200, EVENTS).flushHeaders();
		if (quirks.get === 'page') return response.writeHead(200).end('<html>About this server</html>');
		return refuse(response, quirks.get ?? 405);
	}

	function streamable(request, response, body) {
		if (request.method === 'GET') return optionalGet(response);
		if (request.method === 'DELETE') return response.end();
		const headers = {};
		if (body.method === 'server/discover') {
			if (typeof quirks.discover === 'number') return refuse(response, quirks.discover);
		} else if (body.method === 'initialize') {
			headers['mcp-session-id'] = randomUUID();
			sessions.set(headers['mcp-session-id'], true);
		} else if (!quirks.modern && !sessions.has(sessionOf(request))) {
			return refuse(response, 404, 'Session not found');
		}
		if (body.id === undefined) return response.writeHead(202).end();
		const { status, body: words } = body.params?.arguments?.http ?? {};
		if (status) return refuse(response, status, words);
		return answer(body, { ...replyWire(response, headers, quirks.streamed), ...extras(request) });
	}

	journal.listen(quirks.port ?? 0, (request, response, body) => {
		const { method, url, headers } = request;
		journal.record('http', { method, url, headers, at: Date.now() });
		if (quirks.key && headers['x-key'] !== quirks.key) return refuse(response, 401);
		if (quirks.redirect && /^\/(mcp|sse)$/.test(url)) {
			return response.writeHead(quirks.redirect, { location: `${url}/` }).end();
		}
		return (quirks.transport === 'sse' ? legacySse : streamable)(request, response, body);
	});
}

module.exports = { serveHttp };
