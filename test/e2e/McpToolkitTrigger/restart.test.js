const { dbhubServer } = require('../../support/realServers');
const { URI, startFollowed } = require('../../support/followedServer');
const { START_TIMEOUT, startN8n } = require('../../support/n8n');
const { waitFor, waitUntilGone } = require('../../support/processes');
const { node } = require('../../support/workflows');
const { EVERY_FIVE_SECONDS, NEVER, PATIENCE, publishTrigger } = require('./support');

jest.setTimeout(2 * START_TIMEOUT);

const OLD_ROWS = `
	CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, item TEXT, total REAL);
	WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
	INSERT INTO orders SELECT i, 'C1', 'Lamp', 30 FROM n;`;

const COUNT = `
	const { id } = $input.first().json;
	$getWorkflowStaticData('global').last = id;
	if (id === 2) await new Promise((resolve) => setTimeout(resolve, 25000));
	return $input.all();`;

test('a new row starts one run, also one from while n8n was down, and 10,000 old rows none', async () => {
	const n8n = await startN8n({ env: { N8N_NODES_MCP_AUDIT: 'calls' } });
	// n8n's start would wait for these, whichever end it begins at.
	const stuck = await startFollowed(
		{ rows: [] },
		{ transport: 'http', fields: { httpTimeout: 900_000 } },
	);
	const publishStuck = () =>
		publishTrigger(n8n, stuck.credential, { toolName: 'rows', pollTimes: NEVER });
	await publishStuck();
	const shop = dbhubServer({ seed: OLD_ROWS, fields: { reuse: 'shared' } });
	const orders = await publishTrigger(n8n, shop.credential, {
		toolName: 'execute_sql',
		toolParameters: '{"sql": "SELECT * FROM orders"}',
		splitField: 'data.statements.rows',
		idField: 'id',
		pollTimes: EVERY_FIVE_SECONDS,
	});
	const server = await startFollowed();
	const status = await publishTrigger(n8n, server.credential, {
		event: 'resourceChanged',
		resourceUri: URI,
		pollTimes: NEVER,
	});

	const tickets = await startFollowed({ rows: [{ id: 1 }] }, { transport: 'http' });
	const setTickets = (...ids) => tickets.set({ rows: ids.map((id) => ({ id })) });
	const slowly = await publishTrigger(
		n8n,
		tickets.credential,
		{ toolName: 'rows', idField: 'id', pollTimes: EVERY_FIVE_SECONDS },
		node('Count', 'n8n-nodes-base.code', { jsCode: COUNT }, { typeVersion: 2 }),
	);
	await publishStuck();

	shop.sql("INSERT INTO orders VALUES (10001, 'C2', 'Desk', 120.5)");
	const memory = async () => (await slowly.saved()).staticData['node:Trigger'].seen;
	const first = await memory();
	setTickets(2, 1);
	await waitFor('the slow run', async () => (await memory()) !== first, PATIENCE);
	const stale = await memory();
	setTickets(3, 2, 1);
	await Promise.all([orders.untilRun(1), slowly.untilRun(2)]);
	// The slow run may have loaded the memory before its own poll had saved it.
	await waitFor('an older memory to be put back', async () =>
		[first, stale].includes(await memory()),
	);

	await n8n.stop();
	stuck.set({ hangs: true });
	setTickets(4, 3, 2, 1);
	await waitUntilGone(server.pids());
	shop.sql("INSERT INTO orders VALUES (10002, 'C3', 'Chair', 45)");
	server.set({ status: 'while down' });
	const again = await n8n.startAgain();
	await orders.untilRun(2);
	const polls = () => again.log().match(/mcp-call .*"tool":"execute_sql"/g)?.length;
	await waitFor('two more polls in the audit log', () => polls() >= 3, PATIENCE);

	expect(await orders.runs()).toEqual([
		[{ id: 10001, customer: 'C2', item: 'Desk', total: 120.5 }],
		[{ id: 10002, customer: 'C3', item: 'Chair', total: 45 }],
	]);
	await slowly.untilRun(3);
	expect(await slowly.runs()).toEqual([[{ id: 2 }], [{ id: 3 }], [{ id: 4 }]]);
	await waitFor('the calls that hang', () => stuck.calls().length === 4);
	await status.untilRun(1);
	expect(await status.runs()).toMatchObject([[{ contents: [{ text: 'while down' }] }]]);
});
