const path = require('node:path');
const { startInBackground } = require('../../scripts/lib/background');
const { ensureN8n } = require('../../scripts/lib/cache');
const { ROOT } = require('../../scripts/lib/run');
const { onCleanup, tempFolder } = require('../support/cleanup');
const { START_TIMEOUT } = require('../support/n8n');

async function start() {
	const logFile = path.join(tempFolder(), 'log');
	const args = [path.join(ROOT, 'scripts/start.js')];
	const script = startInBackground({ name: 'npm start', args, logFile });
	onCleanup(script.stop);
	const url = await script.ready(() => /The editor is at (\S+)/.exec(script.log())?.[1]);
	return { url, log: script.log() };
}

test(
	'two npm start at once each show an agent at work, on a port of its own',
	async () => {
		await ensureN8n();

		const both = await Promise.all([start(), start()]);

		expect(both[0].url).not.toBe(both[1].url);
		for (const { url, log } of both) {
			expect(log).toMatch(/I am a stand-in.*Attic in Alfama/s);
			expect((await fetch(`${url}/healthz`)).status).toBe(200);
		}
	},
	2 * START_TIMEOUT,
);
