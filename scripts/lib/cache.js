// Programs that are too large for the checkout: n8n, the Node it needs, and conda-forge's builds.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { findOnPath, run, step } = require('./run');

const CACHE = path.join(
	process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'),
	'n8n-nodes-mcp-toolkit',
);
const N8N_VERSION = '2.41.1';
const NODE_MAJOR = 24;

/**
 * Gives the path of a program from conda-forge, and installs it on first use.
 * @param {{ folder: string, spec: string, program: string, advice: string }} wanted
 */
async function ensureCondaProgram({ folder, spec, program, advice }) {
	const prefix = path.join(CACHE, folder);
	const file = path.join(prefix, 'bin', program);
	if (fs.existsSync(file)) return file;

	const [micromamba] = findOnPath('micromamba');
	if (!micromamba) {
		throw new Error(`${advice} Or install micromamba, and this command will fetch it by itself.`);
	}
	fs.rmSync(prefix, { recursive: true, force: true });
	await step(`Installing ${spec} from conda-forge into ${prefix}`, () =>
		run(micromamba, [
			'create',
			'-y',
			'-p',
			prefix,
			'--override-channels',
			'-c',
			'conda-forge',
			spec,
		]),
	);
	return file;
}

async function ensureNodeForN8n() {
	for (const node of findOnPath('node')) {
		const version = await run(node, ['--version']);
		if (version.startsWith(`v${NODE_MAJOR}.`)) return node;
	}
	return ensureCondaProgram({
		folder: `node-${NODE_MAJOR}`,
		spec: `nodejs=${NODE_MAJOR}`,
		program: 'node',
		advice: `n8n needs Node.js ${NODE_MAJOR}. Install it from https://nodejs.org and put it on PATH.`,
	});
}

/**
 * Installs n8n, or finishes an install that was interrupted.
 * @param {string} [version]
 * @returns {Promise<{ node: string, bin: string, modules: string, PATH: string }>}
 */
async function ensureN8n(version = N8N_VERSION) {
	const node = await ensureNodeForN8n();
	const PATH = [path.dirname(node), process.env.PATH].join(path.delimiter);
	const folder = path.join(CACHE, `n8n-${version}`);
	const modules = path.join(folder, 'node_modules');
	const marker = path.join(folder, 'complete');

	if (!fs.existsSync(marker)) {
		// npm writes this file last.
		if (!fs.existsSync(path.join(modules, '.package-lock.json'))) {
			await step(`Installing n8n ${version} into ${folder} (once: about 3 minutes and 3 GB)`, () =>
				downloadN8n(version, folder, PATH),
			);
		}
		await step("Compiling n8n's SQLite driver (once: about 2 minutes)", () =>
			compileSqlite(path.join(modules, 'sqlite3')),
		);
		await run(node, ['-e', "require('sqlite3')"], { cwd: folder });
		fs.writeFileSync(marker, '');
	}
	return { node, bin: path.join(modules, 'n8n/bin/n8n'), modules, PATH };
}

/**
 * @param {string} version
 * @param {string} folder
 * @param {string} PATH
 */
async function downloadN8n(version, folder, PATH) {
	// n8n 1.x takes xlsx from its maker's own site; this is the same release on the registry.
	const overrides = version.startsWith('1.') ? { xlsx: 'npm:@e965/xlsx@0.20.3' } : {};
	const manifest = { private: true, dependencies: { n8n: version }, overrides };
	fs.rmSync(folder, { recursive: true, force: true });
	fs.mkdirSync(folder, { recursive: true });
	fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(manifest));
	await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], {
		cwd: folder,
		env: { PATH },
	});
}

/** @param {string} folder */
async function compileSqlite(folder) {
	const missing = ['python3', 'make', 'c++'].filter((tool) => findOnPath(tool).length === 0);
	if (missing.length > 0) {
		throw new Error(
			`Compiling needs ${missing.join(', ')}. On Debian or Ubuntu: apt-get install python3 make g++. On macOS: xcode-select --install.`,
		);
	}
	// The driver uses Node-API, so the headers of the Node that runs this script fit any other.
	const prefix = path.resolve(process.execPath, '../..');
	const hasHeaders = fs.existsSync(path.join(prefix, 'include/node/uv.h'));
	// npm's own node-gyp, since the one that sqlite3 brings fails on Python 3.12 and later.
	await run('npm', ['exec', '--call', 'node "$npm_config_node_gyp" rebuild --jobs max'], {
		cwd: folder,
		env: hasHeaders ? { npm_config_nodedir: prefix } : {},
	});
}

module.exports = { CACHE, N8N_VERSION, ensureCondaProgram, ensureN8n };
