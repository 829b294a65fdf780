// SQL servers of other makers: two for PostgreSQL, and the reference server for SQLite.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { ensureNode, ensureNpmServer, ensurePypiServer } = require('../../../scripts/lib/cache');
const { startPostgres } = require('../../../scripts/lib/queue-services');
const { onCleanup, tempFolder } = require('../cleanup');
const { commandCredential, environmentRows } = require('../credentials');

/** Both were written for the first Python SDK, and neither says so. */
const beside = ['mcp<2'];
const POSTGRES_MCP = {
	name: 'postgres-mcp',
	version: '0.3.0',
	// Its own list, but for pglast 7.2.0, which not every index has.
	needs: [...beside, 'pglast>=7.2,<8', 'psycopg[binary,pool]', 'attrs', 'humanize', 'instructor'],
};
const SQLITE = { name: 'mcp-server-sqlite', version: '2025.4.25', beside };
const HENKEY = { name: '@henkey/postgres-mcp-server', version: '1.0.7' };

const RUN_ON_POSTGRES =
	'import psycopg, sys; psycopg.connect(sys.argv[1], autocommit=True).execute(sys.stdin.read())';
const RUN_ON_SQLITE =
	'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())';

function runSql(server, script, database, input) {
	execFileSync(path.join(path.dirname(server), 'python'), ['-c', script, database], { input });
}

/** A new database that `seed` fills, with the credentials `postgresMcp` and `henkey`. */
async function startPostgresServers(seed) {
	const node = await ensureNode();
	const [python, script] = [
		await ensurePypiServer(POSTGRES_MCP),
		await ensureNpmServer(HENKEY, node),
	];
	const { env, stop } = await startPostgres(tempFolder());
	onCleanup(stop);
	const url = `postgresql://n8n:${env.DB_POSTGRESDB_PASSWORD}@127.0.0.1:${env.DB_POSTGRESDB_PORT}/postgres`;
	runSql(python, RUN_ON_POSTGRES, url, seed);
	return {
		postgresMcp: commandCredential(python, [], environmentRows({ DATABASE_URI: url })),
		henkey: commandCredential(node, [script], environmentRows({ POSTGRES_CONNECTION_STRING: url })),
	};
}

/** The credential of `mcp-server-sqlite` on a new file that `seed` fills. */
async function sqliteServer(seed) {
	const program = await ensurePypiServer(SQLITE);
	const file = path.join(tempFolder(), 'shop.db');
	runSql(program, RUN_ON_SQLITE, file, seed);
	return commandCredential(program, ['--db-path', file]);
}

module.exports = { sqliteServer, startPostgresServers };
