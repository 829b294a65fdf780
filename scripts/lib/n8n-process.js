const { randomUUID } = require('node:crypto');
const path = require('node:path');
const { name: PACKAGE } = require('../../package.json');
const { freePort, startInBackground } = require('./background');
const { ensureN8n } = require('./cache');
const { setUpOwner } = require('./n8n-api');

// Each of these would make n8n reach for the network, or ask the user questions.
const SWITCHED_OFF = [
	'DIAGNOSTICS',
	'VERSION_NOTIFICATIONS',
	'VERSION_NOTIFICATIONS_WHATS_NEW',
	'TEMPLATES',
	'DYNAMIC_BANNERS',
	'PERSONALIZATION',
	'VERIFIED_PACKAGES',
	'LICENSE_AUTO_RENEW',
	'HIRING_BANNER',
	'PYTHON',
];

/**
 * Starts n8n on loopback with the packages that `userFolder` holds, and signs its owner in.
 * @param {object} options
 * @param {string} options.userFolder
 * @param {string} [options.version]
 * @param {NodeJS.ProcessEnv} [options.env]
 * @param {string[]} [options.nodeFlags]
 * @param {number} [options.preferredPort]
 */
async function launchN8n({ userFolder, version, env = {}, nodeFlags = [], preferredPort }) {
	const { node, bin, PATH } = await ensureN8n(version);
	const port = await freePort(preferredPort);
	const url = `http://127.0.0.1:${port}`;
	const settings = {
		PATH,
		NODE_ENV: 'production',
		N8N_USER_FOLDER: userFolder,
		N8N_LISTEN_ADDRESS: '127.0.0.1',
		N8N_HOST: '127.0.0.1',
		N8N_PORT: String(port),
		N8N_SECURE_COOKIE: 'false',
		N8N_ENCRYPTION_KEY: randomUUID(),
		// n8n refuses the name of a module that it does not have.
		N8N_DISABLED_MODULES: version?.startsWith('1.')
			? 'insights'
			: 'mcp-registry,instance-ai,insights,chat-hub',
		...Object.fromEntries(SWITCHED_OFF.map((feature) => [`N8N_${feature}_ENABLED`, 'false'])),
		...env,
	};

	/**
	 * @param {string[]} args
	 * @param {NodeJS.ProcessEnv} [ownEnv]
	 */
	async function startCommand(args, ownEnv) {
		const brokerPort = String(await freePort());
		return startInBackground({
			name: `n8n ${args[0]}`,
			node,
			args: [...nodeFlags, bin, ...args],
			env: { ...settings, N8N_RUNNERS_BROKER_PORT: brokerPort, ...ownEnv },
			cwd: userFolder,
			logFile: path.join(userFolder, `${args[0]}-${brokerPort}.log`),
		});
	}

	/**
	 * A queue-mode worker with the main process's settings, which must name Redis and the database.
	 * @param {{ args?: string[], env?: NodeJS.ProcessEnv }} [options]
	 */
	async function startWorker({ args = [], env: ownEnv } = {}) {
		const worker = await startCommand(['worker', ...args], ownEnv);
		await worker.ready(() => worker.log().includes('worker is now ready'));
		return worker;
	}

	/** Again after a stop, it has the same address, data and owner. */
	async function startMain() {
		const started = await startCommand(['start']);
		await started.ready(() => isServing(url));
		return started;
	}

	const main = await startMain();
	const { owner, cookie } = await main.ready(() => setUpOwner(url));
	// n8n only logs a package that it cannot load, and carries on without it.
	await main.ready(() => requireThisPackage(url, cookie));
	return { ...main, url, owner, cookie, startMain, startWorker };
}

/**
 * n8n answers with a holding page well before its routes exist.
 * @param {string} url
 */
async function isServing(url) {
	try {
		const ready = await fetch(`${url}/healthz/readiness`);
		const settings = await fetch(`${url}/rest/settings`);
		return ready.ok && 'data' in JSON.parse(await settings.text());
	} catch {
		return false;
	}
}

/**
 * @param {string} url
 * @param {string} cookie
 */
async function requireThisPackage(url, cookie) {
	const response = await fetch(`${url}/types/nodes.json`, { headers: { cookie } });
	if (!response.ok) return false;
	if ((await response.text()).includes(`"${PACKAGE}.`)) return true;
	throw new Error(`n8n did not load ${PACKAGE}`);
}

module.exports = { launchN8n };
