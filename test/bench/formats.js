// `npm run bench:formats`: the reader's CPU time for 100,000 rows in each format, against 10,000.
require('./typescript');
const { encode } = require('@toon-format/toon');
const { dump } = require('js-yaml');
const { dataOf } = require('../../nodes/data/resultData');
const { rowsIn } = require('../../nodes/data/rows');

const [FEW, MANY] = [10_000, 100_000];
const MOST_RATIO = 12;
const ROUNDS = 5;

/** @typedef {{ id: number, name: string, cost: string }} Row */
/** @type {(rows: Row[], line: (row: Row) => string, gap?: string) => string} */
const each = (rows, line, gap = '\n') => rows.map(line).join(gap);
/** @param {Row} row */
const repr = ({ id, name, cost }) => `{'id': ${id}, 'name': '${name}', 'cost': Decimal('${cost}')}`;

/** @type {Array<[string, import('../../nodes/data/readAsField').ReadAs, (rows: Row[]) => string]>} */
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

/**
 * Reads 100,000 rows in results of `count`. All are kept, as a workflow keeps its items.
 * @param {typeof FORMATS[number]} format
 * @param {number} count
 * @returns {() => number} gives the milliseconds for one result
 */
function timer([name, readAs, write], count) {
	const row = (/** @type {number} */ id) => ({ id, name: `Customer ${id}`, cost: `${id}.50` });
	const result = { content: write(Array.from({ length: count }, (_, id) => row(id))) };
	return () => {
		// The garbage of the round before is not charged to this one.
		globalThis.gc?.();
		const before = process.cpuUsage();
		const all = Array.from({ length: MANY / count }, () => rowsIn(dataOf(result, readAs).value));
		const { user, system } = process.cpuUsage(before);
		if (all[0].length !== count || all[0].at(-1)?.cost !== row(count - 1).cost)
			throw new Error(`${name} gave other rows.`);
		return (user + system) / 1000 / all.length;
	};
}

for (const format of FORMATS) {
	const timers = [FEW, MANY].map((count) => timer(format, count));
	const rounds = Array.from({ length: ROUNDS }, () => timers.map((time) => time()));
	const [few, many] = [0, 1].map((side) => Math.min(...rounds.map((round) => round[side])));
	const times = `${few.toFixed(0)} ms, ${many.toFixed(0)} ms`;
	console.log(`${format[0].padEnd(20)} ${times.padEnd(18)} ${(many / few).toFixed(1)}×`);
	if (many / few > MOST_RATIO) process.exitCode = 1;
}
