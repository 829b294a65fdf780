const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { startInBackground } = require('../../scripts/lib/background');
const { onCleanup, tempFolder } = require('./cleanup');
const { commandCredential, httpCredential, sseCredential } = require('./credentials');

const MAIN = require.resolve('../servers/odd/main');

/** Each way in which a message can travel, as the quirks that choose it. */
const WIRES = {
	stdio: { transport: 'stdio' },
	'HTTP with JSON replies': { transport: 'http' },
	'HTTP with streamed replies': { transport: 'http', streamed: true },
	SSE: { transport: 'sse' },
	'2026-07-28 HTTP': { transport: 'http', modern: true },
};

/** The server in test/servers/odd. Over stdio nothing runs until its credential is used. */
async function startOddServer({ transport = 'stdio', ...quirks } = {}, fields = {}) {
	const folder = tempFolder();
	const [log, file] = ['events.jsonl', 'quirks.json'].map((name) => path.join(folder, name));
	fs.writeFileSync(log, '');
	fs.writeFileSync(file, JSON.stringify({ transport, log, ...quirks }));
	const args = [MAIN, file];
	const events = (kind) =>
		fs
			.readFileSync(log, 'utf8')
			.split('\n')
			.slice(0, -1)
			.map((line) => JSON.parse(line))
			.filter(({ event }) => event === kind);
	const journal = {
		events,
		runs: () => events('run').map(({ args: given }) => given),
		pids: () => events('start').map(({ pid }) => pid),
	};
	if (transport === 'stdio') {
		const entry = { command: process.execPath, args };
		return { ...journal, entry, credential: commandCredential(entry.command, args, fields) };
	}

	const program = startInBackground({ name: 'the odd server', args, logFile: `${log}.out` });
	onCleanup(program.stop);
	const { port } = await program.ready(() => events('listening')[0]);
	const url = `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`;
	const credential = (transport === 'sse' ? sseCredential : httpCredential)(url, fields);
	return { ...journal, port, url, entry: { url }, credential, stop: program.stop };
}

/** A web server that is no MCP server, in this process. Gives its URL. */
async function startWebServer(handle) {
	const server = http.createServer(handle);
	await once(server.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => server.close().closeAllConnections());
	return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** The time-out under the name that each credential type gives it. */
const timeoutOf = (ms) => ({ timeout: ms, httpTimeout: ms, sseTimeout: ms });

module.exports = { WIRES, startOddServer, startWebServer, timeoutOf };
