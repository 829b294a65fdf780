const fs = require('node:fs');
const path = require('node:path');
const { installCommunityPackage } = require('../../scripts/lib/package');
const { ROOT, run } = require('../../scripts/lib/run');
const { tempFolder } = require('../support/cleanup');
const { call, startModel } = require('../support/model');
const { START_TIMEOUT, sharedN8n, startN8n } = require('../support/n8n');
const { startEverything } = require('../support/servers');
const { PACKAGE, agent, chain, mcpClientTool } = require('../support/workflows');

const MAX_PACKAGES = 30;
const INSTALL_TIMEOUT = 2 * START_TIMEOUT;

function installTarball(userFolder) {
	return installCommunityPackage(process.env.E2E_TARBALL, userFolder);
}

/** The repository holds the working tree's source and no build, so `prepare` has to make one. */
async function installFromGit(userFolder) {
	const repository = tempFolder();
	const unwanted = new Set(['.git', 'node_modules', 'dist', 'test', 'test-output']);
	for (const entry of fs.readdirSync(ROOT).filter((name) => !unwanted.has(name))) {
		fs.cpSync(path.join(ROOT, entry), path.join(repository, entry), { recursive: true });
	}
	const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
	const git = (...args) =>
		run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: repository });
	await git('init');
	await git('add', '.');
	await git('commit', '-m', 'Source');

	const nodes = path.join(userFolder, '.n8n/nodes');
	fs.mkdirSync(nodes, { recursive: true });
	await run('npm', ['install', '--prefix', nodes, '--prefer-offline', `git+file://${repository}`]);
}

function installedPackages(userFolder) {
	const manifest = /(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/;
	const files = fs.readdirSync(path.join(userFolder, '.n8n/nodes'), { recursive: true });
	return files.filter((file) => manifest.test(file));
}

describe.each([
	// The shared n8n got the package in this same way.
	["the tarball, as n8n's installer does it", installTarball, sharedN8n],
	['a git URL', installFromGit, startN8n],
])('installed from %s', (_, install, n8nWith) => {
	const userFolder = tempFolder();
	const installed = path.join(userFolder, '.n8n/nodes/node_modules', PACKAGE);

	beforeAll(() => install(userFolder), INSTALL_TIMEOUT);

	test(`it brings at most ${MAX_PACKAGES} packages`, () => {
		const packages = installedPackages(userFolder);

		expect(packages).toContainEqual(expect.stringContaining('@modelcontextprotocol/client/'));
		expect(packages.length).toBeLessThanOrEqual(MAX_PACKAGES);
	});

	test('it holds every node and credential that it declares, and no source', () => {
		const { n8n } = JSON.parse(fs.readFileSync(path.join(installed, 'package.json'), 'utf8'));
		const metadata = n8n.nodes.map((file) => file.replace(/\.js$/, '.json'));

		const files = fs.readdirSync(installed, { recursive: true });

		expect(files).toEqual(expect.arrayContaining([...n8n.nodes, ...metadata, ...n8n.credentials]));
		expect(files.filter((file) => /^(nodes|credentials|test)\//.test(file))).toEqual([]);
	});

	test(
		'an agent lists and calls tools',
		async () => {
			const n8n = await n8nWith({ userFolder });
			const { credential } = await startEverything();
			const model = await startModel([
				call('List'),
				call('Execute', { tool_name: 'get-sum', tool_parameters: '{"a": 19, "b": 23}' }),
			]);
			const tools = [
				mcpClientTool('List', credential),
				mcpClientTool('Execute', credential, { operation: 'executeTool' }),
			];

			const execution = await n8n.run(chain(agent('Agent', { model, tools })));

			expect(execution.json('Agent')).toEqual([{ output: 'Done' }]);
			expect(model.results()).toEqual([
				expect.stringContaining('get-sum'),
				expect.stringContaining('The sum of 19 and 23 is 42.'),
			]);
		},
		START_TIMEOUT,
	);
});
