// One call to a server that both sides start with `npx`, from the same warm cache and with no network.
const { devDependencies } = require('../../../../package.json');
const { run } = require('../../../../scripts/lib/run');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential, environmentRows } = require('../../../support/credentials');
const { compare } = require('../compare');
const { oneCall } = require('../jobs');

const SERVER = '@modelcontextprotocol/server-everything';
const SPEC = `${SERVER}@${devDependencies[SERVER]}`;

async function throughNpx(bench) {
	const cache = { npm_config_cache: tempFolder() };
	const env = { ...cache, PATH: bench.host.PATH };
	await run('npx', ['-y', '--package', SPEC, '--call', 'true'], { cwd: tempFolder(), env });
	const variables = { ...cache, npm_config_offline: 'true' };
	const args = ['-y', SPEC, 'stdio'];
	const ours = commandCredential('npx', args, environmentRows(variables));
	const { message } = await (await bench.n8n()).testCredential(ours);
	if (!message.includes('Confined:')) throw new Error(`The server is not confined: ${message}`);
	const environments = Object.entries(variables)
		.map((pair) => pair.join('='))
		.join('\n');
	const peer = {
		type: 'mcpClientApi',
		data: { command: 'npx', args: args.join(' '), environments },
	};
	return compare(() => oneCall('One call through npx', 'execution', { ours, peer }))(bench);
}

module.exports = { npx: throughNpx };
