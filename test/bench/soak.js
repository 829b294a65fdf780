// `npm run soak`: many executions in a real n8n, over every transport, while servers are killed
// and more are wanted than the cap allows.
const { setTimeout: sleep } = require('node:timers/promises');
const { freePort } = require('../../scripts/lib/background');
const { runScript, step } = require('../../scripts/lib/run');
const { cleanUp } = require('../support/cleanup');
const { startN8n } = require('../support/n8n');
const { waitFor } = require('../support/processes');
const { MODERN } = require('../support/servers');
const { Lane, SHARED_IDLE_MS } = require('./soak/lane');
const { markdownTable } = require('./speed/measure');

const BATCHES = 5;
const BATCH_SIZE = 275;
const AT_ONCE = 20;
const KILL_EVERY = 50;
const MAX_PROCESSES = 8;
const SPARE_START_MS = 1500;
const TIME_LIMIT_MS = 15 * 60_000;
/** In bytes, after the first batch. n8n's own heap wanders by a few megabytes. */
const MOST_GROWTH_PER_EXECUTION = 4096;
const VERDICTS = ['right', 'failed in an outage', 'failed otherwise', 'wrong'];
const LEFTOVERS = ['processes', 'sessions', 'sockets'];

const PLAIN_KINDS = [
	{ transport: 'stdio' },
	{ transport: 'http' },
	{ transport: 'sse' },
	{ transport: 'http', revision: MODERN },
].flatMap((kind) => ['execution', 'shared'].map((reuse) => ({ ...kind, reuse })));
const KINDS = [
	...PLAIN_KINDS,
	{ transport: 'stdio', reuse: 'ready' },
	{ transport: 'stdio', reuse: 'ready', hasKeys: true },
	{ transport: 'http', reuse: 'shared', hasKeys: true },
];

/** A spare takes only free room, which a batch does not leave. */
async function runCalmly(lanes, batch) {
	for (const lane of lanes.filter(({ hasSpares }) => hasSpares)) {
		await lane.execute(`calm ${batch}`);
		await sleep(SPARE_START_MS);
		await lane.execute(`calm again ${batch}`);
	}
}

async function runBatch(lanes, first) {
	const ids = Array.from({ length: BATCH_SIZE }, (_, n) => first + n).values();
	const work = async () => {
		for (const id of ids) {
			if (id % KILL_EVERY === KILL_EVERY / 2) {
				await lanes[Math.floor(id / KILL_EVERY) % lanes.length].kill(`kill ${id}`);
			}
			await lanes[id % lanes.length].execute(id);
		}
	};
	await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** What is left once shared connections have had time to idle out. */
async function leftovers(lanes, probe) {
	let left;
	const isClean = async () => {
		const { remotePorts } = await probe();
		left = lanes.map((lane) => lane.leftovers(remotePorts));
		return left.every((counts) => LEFTOVERS.every((kind) => counts[kind] === 0));
	};
	await sleep(SHARED_IDLE_MS);
	await waitFor('nothing to be left', isClean, 20_000).catch(() => {});
	return left;
}

/** A soak in which no key kept or lost its server, or no spare was taken, has not tested those. */
function reuseOf(lane) {
	const { kept, lost, untold } = lane.hasKeys ? lane.keyCounts() : {};
	const spares = lane.hasSpares ? lane.sparesTaken() : undefined;
	const facts = [
		lane.hasKeys &&
			`a key found its session ${kept} times, and lost it ${lost} times (${untold} untold)`,
		lane.hasSpares && `${spares} spares were taken`,
	].filter(Boolean);
	const isSound = !untold && ![kept, lost, spares].includes(0);
	return facts.length > 0 ? { line: `${lane.name}: ${facts.join('; ')}.`, isSound } : [];
}

function problemsOf(lane, left) {
	const bad = lane.executions.filter((one) => VERDICTS.slice(2).includes(lane.judge(one)));
	return [
		...bad.slice(0, 3).map((one) => `${lane.judge(one)}: ${JSON.stringify(one.output)}`),
		...LEFTOVERS.filter((kind) => left[kind] !== 0).map((kind) => `${left[kind]} ${kind} left`),
	].map((problem) => `${lane.name}: ${problem}`);
}

async function soak() {
	const port = await freePort();
	const n8n = await step('Building the package and starting n8n', () =>
		startN8n({
			env: { SOAK_PROBE_PORT: `${port}`, N8N_NODES_MCP_MAX_PROCESSES: `${MAX_PROCESSES}` },
			nodeFlags: ['--expose-gc', '-r', require.resolve('./soak/probe')],
		}),
	);
	const probe = async () => (await fetch(`http://127.0.0.1:${port}`)).json();
	const lanes = [];
	for (const kind of KINDS) lanes.push(await Lane.start(n8n, kind));

	const heaps = [];
	async function runBatches() {
		for (let batch = 0; batch < BATCHES; batch++) {
			await runCalmly(lanes, batch);
			await step(`Batch ${batch + 1} of ${BATCHES}`, () => runBatch(lanes, batch * BATCH_SIZE));
			heaps.push((await probe()).heap);
		}
		return true;
	}
	if (!(await Promise.race([runBatches(), sleep(TIME_LIMIT_MS, false, { ref: false })]))) {
		throw new Error(`The soak did not end within ${TIME_LIMIT_MS / 60_000} minutes.`);
	}
	const left = await leftovers(lanes, probe);
	const { runs, socketsSeen, mostServers } = await probe();
	const growth = Math.round((heaps.at(-1) - heaps[0]) / ((BATCHES - 1) * BATCH_SIZE));

	const rows = lanes.map((lane, index) => [
		lane.name,
		lane.outages.length,
		...VERDICTS.map(
			(verdict) => lane.executions.filter((one) => lane.judge(one) === verdict).length,
		),
		...LEFTOVERS.map((kind) => left[index][kind]),
	]);
	console.log(`\n${markdownTable(['server', 'kills', ...VERDICTS, ...LEFTOVERS], rows)}\n`);
	const megabytes = heaps.map((bytes) => (bytes / 1e6).toFixed(1)).join(', ');
	console.log(`n8n's heap after each batch: ${megabytes} MB (${growth} bytes an execution).`);
	console.log(`At most ${mostServers} servers ran at once, under a cap of ${MAX_PROCESSES}.`);
	const reuses = lanes.flatMap(reuseOf);
	for (const { line } of reuses) console.log(line);

	const problems = lanes.flatMap((lane, index) => problemsOf(lane, left[index]));
	problems.push(...reuses.filter(({ isSound }) => !isSound).map(({ line }) => line));
	if (mostServers > MAX_PROCESSES) problems.push('More servers ran than the cap allows');
	if (mostServers < MAX_PROCESSES) problems.push('The cap was never reached, and so is untested');
	if (runs !== 0) problems.push(`${runs} executions are still on record`);
	if (socketsSeen === 0) problems.push('The probe saw no socket, so it cannot tell what is left');
	if (growth > MOST_GROWTH_PER_EXECUTION) problems.push('The heap grows');
	if (problems.length > 0) throw new Error(problems.join('\n'));
	console.log('The soak passed.');
}

runScript(() => soak().finally(cleanUp));
