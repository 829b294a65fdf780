// A Gitea on loopback with the repository ann/shop, and PyPI's gitea-mcp in front of it.
const { execFileSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { freePort, startInBackground } = require('../../../scripts/lib/background');
const { CACHE, ensureCondaProgram, ensurePypiServer } = require('../../../scripts/lib/cache');
const { onCleanup, tempFolder } = require('../cleanup');
const { commandCredential, environmentRows } = require('../credentials');
const { isListening } = require('../servers');

const REPOSITORY = { owner: 'ann', repo: 'shop' };

const settings = (folder, port) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
`;

/**
 * Installs what it lacks, so give it minutes. The server's tools take `repository` among their
 * arguments: `list_issues` gives 30 a `page`, and `read_file` the file at `path` as base64 in `content`.
 * @param {{ fields?: object }} [options]
 */
async function startGitea({ fields } = {}) {
	const program = await ensureCondaProgram({
		folder: 'gitea-1.25.5',
		spec: 'gitea=1.25.5',
		program: 'gitea',
		advice: `The tests need conda-forge's gitea 1.25.5 in ${CACHE}/gitea-1.25.5.`,
	});
	const server = await ensurePypiServer({ name: 'gitea-mcp', version: '0.5.1' });
	const [folder, port] = [tempFolder(), await freePort()];
	const config = path.join(folder, 'app.ini');
	fs.writeFileSync(config, settings(folder, port));
	const env = { HOME: folder, PATH: process.env.PATH };
	const cli = (...args) => String(execFileSync(program, ['-c', config, ...args], { env }));
	cli('migrate');
	const user = ['--username', 'ann', '--email', 'ann@example.com', '--password', randomUUID()];
	const made = cli('admin', 'user', 'create', ...user, '--access-token');
	const [token] = /\b[\da-f]{40}\b/.exec(made);

	const gitea = startInBackground({
		name: 'Gitea',
		args: [require.resolve('../../../scripts/lib/supervise'), '{}', program, '-c', config, 'web'],
		env,
		logFile: path.join(folder, 'output'),
	});
	onCleanup(gitea.stop);
	await gitea.ready(() => isListening(port));

	const url = `http://127.0.0.1:${port}`;
	async function post(route, body) {
		const response = await fetch(`${url}/api/v1/${route}`, {
			method: 'POST',
			headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
			body: JSON.stringify(body),
		});
		if (!response.ok) throw new Error(`Gitea refused ${route}: ${await response.text()}`);
		return response.json();
	}
	await post('user/repos', { name: 'shop', auto_init: true });

	/** Gives their numbers. */
	async function addIssues(count) {
		const numbers = [];
		while (numbers.length < count)
			numbers.push((await post('repos/ann/shop/issues', { title: 'The lamp flickers' })).number);
		return numbers;
	}
	const addFile = (name, bytes) =>
		post(`repos/ann/shop/contents/${name}`, { content: Buffer.from(bytes).toString('base64') });

	const variables = { GITEA_URL: url, GITEA_TOKEN: token, FASTMCP_CHECK_FOR_UPDATES: 'off' };
	const credential = commandCredential(server, [], { ...environmentRows(variables), ...fields });
	return { url, credential, repository: REPOSITORY, addIssues, addFile };
}

module.exports = { startGitea };
