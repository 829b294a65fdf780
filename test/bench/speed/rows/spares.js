// Started Ahead: each execution has a server of its own, and does not wait for its start.
const { chain } = require('../../../support/workflows');
const { compare } = require('../compare');
const { agentRun, oneCall, range } = require('../jobs');
const { inTurn, median, ms, timedStep } = require('../measure');
const { withNextSpare } = require('../spare');

const RUNS = 8;

async function spareMemory(bench) {
	const [n8n, job] = [await bench.n8n(), oneCall('', 'ready')];
	const execute = await timedStep(n8n, job.ours, job);
	const [samples] = await inTurn([() => withNextSpare(n8n, execute)], { rounds: bench.rounds });
	const megabytes = median(samples.map(({ spare }) => spare.bytes)) / 1e6;
	return `- A spare of server-everything is one process with ${Math.round(megabytes)} MB resident.`;
}

/** Gives the function that times one webhook's round trip. */
async function roundTrip(n8n, reuse) {
	const post = await n8n.asFunction(chain(oneCall('', reuse).ours));
	return async () => {
		const started = performance.now();
		const text = JSON.stringify(await post());
		if (!text.includes('item 0')) throw new Error(`A wrong output: ${text.slice(0, 500)}`);
		return performance.now() - started;
	};
}

async function backToBack(execute) {
	const trips = [];
	while (trips.length < RUNS) trips.push(await execute());
	return trips;
}

const atOnce = (execute) => Promise.all(range(RUNS).map(execute));

async function outrunSpares(bench) {
	const n8n = await bench.n8n();
	const [ready, cold] = [await roundTrip(n8n, 'ready'), await roundTrip(n8n, 'execution')];
	await withNextSpare(n8n, ready);
	const sides = [backToBack, atOnce].flatMap((pace) => [
		async () => (await withNextSpare(n8n, async () => ({ trips: await pace(ready) }))).trips,
		() => pace(cold),
	]);
	const samples = await inTurn(sides, { rounds: Math.min(bench.rounds, 3) });
	const [inRow, inRowCold, burst, burstCold] = samples.map((rounds) => {
		const mean = median(rounds.map((trips) => trips.reduce((sum, trip) => sum + trip) / RUNS));
		const slowest = median(rounds.map((trips) => Math.max(...trips)));
		return `${ms(mean)} on average and ${ms(slowest)} at worst`;
	});
	return [
		`- ${RUNS} webhooks back to back outrun the spares, and take ${inRow} (with no spare: ${inRowCold}).`,
		`- ${RUNS} webhooks at once have one spare between them, and take ${burst} (with no spare: ${burstCold}).`,
	].join('\n');
}

module.exports = {
	ready: compare(() => oneCall('One stdio call, started ahead', 'ready'), withNextSpare),
	'agent-ready': compare(
		() => agentRun('An agent run with 10 stdio calls, started ahead', 'ready'),
		withNextSpare,
	),
	'spare-memory': spareMemory,
	'spares-outrun': outrunSpares,
};
