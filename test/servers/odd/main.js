// A server written without an SDK, so that it can break the protocol. Its quirks are in a JSON file.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const readline = require('node:readline');
const { openJournal } = require('../journal');
const { createAnswerer } = require('./answers');
const { serveHttp } = require('./http');

const quirks = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const journal = openJournal(quirks.log);
journal.record('start', { args: process.argv.slice(3), env: process.env });
const answer = createAnswerer(quirks, journal);

function serveStdio() {
	const out = process.stdout;
	const wire = {
		stream: () => out,
		write(text) {
			out.write(`${quirks.beforeEach ?? ''}${text}${quirks.lineEnd ?? '\n'}`);
		},
		drop: () => process.exit(1),
	};
	let isStuck = false;
	out.write(quirks.banner ?? '');
	readline.createInterface(process.stdin).on('line', (line) => {
		const message = JSON.parse(line);
		if (message.method) journal.record('request', message);
		if (quirks.logsInput) out.write(`DEBUG received ${line}\n`);
		if (quirks.stderrBytes) process.stderr.write('x'.repeat(quirks.stderrBytes));
		if (quirks.hangsSaying && message.method === 'server/discover') {
			isStuck = true;
			process[quirks.hangsSaying].write(`Invalid request: input_value='${message.method}'\n`);
		}
		if (!isStuck) answer(message, wire);
	});
}

function becomeStubborn() {
	process.on('SIGTERM', () => {});
	const stay = `process.on('SIGTERM', () => {});
		setInterval(() => require('fs').existsSync(process.argv[1]) || process.exit(), 500);`;
	for (const detached of [false, true]) {
		const child = spawn(process.execPath, ['-e', stay, quirks.log], { detached, stdio: 'ignore' });
		journal.record('child', { child: child.pid });
	}
	setInterval(() => {}, 1000);
}

function start() {
	if (quirks.lastWords) {
		const fill = (text = '') => text.replace(/\$(\w+)/g, (_, name) => process.env[name]);
		process.stdout.write(fill(quirks.lastWords.stdout));
		process.stderr.write(fill(quirks.lastWords.stderr), () => process.exit(3));
	} else if (quirks.transport === 'stdio') serveStdio();
	else serveHttp(quirks, journal, answer);
}

if (quirks.stubborn) becomeStubborn();
if (quirks.startMs) process.stderr.write('Downloading the package\n');
setTimeout(start, quirks.startMs ?? 0);
