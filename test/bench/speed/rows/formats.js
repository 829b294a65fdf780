// A step's time for 100,000 rows in each format, against 10,000.
const { encode } = require('@toon-format/toon');
const { dump } = require('js-yaml');
const { text } = require('../../../support/scriptedServer');
const { startWorkTool } = require('../../../support/workTool');
const { chain } = require('../../../support/workflows');
const { range } = require('../jobs');
const { inTurn, medianOf, ms, timedStep, times } = require('../measure');

const each = (rows, line, gap = '\n') => rows.map(line).join(gap);
const repr = ({ id, name, cost }) => `{'id': ${id}, 'name': '${name}', 'cost': Decimal('${cost}')}`;

const FORMATS = [
	['JSON', 'auto', (rows) => JSON.stringify(rows)],
	['JSON, a row a line', 'auto', (rows) => each(rows, (row) => JSON.stringify(row))],
	['JSON beside words', 'auto', (rows) => `Results:\n${JSON.stringify(rows, null, 2)}\n(all)`],
	['JSON in marks', 'auto', (rows) => `<untrusted-7>\n${JSON.stringify(rows)}\n</untrusted-7>`],
	['Python', 'auto', (rows) => `[${each(rows, repr, ', ')}]`],
	['TOON', 'auto', (rows) => encode(rows)],
	['CSV', 'csv', (rows) => `id,name,cost\n${each(rows, (row) => Object.values(row).join())}`],
	[
		'Markdown',
		'table',
		(rows) => `id|name|cost\n-|-|-\n${each(rows, (row) => Object.values(row).join('|'))}`,
	],
	['YAML', 'yaml', (rows) => dump(rows)],
];

async function sideFor(n8n, count, readAs, write) {
	const rows = range(count).map((id) => ({ id, name: `item ${id}`, cost: `${id}.50` }));
	const result = text(write(rows));
	const server = await startWorkTool(() => result);
	const step = server.step({ options: { readAs } }, { name: 'Work' });
	const { length } = (await n8n.run(chain(step))).items('Work');
	if (length !== count) throw new Error(`${count} rows came out as ${length} items.`);
	return timedStep(n8n, step, { texts: rows.map(({ name }) => name) });
}

async function formats(bench) {
	const n8n = await bench.n8n();
	const parts = [];
	for (const [name, readAs, write] of FORMATS) {
		const sides = [];
		for (const count of [10_000, 100_000]) sides.push(await sideFor(n8n, count, readAs, write));
		const samples = await inTurn(sides, { rounds: bench.rounds, warmUps: 0 });
		const [few, many] = samples.map((side) => medianOf(side, 'node'));
		parts.push(`${name} ${times(many / few)} (${ms(many)})`);
	}
	return `- 100,000 rows take a multiple of the time of 10,000: ${parts.join('; ')}.`;
}

module.exports = { formats };
