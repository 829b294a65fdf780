// Rows from three SQL servers in a real n8n, each with one node, no option and no expression.
const { sqliteServer, startPostgresServers } = require('../support/backends/postgres');
const { sharedN8n } = require('../support/n8n');
const { callStep, startWorkTool } = require('../support/workTool');
const { chain } = require('../support/workflows');

const NOTE = 'It\'s "größer"\n[1] 😀 \\';
const ORDERS = `
	CREATE TABLE orders (id bigint, note text, cost numeric(6, 2), day date, paid boolean);
	INSERT INTO orders VALUES
		(1, '${NOTE.replace("'", "''")}', 4.50, '2026-01-02', true),
		(9007199254740993, NULL, 2.10, '2026-12-31', false);`;
const ALL = 'SELECT * FROM orders ORDER BY id';
const NONE = 'SELECT * FROM orders WHERE id < 0';
jest.setTimeout(900_000);

const n8n = sharedN8n();
let postgres, sqlite;

beforeAll(async () => {
	[postgres, sqlite] = await Promise.all([startPostgresServers(ORDERS), sqliteServer(ORDERS)]);
});

async function itemsOf(credential, tool, args) {
	const toolParameters = JSON.stringify(args);
	const execution = await n8n.run(chain(callStep(credential, tool, { toolParameters })));
	expect(execution.error).toBeUndefined();
	return execution.json('Call');
}

test('mcp-server-sqlite, which prints Python lists', async () => {
	expect(await itemsOf(sqlite, 'read_query', { query: ALL })).toEqual([
		{ id: 1, note: NOTE, cost: 4.5, day: '2026-01-02', paid: 1 },
		{ id: '9007199254740993', note: null, cost: 2.1, day: '2026-12-31', paid: 0 },
	]);
	expect(await itemsOf(sqlite, 'read_query', { query: NONE })).toEqual([]);
});

test("postgres-mcp, which prints its driver's classes too", async () => {
	const rowsOf = (sql) => itemsOf(postgres.postgresMcp, 'execute_sql', { sql });

	expect(await rowsOf(ALL)).toEqual([
		{ id: 1, note: NOTE, cost: '4.50', day: '2026-01-02', paid: true },
		{ id: '9007199254740993', note: null, cost: '2.10', day: '2026-12-31', paid: false },
	]);
	expect(await rowsOf(NONE)).toEqual([]);
	const [odd] = await rowsOf(`SELECT
		'2026-07-01 12:30:00.25+02'::timestamptz AS at, '08:05'::time AS opens,
		'1 day 3 seconds'::interval AS wait, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS key,
		'{"a": [1, null]}'::jsonb AS doc, '\\x00ff'::bytea AS bytes, 'Infinity'::float8 AS ratio,
		'10.0.0.1'::inet AS host, int4range(1, 5) AS span`);
	expect({ ...odd, at: new Date(odd.at).toISOString() }).toEqual({
		at: '2026-07-01T10:30:00.250Z',
		opens: '08:05:00',
		wait: 86_403,
		key: 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
		doc: { a: [1, null] },
		bytes: 'AP8=',
		ratio: 'Infinity',
		host: '10.0.0.1',
		span: "Range(1, 5, '[)')",
	});
});

test('@henkey/postgres-mcp-server, which puts words above its JSON', async () => {
	const rowsOf = (query) =>
		itemsOf(postgres.henkey, 'pg_execute_query', { operation: 'select', query });

	expect(await rowsOf(ALL)).toMatchObject([
		{ id: '1', note: NOTE, cost: '4.50', paid: true },
		{ id: '9007199254740993', note: null, cost: '2.10', paid: false },
	]);
	expect(await rowsOf(NONE)).toEqual([]);
});

test('the installed package finds the library of each format', async () => {
	const server = await startWorkTool(({ say }) => ({ content: [{ type: 'text', text: say }] }));
	const rowsOf = async (say, readAs) => {
		const step = server.step({ toolParameters: JSON.stringify({ say }), options: { readAs } });
		return (await n8n.run(chain(step))).json('Call');
	};

	expect(await rowsOf('[1]{sku,qty}:\n  A,4', 'auto')).toEqual([{ sku: 'A', qty: 4 }]);
	expect(await rowsOf('- sku: A\n  qty: 4', 'yaml')).toEqual([{ sku: 'A', qty: 4 }]);
	expect(await rowsOf('sku,qty\nA,4', 'csv')).toEqual([{ sku: 'A', qty: '4' }]);
});
