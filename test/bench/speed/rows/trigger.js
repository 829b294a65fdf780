// How soon a changed resource starts a run.
const { setTimeout: sleep } = require('node:timers/promises');
const { NEVER, publishTrigger } = require('../../../e2e/McpToolkitTrigger/support');
const { URI, WIRES, startFollowed } = require('../../../support/followedServer');
const { median, ms } = require('../measure');

/** Longer than the trigger leaves between two readings. */
const REST_MS = 1500;

async function delaysOver(wire, n8n, rounds) {
	const server = await startFollowed({}, wire);
	const parameters = { event: 'resourceChanged', resourceUri: URI, pollTimes: NEVER };
	const trigger = await publishTrigger(n8n, server.credential, parameters);
	const delays = [];
	for (let round = 1; round <= rounds; round++) {
		await sleep(REST_MS);
		const changedAt = Date.now();
		server.set({ status: `${round}` });
		await trigger.untilRun(round);
		const { runData } = (await trigger.executions()).at(-1);
		delays.push(runData.Trigger[0].startTime - changedAt);
	}
	await trigger.unpublish();
	return delays;
}

async function trigger(bench) {
	const parts = [];
	for (const wire of WIRES) {
		const delays = await delaysOver(wire, await bench.n8n(), bench.rounds);
		const times = `${ms(median(delays))} (at most ${ms(Math.max(...delays))})`;
		parts.push(`${times} over ${wire.transport} in ${wire.revision}`);
	}
	return `- A changed resource starts a run after ${parts.join(', ')}.`;
}

module.exports = { trigger };
