// Redis and PostgreSQL on loopback, as n8n's queue mode needs them.
const { spawnSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { freePort, startInBackground } = require('./background');
const { CACHE, ensureCondaProgram } = require('./cache');
const { findOnPath } = require('./run');

const NOBODY = { uid: 65534, gid: 65534 };

/**
 * @param {string} program
 * @param {string} spec
 * @param {string} [folder] where to install it, if not in the cache
 */
async function findOrInstall(program, spec, folder) {
	return ensureCondaProgram({
		folder: folder ? path.relative(CACHE, folder) : program,
		spec,
		program,
		advice: `The queue test needs ${program} on PATH.`,
	}).catch((error) => findOnPath(program)[0] ?? Promise.reject(error));
}

/**
 * @param {{ program: string, args: string[], folder: string, user?: object, readyText: string }} service
 */
async function startService({ program, args, folder, user = {}, readyText }) {
	const name = path.basename(program);
	const service = startInBackground({
		name,
		args: [require.resolve('./supervise'), JSON.stringify(user), program, ...args],
		cwd: folder,
		logFile: path.join(folder, `${name}.log`),
	});
	await service.ready(() => service.log().includes(readyText));
	return service;
}

/**
 * @param {string} folder an empty one, for its data
 * @returns {Promise<{ env: NodeJS.ProcessEnv, stop: () => Promise<void> }>} `env` is for n8n
 */
async function startRedis(folder) {
	const program = await findOrInstall('redis-server', 'redis-server=8');
	const port = String(await freePort());
	const password = randomUUID();
	const args = ['--bind', '127.0.0.1', '--port', port, '--requirepass', password, '--save', ''];
	const { stop } = await startService({ program, args, folder, readyText: 'Ready to accept' });
	const env = {
		QUEUE_BULL_REDIS_HOST: '127.0.0.1',
		QUEUE_BULL_REDIS_PORT: port,
		QUEUE_BULL_REDIS_PASSWORD: password,
	};
	return { env, stop };
}

/**
 * @param {string} folder an empty one, for its data
 * @returns {Promise<{ env: NodeJS.ProcessEnv, stop: () => Promise<void> }>} `env` is for n8n
 */
async function startPostgres(folder) {
	// PostgreSQL refuses to run as root, and no other user can read root's cache.
	const user = process.getuid?.() === 0 ? NOBODY : undefined;
	const prefix = user && path.join(folder, 'program');
	const program = await findOrInstall('postgres', 'postgresql=17', prefix);
	if (user) fs.chownSync(folder, user.uid, user.gid);

	const password = randomUUID();
	fs.writeFileSync(path.join(folder, 'password'), password);
	const cluster = ['-D', 'data', '-U', 'n8n', '--pwfile=password', '--auth=scram-sha-256'];
	const made = spawnSync(
		path.join(path.dirname(program), 'initdb'),
		[...cluster, '--encoding=UTF8', '--no-locale', '--no-sync'],
		{ cwd: folder, encoding: 'utf8', ...user },
	);
	if (made.status !== 0) throw new Error(`initdb failed: ${made.error ?? made.stderr}`);

	const port = String(await freePort());
	const args = ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', '-c', 'fsync=off'];
	const readyText = 'ready to accept connections';
	const { stop } = await startService({ program, args, folder, user, readyText });
	const env = {
		DB_TYPE: 'postgresdb',
		DB_POSTGRESDB_HOST: '127.0.0.1',
		DB_POSTGRESDB_PORT: port,
		DB_POSTGRESDB_DATABASE: 'postgres',
		DB_POSTGRESDB_USER: 'n8n',
		DB_POSTGRESDB_PASSWORD: password,
	};
	return { env, stop };
}

module.exports = { startPostgres, startRedis };
