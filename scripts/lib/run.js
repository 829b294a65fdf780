const { spawn } = require('node:child_process');
const { accessSync, constants } = require('node:fs');
const path = require('node:path');

const ROOT = path.resolve(__dirname, '../..');
const PROGRESS_INTERVAL_MS = 15_000;

/**
 * Runs a program to its end and gives its standard output. A failure quotes what it printed.
 * @param {string} command
 * @param {string[]} args
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 * @returns {Promise<string>}
 */
function run(command, args, { cwd, env } = {}) {
	return new Promise((resolve, reject) => {
		const child = spawn(command, args, {
			cwd,
			env: {
				NODE_EXTRA_CA_CERTS: process.env.INSTALL_CA_CERTS,
				...withoutProjectSettings(process.env),
				...env,
			},
			stdio: ['ignore', 'pipe', 'pipe'],
		});
		let stdout = '';
		let stderr = '';
		child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
		child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
		child.on('error', reject);
		child.on('close', (code, signal) => {
			if (code === 0) return resolve(stdout);
			const printed = `${stdout.slice(-3000)}\n${stderr.slice(-3000)}`.trim();
			reject(new Error(`${command} ${args.join(' ')} ended with ${code ?? signal}:\n${printed}`));
		});
	});
}

/**
 * `npm run` exports this checkout's location and .npmrc, which must not steer an npm elsewhere.
 * @param {NodeJS.ProcessEnv} env
 */
function withoutProjectSettings(env) {
	const { npm_config_local_prefix, npm_config_ignore_scripts, ...rest } = env;
	return rest;
}

/**
 * Announces a slow step, and keeps showing that it is still going.
 * @template T
 * @param {string} title
 * @param {() => Promise<T>} work
 */
async function step(title, work) {
	const started = Date.now();
	const elapsed = () => `${Math.round((Date.now() - started) / 1000)} s`;
	process.stderr.write(`${title}\n`);
	const timer = setInterval(
		() => process.stderr.write(`  still working (${elapsed()})\n`),
		PROGRESS_INTERVAL_MS,
	);
	try {
		const result = await work();
		process.stderr.write(`  done in ${elapsed()}\n`);
		return result;
	} finally {
		clearInterval(timer);
	}
}

/**
 * Every executable of that name on PATH, in PATH's order.
 * @param {string} name
 */
function findOnPath(name) {
	const folders = (process.env.PATH ?? '').split(path.delimiter);
	return folders.map((folder) => path.resolve(folder, name)).filter(isExecutable);
}

/** @param {string} file */
function isExecutable(file) {
	try {
		accessSync(file, constants.X_OK);
		return true;
	} catch {
		return false;
	}
}

/**
 * Runs a script's main function, and shows a failure as its message alone.
 * @param {() => Promise<unknown>} main
 */
function runScript(main) {
	main().catch((error) => {
		console.error(`\n${error instanceof Error ? error.message : error}`);
		process.exit(1);
	});
}

module.exports = { ROOT, findOnPath, run, runScript, step, withoutProjectSettings };
