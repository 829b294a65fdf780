// Prints how far one large result raises a fresh process's peak memory, as a multiple of its size.
// memory.js <bytes> <JSON target> [installed package; without it, the bare SDK]
const path = require('node:path');
const { cleanUp } = require('../../support/cleanup');

const bytes = Number(process.argv[2]);
const target = JSON.parse(process.argv[3]);
const installed = process.argv[4];

async function throughSdk() {
	const client = await require('./sdk').connect(target);
	return (args) => client.callTool({ name: 'work', arguments: args });
}

/** A step of the built package, on n8n's engine. */
function throughPackage() {
	process.env.ENGINE_BUILD = path.join(installed, 'dist');
	const { commandCredential, httpCredential } = require('../../support/credentials');
	const { run } = require('../../support/engine');
	const { chain, executeTool } = require('../../support/workflows');
	const { url, command, args } = target;
	const credential = url ? httpCredential(url) : commandCredential(command, args);
	return async (toolParameters) => {
		const execution = await run(chain(executeTool('Call', credential, 'work', toolParameters)));
		return execution.json('Call')[0].result;
	};
}

async function main() {
	const call = installed ? throughPackage() : await throughSdk();
	await call({ n: 0 });
	const before = process.memoryUsage.rss();
	const { content } = await call({ n: 1, bytes });
	if (content[0].text.length !== bytes) throw new Error('The result is not whole');
	console.log((process.resourceUsage().maxRSS * 1024 - before) / bytes);
	await cleanUp();
	process.exit();
}

main();
