// Prints how far one file raises a fresh process's peak memory, as a multiple of its size. The step
// runs on n8n's engine, with files on disk as n8n keeps them by default.
// fileMemory.js <sent or received> <bytes> <JSON target> <installed package>
const { randomBytes } = require('node:crypto');
const path = require('node:path');
const { Readable } = require('node:stream');

const [direction, size, targetText, installed] = process.argv.slice(2);
process.env.ENGINE_BUILD = path.join(installed, 'dist');

const { runScript } = require('../../../scripts/lib/run');
const { cleanUp } = require('../../support/cleanup');
const { commandCredential, httpCredential } = require('../../support/credentials');
const { run } = require('../../support/engine');
const { callStep } = require('../../support/workTool');
const { chain } = require('../../support/workflows');

const PART_BYTES = 10_000;
const { url, command, args } = JSON.parse(targetText);
const credential = url ? httpCredential(url) : commandCredential(command, args);

async function openStore() {
	const { BinaryDataService } = require('n8n-core');
	const { Container } = require(
		require.resolve('@n8n/di', { paths: [require.resolve('n8n-core')] }),
	);
	const store = Container.get(BinaryDataService);
	await store.init();
	return store;
}

/** Gives the function that moves a file of this size, and gives how many bytes arrived. */
async function prepare(store, bytes) {
	if (direction === 'received') {
		const step = callStep(credential, 'work', { toolParameters: { fileBytes: bytes } });
		return async () => (await run(chain(step))).items('Call')[0].binary.data.bytes;
	}
	const parts = Readable.from(new Array(bytes / PART_BYTES).fill(randomBytes(PART_BYTES)));
	const place = { type: 'execution', workflowId: 'bench', executionId: '1' };
	const data = await store.store(place, parts, { mimeType: 'application/pdf' });
	const step = callStep(credential, 'work', { files: { values: [{ name: 'file' }] } });
	return async () => (await run(chain(step), { binary: [{ data }] })).json('Call')[0].bytes;
}

async function main() {
	const store = await openStore();
	await (
		await prepare(store, PART_BYTES)
	)();
	const move = await prepare(store, Number(size));
	const before = process.memoryUsage.rss();
	if ((await move()) !== Number(size)) throw new Error('The file is not whole');
	console.log((process.resourceUsage().maxRSS * 1024 - before) / Number(size));
}

runScript(() => main().finally(cleanUp));
