// Queue mode: a main process and two workers, on real Redis and PostgreSQL.
const { startPostgres, startRedis } = require('../../scripts/lib/queue-services');
const { ask, offerThroughTrigger, textOf } = require('../e2e/McpToolkit/trigger');
const {
	EVERY_FIVE_SECONDS,
	NEVER,
	PATIENCE,
	publishTrigger,
} = require('../e2e/McpToolkitTrigger/support');
const { onCleanup, tempFolder } = require('../support/cleanup');
const { environmentRows, withFields } = require('../support/credentials');
const { URI, startFollowed } = require('../support/followedServer');
const { startN8n } = require('../support/n8n');
const { isAlive, waitFor, waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { filesSuite } = require('../support/suites/files');
const {
	chain,
	executeTool,
	mcpClient,
	mcpClientTool,
	mcpToolkit,
} = require('../support/workflows');

const EXECUTIONS = 200;
const WORKERS = ['first', 'second'];
const ON_A_WORKER = /WORKER\W+(first|second)/;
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

	const executions = [];
	const runEveryTenth = async (_, first) => {
		for (let n = first; n < EXECUTIONS; n += 10) executions[n] = await workflow.run([{ n }]);
	};
	await Promise.all(Array.from({ length: 10 }, runEveryTenth));

	const results = executions.map((one) =>
		['Local', 'Remote', 'Count'].flatMap((name) => textsOf(one, name)),
	);
	expect(results).toEqual(executions.map((_, n) => [`${n + 1000}`, `${n + 1000}`, '1']));
	const programs = new Map(executions.map((one) => [whoami(one).pid, whoami(one).env.WORKER]));
	expect([...programs.values()].sort()).toEqual(WORKERS);
	expect(local.pids()).toHaveLength(WORKERS.length);
	await waitFor('every session to end', () => remote.events('session-end').length === EXECUTIONS);
});

test('a key has a server on each worker, which no other key shares, and is told when it moves', async () => {
	const server = await startServer({ fields: { idleTimeout: 20_000 } });
	const options = { sessionKey: "={{ $('Input').item.json.user }}" };
	const keyed = (name, toolName) =>
		mcpClient(name, server.credential, {
			operation: 'executeTool',
			toolName,
			options,
			output: 'result',
		});
	const workflow = await n8n.activate(chain(keyed('Who', 'whoami'), keyed('Count', 'counter')));
	const [counts, lastPlace] = [{}, {}];
	const send = async (user) => {
		const execution = await workflow.run([{ user }]);
		const place = `${user} on ${whoami(execution).env.WORKER}`;
		const [{ serverRestarted }] = execution.json('Who');
		const hasMoved = lastPlace[user] !== place;
		lastPlace[user] = place;
		expect(serverRestarted).toEqual(hasMoved ? expect.stringContaining('worker') : undefined);
		(counts[place] ??= []).push(Number(textsOf(execution, 'Count')[0]));
	};

	await waitFor(
		'each key to be used twice on each worker',
		async () => {
			await Promise.all(['ann', 'bob'].map(send));
			return Object.values(counts).filter(({ length }) => length > 1).length === 4;
		},
		120_000,
	);

	for (const seen of Object.values(counts)) expect(seen).toEqual(seen.map((_, i) => i + 1));
	expect(server.pids()).toHaveLength(4);
	await waitUntilGone(server.pids(), 60_000);
});

test("a worker's spare ends when the credential is edited in the main process", async () => {
	const server = await startServer({ fields: { reuse: 'ready' } });
	await n8n.run(chain(executeTool('Who', server.credential, 'whoami')));
	const spare = await waitFor('a spare', () => server.pids()[1]);

	await n8n.editCredential(server.credential, environmentRows({ CITY: 'Bangkok' }));

	await waitUntilGone(spare);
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

// The MCP Server Trigger lists tools on the main process, and calls them on a worker.
test('both nodes answer from a worker, and leave no process', async () => {
	const server = await startServer();
	const connect = await offerThroughTrigger(n8n, [
		mcpToolkit('Kit', server.credential),
		mcpClientTool('Run', server.credential, { operation: 'executeTool' }),
	]);
	const client = await connect();

	expect(await textOf(ask(client, 'Kit_whoami'))).toMatch(ON_A_WORKER);
	expect(await textOf(ask(client, 'Run', { tool_name: 'whoami' }))).toMatch(ON_A_WORKER);
	await waitUntilGone(server.pids());
});

test("a trigger's event gives one execution, and only one process listens", async () => {
	const [heard, polled] = await Promise.all([
		startFollowed(),
		startFollowed({}, { transport: 'http' }),
	]);
	const resource = { event: 'resourceChanged', resourceUri: URI, pollTimes: NEVER };
	const status = await publishTrigger(n8n, heard.credential, resource);
	const items = { toolName: 'rows', idField: 'id', pollTimes: EVERY_FIVE_SECONDS };
	const rows = await publishTrigger(n8n, polled.credential, items);

	heard.set({ status: 'second' });
	polled.set({ rows: [{ id: 1 }] });
	await Promise.all([status.untilRun(1), rows.untilRun(1)]);
	const polls = polled.calls().length;
	await waitFor('two more polls', () => polled.calls().length >= polls + 2, PATIENCE);

	expect(await status.runs()).toMatchObject([[{ contents: [{ text: 'second' }] }]]);
	expect(await rows.runs()).toEqual([[{ id: 1 }]]);
	expect(heard.pids()).toHaveLength(1);
	await Promise.all([status.unpublish(), rows.unpublish()]);
	await waitUntilGone(heard.pids(), PATIENCE);
});

describe('files, which queue mode keeps in the database', () => filesSuite(() => n8n, 'database'));

// Last, as it stops the workers.
test('a stopped worker leaves no server, idle, spare or in mid-call, and the other carries on', async () => {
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

	const own = withFields(server.credential, { reuse: 'ready' });
	const before = server.pids().length;
	await n8n.start(
		chain(
			executeTool('Child', own, 'start_child'),
			executeTool('Sleep', own, 'sleep', { ms: 50_000 }),
		),
	);
	await waitFor('the slow call', () => server.calls().at(-1).name === 'sleep');
	await waitFor('a spare beside it', () => server.pids().length === before + 2);

	await workers.second.stop();

	await waitUntilGone([...server.pids(), ...server.events('child').map(({ child }) => child)]);
});
