// `npm run release`: builds and packs, tries that tarball in a real n8n, and only then offers to
// publish it. Given a tarball, it tries that one instead.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline/promises');
const manifest = require('../package.json');
const { ensureN8n } = require('./lib/cache');
const { buildTarball, ensureDependencies, installCommunityPackage } = require('./lib/package');
const { ROOT, runScript, step } = require('./lib/run');

/** npm's provenance needs the first, and n8n's list of community nodes shows the others. */
const TO_FILL_IN = ['repository', 'homepage', 'author.email'];

/** @param {string} installed */
function assertComplete(installed) {
	const { n8n } = JSON.parse(fs.readFileSync(path.join(installed, 'package.json'), 'utf8'));
	const declared = [...(n8n?.nodes ?? []), ...(n8n?.credentials ?? [])];
	const missing = ['nodes', 'credentials']
		.flatMap((folder) =>
			fs
				.readdirSync(path.join(ROOT, folder), { recursive: true, encoding: 'utf8' })
				.filter((file) => /\.(?:node|credentials)\.ts$/.test(file))
				.map((file) => `dist/${folder}/${file.replace(/\.ts$/, '.js')}`),
		)
		.filter((file) => !declared.includes(file) || !fs.existsSync(path.join(installed, file)));
	if (missing.length > 0) throw new Error(`The tarball lacks ${missing.join(', ')}.`);
}

/** @param {string} userFolder */
async function runMainJob(userFolder) {
	// These need the checkout's dependencies.
	const { importExamples, tryExamples } = require('./lib/examples');
	const { createApi } = require('./lib/n8n-api');
	const { copyEmptyDatabase } = require('./lib/n8n-database');
	const { launchN8n } = require('./lib/n8n-process');
	const { startStandInModel } = require('./lib/stand-in-model');

	const n8n = await launchN8n({ userFolder, env: await copyEmptyDatabase(userFolder) });
	const model = await startStandInModel();
	try {
		const api = createApi(n8n);
		const report = await tryExamples(api, await importExamples(api, model.url));
		// An agent's run is a success even where its tool has failed.
		if (!/Teak house.*Attic in Alfama/s.test(report)) throw new Error(report);
	} catch (error) {
		const cause = error instanceof Error ? error.message : error;
		throw new Error(`The tarball cannot run the main job: ${cause}`);
	} finally {
		await Promise.all([n8n.stop(), model.stop()]);
	}
}

/** @param {string} tarball */
async function offerToPublish(tarball) {
	/** @type {(field: string) => unknown} */
	const valueOf = (field) => field.split('.').reduce((value, key) => Object(value)[key], manifest);
	const empty = TO_FILL_IN.filter((field) => !valueOf(field));
	if (empty.length > 0) {
		console.log(
			`Nothing was published. Fill in ${empty.join(', ')} in package.json, and run this again.`,
		);
		return;
	}
	const args = ['publish', tarball, '--access', 'public'];
	if (process.stdin.isTTY) {
		const terminal = readline.createInterface(process.stdin, process.stdout);
		const answer = await terminal.question(`Type "publish" to publish ${path.basename(tarball)}: `);
		terminal.close();
		if (answer.trim() === 'publish') {
			process.exitCode = spawnSync('npm', args, { stdio: 'inherit' }).status ?? 1;
			return;
		}
	}
	console.log(`Nothing was published. To publish it: npm ${args.join(' ')}`);
}

runScript(async () => {
	const changelog = fs.readFileSync(path.join(ROOT, 'CHANGELOG.md'), 'utf8');
	if (!changelog.split('\n').includes(`## ${manifest.version}`))
		throw new Error(`CHANGELOG.md has no heading "## ${manifest.version}".`);
	await ensureDependencies();
	await ensureN8n();
	const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'n8n-mcp-toolkit-'));
	process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));

	const [given] = process.argv.slice(2);
	const built = given ?? (await step('Building and packing', () => buildTarball(folder)));
	assertComplete(
		await step('Installing the tarball', () => installCommunityPackage(built, folder)),
	);
	await step('Running a workflow and an agent with it in n8n', () => runMainJob(folder));

	const tarball = given ? path.resolve(given) : path.join(ROOT, path.basename(built));
	if (!given) fs.copyFileSync(built, tarball);
	console.log(`\n${tarball} works.`);
	await offerToPublish(tarball);
});
