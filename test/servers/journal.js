// What reached the server, one JSON line an event, and the two wires on which it is observed.
const fs = require('node:fs');
const http = require('node:http');
const readline = require('node:readline');
const { json } = require('node:stream/consumers');

function openJournal(file) {
	// A test that fails may leave its server running; its journal is removed in any case.
	if (file) setInterval(() => fs.existsSync(file) || process.exit(), 500).unref();

	function record(event, details) {
		if (!file) return;
		fs.appendFileSync(file, `${JSON.stringify({ event, pid: process.pid, ...details })}\n`);
	}

	function recordMessage({ id, method, params }, details) {
		if (!method) return;
		record(id === undefined ? 'notification' : 'request', { method, params, ...details });
	}

	function watchStdin() {
		readline.createInterface(process.stdin).on('line', (line) => recordMessage(JSON.parse(line)));
	}

	/** Serves `handle(request, response, body)` on loopback. */
	function listen(port, handle) {
		const server = http.createServer(async (request, response) => {
			try {
				const body = request.method === 'POST' ? await json(request) : undefined;
				if (body) recordMessage(body, { session: sessionOf(request), headers: request.headers });
				await handle(request, response, body);
			} catch (error) {
				if (!response.headersSent) response.writeHead(500);
				response.end(String(error));
			}
		});
		server.listen(Number(port), '127.0.0.1', () => record('listening', server.address()));
	}

	return { file, record, watchStdin, listen };
}

function sessionOf({ headers, url }) {
	const inQuery = new URL(url, 'http://127.0.0.1').searchParams.get('sessionId');
	return headers['mcp-session-id'] ?? inQuery ?? undefined;
}

module.exports = { openJournal, sessionOf };
