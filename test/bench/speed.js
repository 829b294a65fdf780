// `npm run bench`: this package beside its peers in one real n8n. docs/performance.md has the method.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { freePort, startInBackground } = require('../../scripts/lib/background');
const { N8N_VERSION, ensureN8n } = require('../../scripts/lib/cache');
const { run, runScript, step } = require('../../scripts/lib/run');
const { cleanUp, onCleanup, tempFolder } = require('../support/cleanup');
const { startN8n } = require('../support/n8n');
const { PACKAGE } = require('../support/workflows');
const { PEER, createJobs, manyItems } = require('./speed/jobs');
const { inTurn, markdownTable, median, timedStep } = require('./speed/measure');

const PEER_VERSION = '0.1.37';
const LARGE_RESULT_BYTES = 20_000_000;
const SERVER = require.resolve('./speed/server');

const { values: flags } = parseArgs({ options: { rounds: { type: 'string', default: '7' } } });
const rounds = Number(flags.rounds);

const ms = (value) =>
	`${value < 10 ? value.toFixed(1) : Math.round(value).toLocaleString('en')} ms`;
const times = (value) => `${value.toFixed(value < 20 ? 1 : 0)}×`;
const medianOf = (samples, key) => median(samples.map((sample) => sample[key]));

async function startBenchServer(node) {
	const port = await freePort();
	const logFile = path.join(tempFolder(), 'log');
	const server = startInBackground({
		name: 'the server',
		node,
		args: [SERVER, `${port}`],
		logFile,
	});
	onCleanup(server.stop);
	await server.ready(() => server.log().includes('listening'));
	return `http://127.0.0.1:${port}`;
}

function startSdk(node) {
	const child = fork(require.resolve('./speed/sdk'), { execPath: node });
	onCleanup(() => child.kill());
	const failed = new AbortController();
	child.on('exit', () => failed.abort());
	return async (job) => {
		child.send(job);
		return (await once(child, 'message', { signal: failed.signal }))[0];
	};
}

async function compare(n8n, timeSdk, job) {
	const sides = [await timedStep(n8n, job.peer, job), await timedStep(n8n, job.ours, job)];
	const [peer, ours, sdk] = await inTurn([...sides, () => timeSdk(job.sdk)], {
		rounds,
		warmUps: 2,
	});
	const [peerNode, ourNode] = [peer, ours].map((samples) => medianOf(samples, 'node'));
	const [peerTrip, ourTrip] = [peer, ours].map((samples) => medianOf(samples, 'roundTrip'));
	return [
		`${job.title} (${job.peerName})`,
		...[ms(peerNode), ms(ourNode), `**${times(peerNode / ourNode)}**`, ms(median(sdk))],
		`${ms(peerTrip)} / ${ms(ourTrip)} = ${times(peerTrip / ourTrip)}`,
	];
}

async function scaling(n8n, origin) {
	const jobs = [1000, 10_000].map((count) => manyItems('', `${origin}/json`, { count }));
	const sides = await Promise.all(jobs.map((job) => timedStep(n8n, job.ours, job)));
	const [few, many] = (await inTurn(sides, { rounds })).map((samples) => medianOf(samples, 'node'));
	return `- 10,000 items take ${times(many / few)} the time of 1,000 (${ms(many)} and ${ms(few)}).`;
}

/** The medians of what a script prints in fresh processes, one for each list of arguments. */
async function inFreshProcesses({ node, modules }, script, argumentLists) {
	const sides = argumentLists.map((args) => async () => {
		const env = { NODE_PATH: modules };
		return Number(await run(node, [require.resolve(script), ...args], { env }));
	});
	return (await inTurn(sides, { rounds })).map(median);
}

async function memory(host, origin, installed) {
	const targets = {
		stdio: { command: host.node, args: [SERVER] },
		'JSON over HTTP': { url: `${origin}/json` },
		'a stream over HTTP': { url: `${origin}/stream` },
	};
	const parts = [];
	for (const [name, target] of Object.entries(targets)) {
		const args = [`${LARGE_RESULT_BYTES}`, JSON.stringify(target)];
		const [ours, sdk] = await inFreshProcesses(host, './speed/memory', [
			[...args, installed],
			args,
		]);
		parts.push(`${times(ours)} by ${name} (bare SDK: ${times(sdk)})`);
	}
	return `- A 20 MB result raises peak memory by a multiple of its size: ${parts.join(', ')}.`;
}

async function main() {
	const loadBefore = os.loadavg()[0];
	const host = await ensureN8n();
	const n8n = await step(`Installing this package and ${PEER}, and starting n8n`, () =>
		startN8n({ packages: [`${PEER}@${PEER_VERSION}`] }),
	);
	const folderOf = (name) => path.join(n8n.userFolder, '.n8n/nodes/node_modules', name);
	const origin = await startBenchServer(host.node);
	const timeSdk = startSdk(host.node);

	const rows = [];
	for (const job of await createJobs(origin)) {
		rows.push(await step(job.title, () => compare(n8n, timeSdk, job)));
	}
	const notes = [
		await step('Ten times the items', () => scaling(n8n, origin)),
		await step('A large result', () => memory(host, origin, folderOf(PACKAGE))),
	];
	const [ours, peer] = await inFreshProcesses(host, './speed/load', [
		[folderOf(PACKAGE)],
		[folderOf(PEER)],
	]);
	notes.push(`- Loading the package adds ${ms(ours)} to n8n's start (${PEER}: ${ms(peer)}).`);

	const head = [
		'Work (peer)',
		'Peer',
		'This package',
		'Faster by',
		'Bare SDK',
		'Webhook round trip',
	];
	const machine = `${os.availableParallelism()} cores, load average ${loadBefore.toFixed(1)} before and ${os.loadavg()[0].toFixed(1)} after`;
	console.log(`\n${markdownTable(head, rows)}\n\n${notes.join('\n')}\n`);
	console.log(
		`Medians of ${rounds} runs; n8n ${N8N_VERSION}, ${PEER} ${PEER_VERSION}; ${machine}.`,
	);
}

runScript(() => main().finally(cleanUp));
