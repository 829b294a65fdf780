// What release 2a02d0e stored, and under `gives` what it gave. Add to the samples, and never change one.
// They hold shapes, names and values. Our own advice and descriptions are left out, as they may be reworded.
const fs = require('node:fs');
const path = require('node:path');
const { startInBackground } = require('../../../scripts/lib/background');
const { onCleanup, tempFolder } = require('../../support/cleanup');

const SERVER = require.resolve('./server');

async function listen(transport, ...when) {
	const log = path.join(tempFolder(), 'journal.jsonl');
	fs.writeFileSync(log, '');
	const server = startInBackground({
		name: 'the server of the samples',
		args: [SERVER, transport, log, ...when],
		logFile: `${log}.out`,
	});
	onCleanup(server.stop);
	const [, port] = await server.ready(() => /"port":(\d+)/.exec(fs.readFileSync(log, 'utf8')));
	return `http://127.0.0.1:${port}`;
}

/** Starts the servers. `filled` puts their whereabouts in place of each `<name>` in a sample. */
async function startSampleServers() {
	const [http, sse, later] = await Promise.all([
		listen('http'),
		listen('sse'),
		listen('http', 'later'),
	]);
	const places = { node: process.execPath, server: SERVER, http, sse, later };
	const filled = (sample) =>
		JSON.parse(JSON.stringify(sample).replace(/<(\w+)>/g, (whole, name) => places[name] ?? whole));
	const credentials = filled(require('./credentials.json'));

	/** A stored node, with the credentials that it names. */
	function nodeOf(stored) {
		const named = Object.entries(stored.credentials ?? {}).map(([type, { name }]) => [
			type,
			credentials[name],
		]);
		return { position: [0, 0], ...filled(stored), credentials: Object.fromEntries(named) };
	}

	/** A stored trigger's credential, at this server. Its id is part of what the trigger remembers. */
	function credentialOf(stored, server = 'http') {
		const [[type, { id, name }]] = Object.entries(stored.credentials);
		const data = JSON.stringify(credentials[name].data).replaceAll(http, places[server]);
		return { id, type, data: JSON.parse(data) };
	}
	return { places, filled, credentials, nodeOf, credentialOf };
}

module.exports = { startSampleServers };
