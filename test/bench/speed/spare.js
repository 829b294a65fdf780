// n8n's command-line servers as seen from outside, by `ps`.
const { setTimeout: sleep } = require('node:timers/promises');
const { isDeepStrictEqual } = require('node:util');
const { run } = require('../../../scripts/lib/run');
const { waitFor } = require('../../support/processes');

const PROGRAM = 'server-everything';
/** Over this time a server that is starting runs or grows, and one that is ending goes. */
const LOOK_AGAIN_MS = 750;

async function serversOf(n8n) {
	const table = await run('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,state=,args=']);
	return table
		.split('\n')
		.filter((line) => line.includes(PROGRAM))
		.map((line) => line.trim().split(/\s+/))
		.filter(([, parent]) => Number(parent) === n8n.pid)
		.map(([pid, , kilobytes, state]) => ({
			pid,
			bytes: kilobytes * 1024,
			sleeps: state[0] === 'S',
		}));
}

/** Waits until a server that is not among `earlier` has started and all are at rest, and gives it. */
function nextSpare(n8n, earlier) {
	async function look() {
		const before = await serversOf(n8n);
		await sleep(LOOK_AGAIN_MS);
		const now = await serversOf(n8n);
		if (!isDeepStrictEqual(before, now) || !now.every(({ sleeps }) => sleeps)) return undefined;
		return now.find(({ pid }) => !earlier.some((old) => old.pid === pid));
	}
	return waitFor('a spare', look, 60_000);
}

/** Runs an execution, and waits for the spare that follows it, whose start would slow the next side. */
async function withNextSpare(n8n, execute) {
	const earlier = await serversOf(n8n);
	const sample = await execute();
	return { ...sample, spare: await nextSpare(n8n, earlier) };
}

module.exports = { withNextSpare };
