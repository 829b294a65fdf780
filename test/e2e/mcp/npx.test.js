// `npx` against a registry of the test's own, whose one package is the fixture server.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../support/cleanup');
const { commandCredential, environmentRows } = require('../../support/credentials');
const { sharedN8n } = require('../../support/n8n');
const { listen } = require('../../support/plainServer');
const { answerOf } = require('../../support/reach');

const n8n = sharedN8n();
const FIXTURE = require.resolve('../../servers/main');
const MANIFEST = { name: '@made-up/server', version: '1.2.3', bin: { 'made-up': 'main.js' } };
const TIMEOUT = 180_000;

let variables;
beforeAll(async () => {
	const folder = path.join(tempFolder(), 'package');
	fs.mkdirSync(folder);
	fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(MANIFEST));
	const script = `#!/usr/bin/env node
		process.env.ARGUMENTS = JSON.stringify(process.argv.splice(2));
		process.argv.push('--log=/dev/null');
		require(${JSON.stringify(FIXTURE)});`;
	fs.writeFileSync(path.join(folder, 'main.js'), script);
	const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: path.dirname(folder) });
	const registry = await listen(({ url, headers }, response) => {
		if (url === '/server.tgz') return response.end(tarball);
		const versions = {
			'1.2.3': { ...MANIFEST, dist: { tarball: `http://${headers.host}/server.tgz` } },
		};
		response.end(
			JSON.stringify({ name: MANIFEST.name, versions, 'dist-tags': { latest: '1.2.3' } }),
		);
	});
	variables = environmentRows({
		npm_config_registry: registry.origin,
		npm_config_update_notifier: 'false',
		npm_config_audit: 'false',
	});
});

/** Whether npx started the server, and the arguments that arrived. */
async function start(credential) {
	const { env } = await answerOf(n8n, credential, 'whoami');
	return [env.npm_command === 'exec' ? 'npx' : 'direct', ...JSON.parse(env.ARGUMENTS)];
}

test.each(['@1.2.3', ''])(
	'the package%s starts without npx from its second start on',
	async (version) => {
		const args = ['-y', MANIFEST.name + version, '-y', 'two words', '$HOME'];
		const credential = commandCredential('npx', args, variables);

		expect(await start(credential)).toEqual(['npx', '-y', 'two words', '$HOME']);
		expect(await start(credential)).toEqual(['direct', '-y', 'two words', '$HOME']);
	},
	TIMEOUT,
);

test(
	'Only These Folders installs it with the network, and then runs it without',
	async () => {
		const readFolders = path.resolve(__dirname, '../../..');
		const fields = { ...variables, access: 'folders', readFolders, network: false };
		const credential = commandCredential('npx', ['-y', `${MANIFEST.name}@latest`], fields);

		expect((await n8n.testCredential(credential)).message).toContain('Turn on Allow Network');
		await n8n.editCredential(credential, { network: true });
		expect(await start(credential)).toEqual(['npx']);
		await n8n.editCredential(credential, { network: false });
		expect(await start(credential)).toHaveLength(1);
	},
	TIMEOUT,
);
