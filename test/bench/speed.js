// `npm run bench -- [names of rows] [--rounds 5]`: this package beside its peers in one real n8n.
// Each file in speed/rows exports rows by name. A row gives the cells of the table, or a note.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { N8N_VERSION } = require('../../scripts/lib/cache');
const { runScript, step } = require('../../scripts/lib/run');
const { cleanUp } = require('../support/cleanup');
const { PEER_VERSION, openBench } = require('./speed/bench');
const { SHORT_JOB_ROUNDS } = require('./speed/compare');
const { PEER } = require('./speed/jobs');
const { markdownTable } = require('./speed/measure');

const HEAD = ['Work (peer)', 'Peer', 'This package', 'Faster by', 'Bare SDK', 'Webhook round trip'];

function allRows() {
	const folder = path.join(__dirname, 'speed/rows');
	const files = fs.readdirSync(folder).sort();
	return new Map(files.flatMap((file) => Object.entries(require(path.join(folder, file)))));
}

async function main() {
	const options = { rounds: { type: 'string' } };
	const { values, positionals } = parseArgs({ options, allowPositionals: true });
	// All rows together take long enough with three.
	const rounds = Number(values.rounds ?? (positionals.length > 0 ? 5 : 3));
	if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number.');
	const rows = allRows();
	const unknown = positionals.find((name) => !rows.has(name));
	if (unknown) throw new Error(`There is no row "${unknown}". Rows: ${[...rows.keys()].join(' ')}`);

	const loadBefore = os.loadavg()[0];
	const bench = await openBench(rounds);
	const results = [];
	for (const name of positionals.length > 0 ? positionals : rows.keys()) {
		results.push(await step(name, () => rows.get(name)(bench)));
		// At once, so that a later row's failure does not cost it.
		console.log(`  ${[results.at(-1)].flat().join(' | ')}`);
	}

	const table = results.filter(Array.isArray);
	const notes = results.filter((result) => !Array.isArray(result));
	const machine = `${os.availableParallelism()} cores, load average ${loadBefore.toFixed(1)} before and ${os.loadavg()[0].toFixed(1)} after`;
	const parts = [
		table.length > 0 && markdownTable(HEAD, table),
		notes.join('\n'),
		`Medians of ${rounds} runs, and of at least ${SHORT_JOB_ROUNDS} for short jobs; n8n ${N8N_VERSION}, ${PEER} ${PEER_VERSION}; ${machine}.`,
	];
	console.log(`\n${parts.filter(Boolean).join('\n\n')}`);
}

runScript(() => main().finally(cleanUp));
