// This package's way from the checkout into an n8n user folder.
const fs = require('node:fs/promises');
const { existsSync } = require('node:fs');
const path = require('node:path');
const { makeOnce } = require('./lock');
const { ROOT, run, step } = require('./run');

async function ensureDependencies() {
	const modules = path.join(ROOT, 'node_modules');
	// npm writes this file last.
	const isInstalled = () => existsSync(path.join(modules, '.package-lock.json'));
	await makeOnce(modules, isInstalled, () =>
		step("Installing this checkout's dependencies (about a minute)", () =>
			run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: ROOT }),
		),
	);
}

/**
 * Builds the working tree into dist/ inside `folder`.
 * @param {string} folder
 */
async function buildInto(folder) {
	const gulp = path.join(ROOT, 'node_modules/.bin/gulp');
	await run(process.execPath, [gulp, 'build'], { cwd: ROOT, env: { STAGE_DIR: folder } });
}

/**
 * Builds and packs the working tree inside `folder`, leaving the checkout's dist/ alone.
 * @param {string} folder
 * @returns {Promise<string>} the tarball
 */
async function buildTarball(folder) {
	const stage = path.join(folder, 'stage');
	await fs.mkdir(stage, { recursive: true });
	await buildInto(stage);

	// Some versions of npm run `prepare` on pack whatever they are told, and the stage has no source.
	const { scripts, ...manifest } = await readManifest(ROOT);
	await writeManifest(stage, manifest);
	for (const entry of ['README.md', 'LICENSE', ...manifest.files]) {
		if (entry === 'dist' || !existsSync(path.join(ROOT, entry))) continue;
		await fs.cp(path.join(ROOT, entry), path.join(stage, entry), { recursive: true });
	}
	return pack(stage, folder);
}

/**
 * @param {string} spec a folder, or `name@version`
 * @param {string} folder
 */
async function pack(spec, folder) {
	const name = await run('npm', ['pack', spec, '--quiet'], { cwd: folder });
	return path.join(folder, name.trim());
}

/**
 * Installs as Settings > Community Nodes does: unpacked, with run-time dependencies only, no scripts.
 * @param {string} source a tarball, or `name@version`
 * @param {string} userFolder
 * @returns {Promise<string>} the package's folder
 */
async function installCommunityPackage(source, userFolder) {
	const nodes = path.join(userFolder, '.n8n/nodes');
	await fs.mkdir(nodes, { recursive: true });
	const tarball = source.endsWith('.tgz') ? path.resolve(source) : await pack(source, nodes);

	const script = path.join(ROOT, 'scripts/add-to-n8n.sh');
	return (await run('sh', [script, tarball], { env: { N8N_USER_FOLDER: userFolder } })).trim();
}

/** @param {string} folder */
async function readManifest(folder) {
	return JSON.parse(await fs.readFile(path.join(folder, 'package.json'), 'utf8'));
}

/**
 * @param {string} folder
 * @param {object} manifest
 */
function writeManifest(folder, manifest) {
	return fs.writeFile(path.join(folder, 'package.json'), JSON.stringify(manifest, null, '\t'));
}

module.exports = { buildInto, buildTarball, ensureDependencies, installCommunityPackage };
