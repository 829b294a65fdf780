// Queue mode: a main process and two workers, on real Redis and PostgreSQL.
const { startPostgres, startRedis } = require('../../scripts/lib/queue-services');
const { mapInOrder } = require('../../nodes/McpClient/itemLoop');
const { onCleanup, tempFolder } = require('../support/cleanup');
const { withFields } = require('../support/credentials');
const { startN8n } = require('../support/n8n');
const { isAlive, waitFor, waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { chain, executeTool } = require('../support/workflows');

const EXECUTIONS = 200;
const WORKERS = ['first', 'second'];
jest.setTimeout(900_000);

let n8n;
const workers = {};

beforeAll(async () => {
	const env = { EXECUTIONS_MODE: 'queue', N8N_GRACEFUL_SHUTDOWN_TIMEOUT: '3' };
	for (const startService of [startRedis, startPostgres]) {
		const service = await startService(tempFolder());
		onCleanup(service.stop);
		Object.assign(env, service.env);
	}
	n8n = await startN8n({ env });
	for (const name of WORKERS) {
		workers[name] = await n8n.startWorker({ args: ['--concurrency=5'], env: { MCP_WORKER: name } });
	}
});

const textsOf = (execution, node) =>
	execution.json(node).map(({ result }) => result.content[0].text);
const whoami = (execution, node = 'Who') => JSON.parse(textsOf(execution, node)[0]);

test(`${EXECUTIONS} executions spread over both workers, each with its own result`, async () => {
	const local = await startServer({ fields: { reuse: 'shared' } });
	const remote = await startServer({ transport: 'http' });
	const sum = "={{ { a: $('Input').item.json.n, b: 1000 } }}";
	const workflow = await n8n.activate(
		chain(
			executeTool('Who', local.credential, 'whoami'),
			executeTool('Local', local.credential, 'add', sum),
			executeTool('Remote', remote.credential, 'add', sum),
			executeTool('Count', remote.credential, 'counter'),
		),
	);

	const executions = await mapInOrder(EXECUTIONS, 10, (n) => workflow.run([{ n }]));

	const results = executions.map((one) =>
		['Local', 'Remote', 'Count'].flatMap((name) => textsOf(one, name)),
	);
	expect(results).toEqual(executions.map((_, n) => [`${n + 1000}`, `${n + 1000}`, '1']));
	const programs = new Map(executions.map((one) => [whoami(one).pid, whoami(one).env.WORKER]));
	expect([...programs.values()].sort()).toEqual(WORKERS);
	expect(local.pids()).toHaveLength(WORKERS.length);
	await waitFor('every session to end', () => remote.events('session-end').length === EXECUTIONS);
});

test('a stop from the main process cancels the call on the worker, and ends its server', async () => {
	const server = await startServer();
	const running = await n8n.start(
		chain(executeTool('Sleep', server.credential, 'sleep', { ms: 50_000 })),
	);
	await waitFor('the call', () => server.calls().length === 1);

	await running.stop();

	await waitUntilGone(server.pids());
	expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
});

test('a stopped worker leaves no server, idle or in mid-call, and the other carries on', async () => {
	const server = await startServer({ fields: { reuse: 'shared' } });
	const workflow = await n8n.activate(
		chain(
			executeTool('Who', server.credential, 'whoami'),
			executeTool('Child', server.credential, 'start_child'),
		),
	);
	const started = { first: [], second: [] };
	await waitFor(
		'a program on each worker',
		async () => {
			for (const execution of await Promise.all([workflow.run(), workflow.run()])) {
				const { pid, env } = whoami(execution);
				started[env.WORKER].push(pid, Number(textsOf(execution, 'Child')[0]));
			}
			return WORKERS.every((name) => started[name].length > 0);
		},
		120_000,
	);

	await workers.first.stop();

	await waitUntilGone(started.first);
	expect(started.second.every(isAlive)).toBe(true);
	expect(whoami(await workflow.run()).env.WORKER).toBe('second');

	const own = withFields(server.credential, { reuse: 'execution' });
	await n8n.start(
		chain(
			executeTool('Child', own, 'start_child'),
			executeTool('Sleep', own, 'sleep', { ms: 50_000 }),
		),
	);
	await waitFor('the slow call', () => server.calls().at(-1).name === 'sleep');

	await workers.second.stop();

	await waitUntilGone([...server.pids(), ...server.events('child').map(({ child }) => child)]);
});
