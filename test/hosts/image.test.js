// An n8n laid out as in its Docker image: its folder lies in HOME, it has no uv, and it trusts
// certificates through NODE_OPTIONS. Its admin has set a widest access, a proxy and a mirror of uv.
const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { name: PACKAGE } = require('../../package.json');
const { CACHE, ensureCondaProgram, ensureN8n } = require('../../scripts/lib/cache');
const { buildTarball, installCommunityPackage } = require('../../scripts/lib/package');
const { tempFolder } = require('../support/cleanup');
const { commandCredential, environmentRows } = require('../support/credentials');
const { startN8n } = require('../support/n8n');
const { listen } = require('../support/plainServer');
const { startProxy } = require('../support/proxy');
const { answerOf, each, reach, reachServer } = require('../support/reach');
const { startPython } = require('../support/realServers');

const INSTALL_TIMEOUT = 1_800_000;
const home = tempFolder();
const inHome = (...names) => path.join(home, ...names);
const uvFolder = inHome('.n8n/mcp-toolkit/uv');

let n8n, proxy, archive, serve;

function write(file, text = 'made-up') {
	fs.mkdirSync(path.dirname(file), { recursive: true });
	fs.writeFileSync(file, text);
	return file;
}

/** conda-forge's uv, packed as Astral packs its own. */
async function packUv() {
	const uv = await ensureCondaProgram({
		folder: 'uv-0.12.21',
		spec: 'uv=0.12.21',
		program: 'uv',
		advice: `The tests need conda-forge's uv 0.12.21 in ${CACHE}/uv-0.12.21.`,
	});
	const args = ['-I', 'gzip -1', '-cf', '-', 'bin/uv', 'bin/uvx'];
	return execFileSync('tar', args, { cwd: path.resolve(uv, '../..'), maxBuffer: 2 ** 30 });
}

/** No setting changes the pinned checksums, so the installed copy is edited to expect this archive. */
function pin(installed) {
	const lib = path.join(installed, 'dist/lib');
	const sha256 = createHash('sha256').update(archive).digest('hex');
	for (const file of fs.readdirSync(lib).map((name) => path.join(lib, name))) {
		const code = fs.readFileSync(file, 'utf8');
		fs.writeFileSync(file, code.replace(/(?<=-linux-musl",\s*")[\da-f]{64}/g, sha256));
	}
}

beforeAll(async () => {
	archive = await packUv();
	pin(await installCommunityPackage(await buildTarball(tempFolder()), home));
	const mirror = await listen((_, response) => serve(response));
	proxy = await startProxy(mirror.port);
	write(inHome('.config/tool/login'));
	write(inHome('.env'), 'UNUSED=made-up');
	write(inHome('.npmrc'), '');
	fs.symlinkSync(
		path.dirname(write(inHome('my-node/index.js'))),
		inHome('.n8n/nodes/node_modules/linked'),
	);
	const folders = (await ensureN8n()).PATH.split(':');
	const env = {
		HOME: home,
		PATH: folders.filter((folder) => !fs.existsSync(path.join(folder, 'uvx'))).join(':'),
		NODE_OPTIONS: '--use-openssl-ca --max-old-space-size=3000',
		DB_POSTGRESDB_PASSWORD_FILE: write(inHome('secrets/password')),
		N8N_STORAGE_PATH: path.dirname(write(inHome('stored/file'))),
		N8N_NODES_MCP_MAX_ACCESS: 'protected',
		N8N_NODES_MCP_UV_SOURCE: `${mirror.origin}/uv/`,
		http_proxy: proxy.origin,
		no_proxy: '',
		NO_PROXY: '',
	};
	n8n = await startN8n({ userFolder: home, env });
}, INSTALL_TIMEOUT);

