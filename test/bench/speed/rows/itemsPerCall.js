// Rows into MongoDB, one a call and many a call.
const { callStep } = require('../../../support/workTool');
const { chain } = require('../../../support/workflows');
const { range } = require('../jobs');
const { inTurn, median, ms, times } = require('../measure');

const ROWS = range(5000).map((n) => ({ n, name: `item ${n}` }));
const WAYS = [
	(collection) => ({
		toolParameters: `={{ { collection: "${collection}", documents: [$json] } }}`,
	}),
	(collection) => ({ toolParameters: { collection }, options: { itemsParameter: 'documents' } }),
];

async function itemsPerCall(bench) {
	// Loading this installs MongoDB, which no other row needs.
	const { startMongodb } = require('../../../support/backends/mongodb');
	const [n8n, mongodb] = await Promise.all([bench.n8n(), startMongodb()]);
	let runs = 0;
	const sides = WAYS.map((parameters) => async () => {
		const collection = `orders${runs++}`;
		const step = callStep(mongodb.credential, 'insert', parameters(collection));
		const { runData } = await (await n8n.start(chain(step), { items: ROWS })).finished(600_000);
		if (JSON.stringify(mongodb.find(collection)) !== JSON.stringify(ROWS))
			throw new Error('MongoDB does not hold the rows that were sent');
		return runData.Call[0].executionTime;
	});
	const [single, many] = (await inTurn(sides, { rounds: bench.rounds })).map(median);
	return `- 5,000 rows go into MongoDB ${times(single / many)} as fast with Items Parameter as one by one (${ms(many)} and ${ms(single)}).`;
}

module.exports = { 'items-per-call': itemsPerCall };
