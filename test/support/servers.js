const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { freePort, startInBackground } = require('../../scripts/lib/background');
const { ROOT } = require('../../scripts/lib/run');
const { onCleanup, tempFolder } = require('./cleanup');
const { commandCredential, httpCredential, sseCredential } = require('./credentials');

const FIXTURE = path.join(ROOT, 'test/servers/main.js');
const LOOPBACK_ONLY = require.resolve('./loopback-only');
const MODERN = '2026-07-28';
const LEGACY_REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];

/** Every pair that exists: the modern revision has no SSE transport. */
const SERVER_KINDS = [...LEGACY_REVISIONS, MODERN]
	.flatMap((revision) => ['stdio', 'http', 'sse'].map((transport) => ({ transport, revision })))
	.filter(({ transport, revision }) => transport !== 'sse' || revision !== MODERN);

/**
 * The fixture server (test/servers). Over stdio nothing runs until its credential is used.
 * @param {object} [options]
 * @param {'stdio' | 'http' | 'sse'} [options.transport]
 * @param {string} [options.revision] the only one that it speaks; by default, all that SDK 1.x does
 * @param {number} [options.pageSize] entries on a page of a list
 * @param {string} [options.name] what the server calls itself
 * @param {string} [options.tools] a module of more tools, shaped like test/servers/tools.js
 * @param {number} [options.port] to bring a stopped server back at its address
 * @param {object} [options.fields] more fields for its credential
 */
async function startServer({ transport = 'stdio', fields, ...options } = {}) {
	const log = path.join(tempFolder(), 'events.jsonl');
	fs.writeFileSync(log, '');
	const flags = Object.entries({ transport, log, ...options }).filter(([, v]) => v !== undefined);
	const args = [FIXTURE, ...flags.map(([flag, value]) => `--${flag}=${value}`)];
	const journal = readJournal(log);

	if (transport === 'stdio') {
		const command = process.execPath;
		return { ...journal, command, args, credential: commandCredential(command, args, fields) };
	}
	const server = startProgram('the fixture server', args);
	const { port } = await server.ready(() => journal.events('listening')[0]);
	return { ...journal, ...server, ...addressOf(transport, port, fields) };
}

function readJournal(file) {
	/** Events of one kind, or all: start, listening, request, notification, cancel, session-start, session-end. */
	const events = (kind) =>
		fs
			.readFileSync(file, 'utf8')
			.split('\n')
			.slice(0, -1)
			.map((line) => JSON.parse(line))
			.filter(({ event }) => !kind || event === kind);
	const requests = (method) => events('request').filter((one) => !method || one.method === method);
	return {
		events,
		requests,
		/** The `{ name, arguments }` of each tool call that arrived. */
		calls: () => requests('tools/call').map(({ params: { _meta, ...call } }) => call),
		/** One for each time that the server was started. */
		pids: () => events('start').map(({ pid }) => pid),
	};
}

function startProgram(name, args, env) {
	const program = startInBackground({ name, args, env, logFile: path.join(tempFolder(), 'log') });
	onCleanup(program.stop);
	return program;
}

function addressOf(transport, port, fields) {
	const url = `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`;
	const credential = (transport === 'sse' ? sseCredential : httpCredential)(url, fields);
	return { port, url, credential };
}

const scriptOf = (packageName) => path.join(ROOT, 'node_modules', packageName, 'dist/index.js');

/** A Command Line credential for a server package among the dev dependencies. */
function packageCredential(packageName, args = [], fields = {}) {
	return commandCredential(process.execPath, [scriptOf(packageName), ...args], fields);
}

/** server-everything. Never call its gzip-file-as-resource, which fetches a public URL. */
async function startEverything(transport = 'stdio') {
	const name = '@modelcontextprotocol/server-everything';
	if (transport === 'stdio') return { credential: packageCredential(name, ['stdio']) };

	const port = await freePort();
	const args = [
		'-r',
		LOOPBACK_ONLY,
		scriptOf(name),
		transport === 'sse' ? 'sse' : 'streamableHttp',
	];
	const server = startProgram(name, args, { PORT: String(port) });
	await server.ready(() => isListening(port));
	return { ...server, ...addressOf(transport, port) };
}

function isListening(port) {
	return new Promise((resolve) => {
		const socket = net.connect(port, '127.0.0.1', () => socket.end(() => resolve(true)));
		socket.on('error', () => resolve(false));
	});
}

module.exports = {
	LEGACY_REVISIONS,
	LOOPBACK_ONLY,
	MODERN,
	SERVER_KINDS,
	isListening,
	packageCredential,
	startEverything,
	startServer,
};
