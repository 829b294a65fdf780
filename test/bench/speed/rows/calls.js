// The rows of the table: the same calls by a peer, by this package and by the bare SDK.
const { agentRun, manyItems, mappedItems, oneCall } = require('../jobs');
const { inTurn, median, medianOf, ms, timedStep, times } = require('../measure');

/** @param {(origin: string) => object} createJob */
const compare = (createJob) => async (bench) => {
	const [n8n, job] = [await bench.n8n(), await createJob(bench.origin)];
	const sides = [await timedStep(n8n, job.peer, job), await timedStep(n8n, job.ours, job)];
	const [peer, ours, sdk] = await inTurn([...sides, () => bench.timeSdk(job.sdk)], {
		rounds: bench.rounds,
		warmUps: 1,
	});
	const [peerNode, ourNode] = [peer, ours].map((samples) => medianOf(samples, 'node'));
	const [peerTrip, ourTrip] = [peer, ours].map((samples) => medianOf(samples, 'roundTrip'));
	return [
		`${job.title} (${job.peerName})`,
		...[ms(peerNode), ms(ourNode), `**${times(peerNode / ourNode)}**`, ms(median(sdk))],
		`${ms(peerTrip)} / ${ms(ourTrip)} = ${times(peerTrip / ourTrip)}`,
	];
};

const THOUSAND = { count: 1000 };
const AT_ONCE = { count: 200, ms: 20, concurrency: 16 };

module.exports = {
	agent: compare(agentRun),
	cold: compare(() => oneCall('One stdio call, cold', 'execution')),
	shared: compare(() => oneCall('One stdio call, shared', 'shared')),
	expression: compare((origin) =>
		manyItems('1,000 items over HTTP, by an expression', `${origin}/json`, THOUSAND),
	),
	mapped: compare((origin) =>
		mappedItems('1,000 items, mapped automatically', `${origin}/json`, THOUSAND),
	),
	'mapped-stream': compare((origin) =>
		mappedItems('The same, with streamed replies', `${origin}/stream`, THOUSAND),
	),
	'at-once': compare((origin) =>
		mappedItems('200 items of 20 ms, mapped automatically, 16 at once', `${origin}/json`, AT_ONCE),
	),
};
