const { inTurn, median, medianOf, ms, timedStep, times } = require('./measure');

/** One pause of the garbage collector can double a short job's time. */
const SHORT_JOB_ROUNDS = 15;

/**
 * A row of the table: the same calls by a peer, by this package and by the bare SDK.
 * @param {(origin: string) => object} createJob
 * @param {(n8n: object, run: Function) => Promise<object>} [aroundOurs] for what must not be timed
 */
const compare =
	(createJob, aroundOurs = (_, run) => run()) =>
	async (bench) => {
		const [n8n, job] = [await bench.n8n(), await createJob(bench.origin)];
		const runPeer = await timedStep(n8n, job.peer, job);
		const runOurs = await timedStep(n8n, job.ours, job);
		const sides = [runPeer, () => aroundOurs(n8n, runOurs), () => bench.timeSdk(job.sdk)];
		const rounds = job.isShort ? Math.max(bench.rounds, SHORT_JOB_ROUNDS) : bench.rounds;
		const [peer, ours, sdk] = await inTurn(sides, { rounds, warmUps: 1 });
		const [peerNode, ourNode] = [peer, ours].map((samples) => medianOf(samples, 'node'));
		const [peerTrip, ourTrip] = [peer, ours].map((samples) => medianOf(samples, 'roundTrip'));
		return [
			`${job.title} (${job.peerName})`,
			...[ms(peerNode), ms(ourNode), `**${times(peerNode / ourNode)}**`, ms(median(sdk))],
			`${ms(peerTrip)} / ${ms(ourTrip)} = ${times(peerTrip / ourTrip)}`,
		];
	};

module.exports = { SHORT_JOB_ROUNDS, compare };
