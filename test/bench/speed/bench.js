// What the rows share. n8n is started only for a row that asks for it.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { freePort, startInBackground } = require('../../../scripts/lib/background');
const { ensureN8n } = require('../../../scripts/lib/cache');
const { buildTarball, installCommunityPackage } = require('../../../scripts/lib/package');
const { run } = require('../../../scripts/lib/run');
const { onCleanup, tempFolder } = require('../../support/cleanup');
const { startN8n } = require('../../support/n8n');
const { PEER } = require('./jobs');
const { inTurn, median } = require('./measure');

const PEER_VERSION = '0.1.37';
const SERVER = require.resolve('./server');

function onFirstUse(make) {
	let made;
	return () => (made ??= make());
}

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

function startSdk({ node, PATH }) {
	const child = fork(require.resolve('./sdk'), { execPath: node, env: { ...process.env, PATH } });
	onCleanup(() => child.kill());
	const failed = new AbortController();
	child.on('exit', () => failed.abort());
	return async (job) => {
		child.send(job);
		return (await once(child, 'message', { signal: failed.signal }))[0];
	};
}

async function openBench(rounds) {
	const host = await ensureN8n();
	const origin = await startBenchServer(host.node);
	const userFolder = tempFolder();
	const installed = onFirstUse(async () =>
		installCommunityPackage(await buildTarball(tempFolder()), userFolder),
	);
	const peerInstalled = onFirstUse(() =>
		installCommunityPackage(`${PEER}@${PEER_VERSION}`, userFolder),
	);
	const sdk = onFirstUse(() => startSdk(host));

	return {
		rounds,
		host,
		origin,
		/** The three ways to reach ./server.js. */
		targets: {
			stdio: { command: host.node, args: [SERVER] },
			'JSON over HTTP': { url: `${origin}/json` },
			'a stream over HTTP': { url: `${origin}/stream` },
		},
		/** Each gives the package's folder. */
		installed,
		peerInstalled,
		n8n: onFirstUse(async () => {
			await installed();
			await peerInstalled();
			// Only this package hands the machine's extra certificates to a server, which then starts later.
			return startN8n({ userFolder, env: { NODE_EXTRA_CA_CERTS: undefined } });
		}),
		timeSdk: (job) => sdk()(job),
		/** The medians of the number that a script prints in fresh processes, for each list of arguments. */
		async inFreshProcesses(script, argumentLists, most = rounds) {
			const env = { NODE_PATH: host.modules };
			const sides = argumentLists.map(
				(args) => async () => Number(await run(host.node, [script, ...args], { env })),
			);
			return (await inTurn(sides, { rounds: Math.min(rounds, most) })).map(median);
		},
	};
}

module.exports = { PEER_VERSION, openBench };
