// How time and memory grow with the work.
const { httpCredential } = require('../../../support/credentials');
const { callStep } = require('../../../support/workTool');
const { PEER, mappedItems } = require('../jobs');
const { inTurn, medianOf, ms, timedStep, times } = require('../measure');

const LARGE_BYTES = 20_000_000;
/** Peak memory differs little from run to run. */
const MEMORY_ROUNDS = 3;

async function tenfold(bench, what, count, createJob) {
	const n8n = await bench.n8n();
	const jobs = [count, count * 10].map(createJob);
	const sides = await Promise.all(jobs.map((job) => timedStep(n8n, job.ours, job)));
	const samples = await inTurn(sides, { rounds: bench.rounds, warmUps: 1 });
	const [few, many] = samples.map((side) => medianOf(side, 'node'));
	const [less, more] = [count, count * 10].map((n) => n.toLocaleString('en'));
	return `- ${more} ${what} take ${times(many / few)} the time of ${less} (${ms(many)} and ${ms(few)}).`;
}

function rowsJob(url, rows) {
	const parameters = { toolParameters: { rows }, options: { splitField: 'rows' } };
	return {
		ours: callStep(httpCredential(url), 'work', parameters, { name: 'Work' }),
		texts: Array.from({ length: rows }, (_, n) => `item ${n}`),
	};
}

async function resultMemory(bench) {
	const parts = [];
	for (const [name, target] of Object.entries(bench.targets)) {
		const args = [`${LARGE_BYTES}`, JSON.stringify(target)];
		const sides = [[...args, await bench.installed()], args];
		const script = require.resolve('../memory');
		const [ours, sdk] = await bench.inFreshProcesses(script, sides, MEMORY_ROUNDS);
		parts.push(`${times(ours)} by ${name} (bare SDK: ${times(sdk)})`);
	}
	return `- A 20 MB result raises peak memory by a multiple of its size: ${parts.join(', ')}.`;
}

async function fileMemory(bench) {
	const installed = await bench.installed();
	const ways = Object.keys(bench.targets).map((name) => ['received', name]);
	ways.push(['sent', 'stdio'], ['sent', 'JSON over HTTP']);
	const sides = ways.map(([direction, name]) => [
		direction,
		`${LARGE_BYTES}`,
		JSON.stringify(bench.targets[name]),
		installed,
	]);
	const script = require.resolve('../fileMemory');
	const multiples = await bench.inFreshProcesses(script, sides, MEMORY_ROUNDS);
	const parts = ways.map(
		([direction, name], i) => `${times(multiples[i])} ${direction} by ${name}`,
	);
	return `- A 20 MB file raises peak memory by a multiple of its size: ${parts.join(', ')}.`;
}

async function loading(bench) {
	const folders = [[await bench.installed()], [await bench.peerInstalled()]];
	const [ours, peer] = await bench.inFreshProcesses(require.resolve('../load'), folders);
	return `- Loading the package adds ${ms(ours)} to n8n's start (${PEER}: ${ms(peer)}).`;
}

module.exports = {
	'tenfold-items': (bench) =>
		tenfold(bench, 'items', 1000, (count) => mappedItems('', `${bench.origin}/json`, { count })),
	'tenfold-rows': (bench) =>
		tenfold(bench, 'rows', 10_000, (count) => rowsJob(`${bench.origin}/json`, count)),
	'result-memory': resultMemory,
	'file-memory': fileMemory,
	loading,
};
