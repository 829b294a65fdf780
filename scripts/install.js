// Installs what the tests need ahead of them, in the order named, and prints where each thing is as JSON.
const {
	OLD_N8N_VERSION,
	ensureMongodb,
	ensureN8n,
	ensureObsidian,
	ensureRealServers,
} = require('./lib/cache');
const { ensureChromium } = require('./lib/chromium');
const { ensureEmptyDatabase } = require('./lib/n8n-database');
const { runScript } = require('./lib/run');

/** @type {Record<string, () => unknown>} */
const INSTALLERS = {
	servers: ensureRealServers,
	mongodb: ensureMongodb,
	obsidian: ensureObsidian,
	chromium: ensureChromium,
	n8n: () => ensureEmptyDatabase().then(() => ensureN8n()),
	n8n1: () => ensureN8n(OLD_N8N_VERSION),
};

runScript(async () => {
	const names = process.argv.slice(2);
	if (names.length === 0 || !names.every((name) => Object.hasOwn(INSTALLERS, name))) {
		throw new Error(`Name what to install: ${Object.keys(INSTALLERS).join(', ')}.`);
	}
	/** @type {Record<string, unknown>} */
	const places = {};
	for (const name of names) places[name] = await INSTALLERS[name]();
	console.log(JSON.stringify(places));
});
