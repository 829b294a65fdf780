// A MongoDB on loopback, with mcp-mongo-server in front of it.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { freePort, startInBackground } = require('../../../scripts/lib/background');
const { onCleanup, tempFolder } = require('../cleanup');
const { commandCredential } = require('../credentials');
const { isListening } = require('../servers');

// What is missing is installed as this file loads, where no test's time-out runs.
const { mongodb: programs } = JSON.parse(
	execFileSync(process.execPath, [require.resolve('../../../scripts/install'), 'mongodb'], {
		env: process.env,
		stdio: ['ignore', 'pipe', 'inherit'],
	}),
);

const RUN = `
	const [server, url, task] = process.argv.slice(1);
	const { MongoClient } = require('node:module').createRequire(server)('mongodb');
	const client = new MongoClient(url);
	eval(task)(client.db(), JSON.parse(fs.readFileSync(0, 'utf8')))
		.then((result) => console.log(JSON.stringify(result ?? null)))
		.finally(() => client.close());`;

/**
 * `insert` and `find` reach the database behind the server's back. `credential` starts the server,
 * whose tools include `query`, `count`, `aggregate`, `update` and `insert`.
 * @param {{ fields?: object }} [options]
 */
async function startMongodb({ fields } = {}) {
	const [folder, port] = [tempFolder(), await freePort()];
	const options = ['--dbpath', folder, '--bind_ip', '127.0.0.1', '--port', String(port)];
	const small = ['--nounixsocket', '--wiredTigerCacheSizeGB', '0.25'];
	const supervise = require.resolve('../../../scripts/lib/supervise');
	const mongod = startInBackground({
		name: 'MongoDB',
		args: [supervise, '{}', programs.mongod, ...options, ...small],
		logFile: path.join(folder, 'log'),
	});
	onCleanup(mongod.stop);
	await mongod.ready(() => isListening(port));

	const url = `mongodb://127.0.0.1:${port}/shop`;
	const run = (task, input) =>
		JSON.parse(
			execFileSync(programs.node, ['-e', RUN, programs.server, url, task], {
				input: JSON.stringify(input),
				maxBuffer: 2 ** 28,
			}),
		);
	const [command, args] = [programs.node, [programs.server, url]];
	return {
		url,
		command,
		args,
		credential: commandCredential(command, args, fields),
		insert: (collection, rows) =>
			void run('(db, [name, rows]) => db.collection(name).insertMany(rows)', [collection, rows]),
		find: (collection) =>
			run('(db, name) => db.collection(name).find().project({ _id: 0 }).toArray()', collection),
	};
}

module.exports = { startMongodb };