test("a credential with Everything gets the admin's limit, in which HOME works as ever", async () => {
	const allowed = {
		'a login': ['read', '~/.config/tool/login', 'made-up'],
		'a new login': ['make', '~/.config/tool/second'],
		'a new dot-folder': ['make', '~/.new-tool/token', 'kept'],
		"a cache beside n8n's": ['make', '~/.cache/new-tool/file'],
		"npm's settings": ['read', '~/.npmrc'],
	};
	const barred = {
		key: ['read', inHome('.n8n/config')],
		'.env': ['read', inHome('.env')],
		'a secret in a file': ['read', inHome('secrets/password')],
		'a stored file': ['read', inHome('stored/file')],
		'a new node': ['make', inHome('.n8n/custom/New.node.js')],
		"the editor's files": ['make', inHome('.cache/n8n/public/new.js')],
		"change npm's settings": ['change', '~/.npmrc'],
		'change a linked node': ['change', inHome('my-node/index.js')],
		"change n8n's code": ['change', (await ensureN8n()).bin],
		'change this package': ['change', inHome('.n8n/nodes/node_modules', PACKAGE, 'package.json')],
	};

	const outcomes = await reach(n8n, { access: 'all' }, { ...allowed, ...barred });
	const later = await reach(n8n, {}, { token: ['read', '~/.new-tool/token', 'kept'] });

	expect(outcomes).toEqual({ ...each(allowed, 'reached'), ...each(barred, 'barred') });
	expect(later).toEqual({ token: 'reached' });
	expect(fs.existsSync(inHome('.config/tool/second'))).toBe(true);
});

test("a Node server trusts n8n's certificates, and gets no other option of n8n's", async () => {
	const optionsWith = async (fields) =>
		(await answerOf(n8n, (await reachServer(fields)).credential, 'whoami')).env.NODE_OPTIONS;

	expect(await optionsWith({})).toBe('--use-openssl-ca');
	expect(await optionsWith(environmentRows({ NODE_OPTIONS: '--no-warnings' }))).toBe(
		'--use-openssl-ca --no-warnings',
	);
});

describe('uvx', () => {
	const version = async () =>
		(await n8n.testCredential(commandCredential('uvx', ['--version']))).message;
	beforeEach(() => fs.rmSync(uvFolder, { recursive: true, force: true }));

	test('a tampered download is neither unpacked nor run', async () => {
		const [folder, trace] = [tempFolder(), path.join(tempFolder(), 'ran')];
		fs.chmodSync(write(path.join(folder, 'bin/uvx'), `#!/bin/sh\ntouch ${trace}`), 0o755);
		serve = (response) => response.end(execFileSync('tar', ['-czf', '-', 'bin'], { cwd: folder }));

		expect(await version()).toContain("SHA-256 is not that of Astral's release");
		expect([uvFolder, trace].filter(fs.existsSync)).toEqual([]);
	});

	test('a failed download says what to do', async () => {
		serve = (response) => response.writeHead(404).end();

		expect(await version()).toMatch(/HTTP 404.*install uv.*N8N_NODES_MCP_UV_SOURCE/);
	});

	test('the copy of a worker that was quicker stays', async () => {
		serve = (response) => {
			const [, release, target] = /uv\/(.*)\/uv-(.*)\.tar\.gz$/.exec(proxy.requests.at(-1).url);
			const file = path.join(uvFolder, `${release}-${target}/uvx`);
			fs.chmodSync(write(file, '#!/bin/sh\necho the quicker copy'), 0o755);
			response.end(archive);
		};

		expect(await version()).toContain('the quicker copy');
		expect(fs.readdirSync(uvFolder)).toHaveLength(1);
	});

	test(
		'mcp-server-time runs from PyPI, under either access, after one download through the proxy',
		async () => {
			serve = (response) => response.end(archive);
			const before = proxy.requests.length;
			const { command: python } = await startPython();
			const fields = { ...environmentRows({ UV_PYTHON: python }), startTimeout: 600_000 };
			const own = { access: 'folders', readFolders: path.resolve(python, '../..') };

			const answers = await Promise.all(
				[fields, { ...fields, ...own }].map(async (one) => {
					const credential = commandCredential('uvx', ['mcp-server-time'], one);
					expect(await n8n.testCredential(credential)).toMatchObject({
						message: expect.stringContaining('2 tools. Confined'),
					});
					return answerOf(n8n, credential, 'get_current_time', { timezone: 'Europe/Lisbon' });
				}),
			);

			expect(answers.map(({ timezone }) => timezone)).toEqual(['Europe/Lisbon', 'Europe/Lisbon']);
			expect(proxy.requests.slice(before).map(({ url }) => new URL(url).pathname)).toEqual([
				expect.stringMatching(/^\/uv\/[\d.]+\/uv-\w+-unknown-linux-musl\.tar\.gz$/),
			]);
		},
		INSTALL_TIMEOUT,
	);
});
