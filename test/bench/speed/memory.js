// Prints how far one large result raises a fresh process's peak memory, as a multiple of its size.
// memory.js <bytes> <JSON target> [installed package; without it, the bare SDK]
const path = require('node:path');

const bytes = Number(process.argv[2]);
const target = JSON.parse(process.argv[3]);
const installed = process.argv[4];

async function throughSdk() {
	const client = await require('./sdk').connect(target);
	return (args) => client.callTool({ name: 'work', arguments: args });
}

function throughPackage() {
	const load = (file) => require(path.join(installed, 'dist/nodes', file));
	const { CONNECTION_TYPES } = load('shared/credential/connectionTypes');
	const type = CONNECTION_TYPES.find(({ value }) => value === (target.url ? 'http' : 'cmd'));
	const data = {
		httpStreamUrl: target.url,
		command: target.command,
		args: JSON.stringify(target.args),
	};
	const client = load('shared/credential/clientSettings').clientSettings({ type, id: 'bench', data });
	const run = new (load('mcp').Run)();
	const { callTool } = load('mcp');
	return async (args) => (await callTool(run, client, { name: 'work', args })).result;
}

async function main() {
	const call = installed ? throughPackage() : await throughSdk();
	await call({ n: 0 });
	const before = process.memoryUsage.rss();
	const { content } = await call({ n: 1, bytes });
	if (content[0].text.length !== bytes) throw new Error('The result is not whole');
	console.log((process.resourceUsage().maxRSS * 1024 - before) / bytes);
	process.exit();
}

main();
