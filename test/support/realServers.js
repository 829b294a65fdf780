// Servers of other makers, and one of our own in Python. Each helper takes more `fields` for its credential.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { freePort, startInBackground } = require('../../scripts/lib/background');
const { ensureChromium } = require('../../scripts/lib/chromium');
const { onCleanup, tempFolder } = require('./cleanup');
const {
	commandCredential,
	environmentRows,
	httpCredential,
	sseCredential,
} = require('./credentials');
const { isListening } = require('./servers');

// What is missing is installed as this file loads, where no test's time-out runs.
const { servers: programs } = JSON.parse(
	execFileSync(process.execPath, [require.resolve('../../scripts/install'), 'servers'], {
		env: process.env,
		stdio: ['ignore', 'pipe', 'inherit'],
	}),
);

const PYTHON_SERVER = path.resolve(__dirname, '../servers/flats.py');
const PYTHON_ENV = { FASTMCP_CHECK_FOR_UPDATES: 'off' };

function commandServer(command, args, fields) {
	return { command, args, credential: commandCredential(command, args, fields) };
}

const npmServer = (name, args, fields) =>
	commandServer(programs.node, [programs[name], ...args], fields);

/**
 * test/servers/flats.py. Over stdio nothing runs until its credential is used.
 * @param {{ transport?: 'stdio' | 'http' | 'sse', fields?: object }} [options]
 */
async function startPython({ transport = 'stdio', fields } = {}) {
	if (transport === 'stdio') {
		return commandServer(programs.python, [PYTHON_SERVER, 'stdio'], {
			...environmentRows(PYTHON_ENV),
			...fields,
		});
	}
	const port = await freePort();
	const supervised = [require.resolve('../../scripts/lib/supervise'), '{}', programs.python];
	const server = startInBackground({
		name: 'the Python server',
		args: [...supervised, PYTHON_SERVER, transport, String(port)],
		env: PYTHON_ENV,
		logFile: path.join(tempFolder(), 'log'),
	});
	onCleanup(server.stop);
	await server.ready(() => isListening(port));
	const url = `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`;
	const credential = (transport === 'sse' ? sseCredential : httpCredential)(url, fields);
	return { ...server, port, url, credential };
}

const ORDERS = `
	CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, item TEXT, total REAL);
	INSERT INTO orders VALUES (1, 'C1', 'Lamp', 30), (2, 'C1', 'Desk', 120.5), (3, 'C2', 'Chair', 45);`;

const ORDER_TOOLS = `
[[tools]]
name = "execute_sql"
source = "shop"

[[tools]]
name = "orders_of"
source = "shop"
description = "Lists the orders of one customer"
statement = "SELECT * FROM orders WHERE customer = ? AND total >= ? ORDER BY id"
parameters = [
  { name = "customer", type = "string", description = "The customer's id" },
  { name = "min_total", type = "float", description = "The least total", default = 0 },
]`;

const RUN_SQL = `
	const { DatabaseSync } = require('node:sqlite');
	new DatabaseSync(process.argv[1], { timeout: 10_000 }).exec(fs.readFileSync(0, 'utf8'));`;

/**
 * DBHub on a new SQLite file. `sql(statements)` changes the file behind the server's back.
 * @param {object} [options]
 * @param {string} [options.seed] SQL; by default three rows in `orders (id, customer, item, total)`
 * @param {string} [options.tools] TOML for the source "shop"; by default `execute_sql` and `orders_of`
 * @param {object} [options.fields]
 */
function dbhubServer({ seed = ORDERS, tools = ORDER_TOOLS, fields } = {}) {
	const folder = tempFolder();
	const file = path.join(folder, 'shop.db');
	const config = path.join(folder, 'dbhub.toml');
	const sql = (input) =>
		void execFileSync(programs.node, ['--no-warnings', '-e', RUN_SQL, file], { input });
	sql(seed);
	fs.writeFileSync(config, `[[sources]]\nid = "shop"\ndsn = "sqlite://${file}"\n${tools}\n`);
	const args = ['--transport', 'stdio', '--config', config];
	return { ...npmServer('dbhub', args, { cwd: folder, ...fields }), file, sql };
}

/** Open only pages of the test's own, on loopback. Call `ensureChromium()` at the top of the test file. */
function playwrightServer({ fields } = {}) {
	const folder = tempFolder();
	// Chromium's sandbox does not start for root.
	const args = ['--isolated', '--headless', '--no-sandbox', '--executable-path', ensureChromium()];
	return { ...npmServer('playwright', args, { cwd: folder, ...fields }), folder };
}

const echartsServer = ({ fields } = {}) => npmServer('echarts', [], fields);

/** Its tools take the path of a workbook that exists. `file` is one, with an empty Sheet1. */
function excelServer({ fields } = {}) {
	const file = path.join(tempFolder(), 'book.xlsx');
	execFileSync(programs.python, [path.resolve(__dirname, '../servers/empty_workbook.py'), file]);
	return { ...npmServer('excel', [], fields), file };
}

/** 344 tools, to list and search only: a call goes to the internet. */
function ms365Server({ fields } = {}) {
	// It keeps a log in the home folder.
	return npmServer('ms365', ['--org-mode'], {
		...environmentRows({ HOME: tempFolder() }),
		...fields,
	});
}

module.exports = {
	dbhubServer,
	echartsServer,
	excelServer,
	ms365Server,
	playwrightServer,
	startPython,
};
