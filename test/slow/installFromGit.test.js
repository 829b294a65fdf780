const fs = require('node:fs');
const path = require('node:path');
const { ROOT, run } = require('../../scripts/lib/run');
const { tempFolder } = require('../support/cleanup');
const { testInstalled } = require('../support/installed');
const { START_TIMEOUT } = require('../support/n8n');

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

const userFolder = tempFolder();
beforeAll(() => installFromGit(userFolder), 2 * START_TIMEOUT);

testInstalled(userFolder);
