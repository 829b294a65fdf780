const { existsSync } = require('node:fs');
const { McpToolkitStdioApi } = require('../../../../credentials/McpToolkitStdioApi.credentials');
const { LIMITS } = require('../../../../nodes/util/limits');
const { processState } = require('../../../../nodes/util');
const { environmentRows, withFields } = require('../../../support/credentials');
const { run, start } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { MODERN } = require('../../../support/servers');
const { chain, mcpClient } = require('../../../support/workflows');
const { callOnce, calling, createGate, sharedServer, textsOf } = require('./support');

afterEach(drainPools);

test('the field says that state is shared between runs', () => {
	const { options } = new McpToolkitStdioApi().properties.find(({ name }) => name === 'reuse');

	expect(options.find(({ value }) => value === 'shared').description).toMatch(
		/what the server remembers.*shared between runs/,
	);
});

describe.each(['stdio', 'http', 'sse'])('a shared connection over %s', (transport) => {
	const opened = (server) => server.requests('initialize').length;

	test('keeps its state from one execution to the next', async () => {
		const server = await sharedServer({ transport });

		expect(await callOnce(server.credential, 'counter')).toBe('1');
		expect(await callOnce(server.credential, 'counter')).toBe('2');
		expect(opened(server)).toBe(1);
	});

	test('ends at its idle time-out, but not during a longer call', async () => {
		const server = await sharedServer({ transport, fields: { idleTimeout: 50 } });

		expect(await callOnce(server.credential, 'sleep', { ms: 300 })).toBe('Slept 300 ms');

		if (transport === 'stdio') await waitUntilGone(server.pids());
		else await waitFor('the session to end', () => server.events('session-end').length === 1);
		expect(await callOnce(server.credential, 'counter')).toBe('1');
		expect(opened(server)).toBe(2);
	});

	test('is opened once for executions that start together', async () => {
		const server = await sharedServer({ transport });

		const counts = await Promise.all(
			[1, 2, 3, 4, 5].map(() => callOnce(server.credential, 'counter')),
		);

		expect(counts.sort()).toEqual(['1', '2', '3', '4', '5']);
		expect(opened(server)).toBe(1);
	});

	test('loses only the calls of an execution that is stopped', async () => {
		const server = await sharedServer({ transport });
		const { file, open } = createGate();
		const stopped = await start(calling(server.credential, 'sleep', { ms: 50_000 }));
		const other = await start(calling(server.credential, 'gate', { file }));
		await waitFor('both calls', () => server.calls().length === 2);

		await stopped.stop();
		await waitFor('the cancellation', () => server.events('cancel').length > 0);
		open();

		expect(textsOf(await other.finished())).toEqual([`${server.pids()[0]}`]);
		expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
		expect(opened(server)).toBe(1);
	});
});

test('a connect goes on for the others when the execution that began it is stopped', async () => {
	const { file, open } = createGate();
	const server = await sharedServer();
	const script = 'touch "$0.asked"; until [ -e "$0" ]; do sleep 0.02; done; exec "$@"';
	const args = JSON.stringify(['-c', script, file, server.command, ...server.args]);
	const credential = withFields(server.credential, { command: 'sh', args });
	const first = await start(calling(credential, 'echo'));
	const second = await start(calling(credential, 'counter'));
	await waitFor('the start', () => existsSync(`${file}.asked`));

	await first.stop();
	await first.finished();
	open();

	expect(textsOf(await second.finished())).toEqual(['1']);
	expect(server.calls()).toEqual([{ name: 'counter', arguments: {} }]);
	expect(server.pids()).toHaveLength(1);
});

describe('a dead server is replaced on next use:', () => {
	test('a program', async () => {
		const server = await sharedServer();
		await callOnce(server.credential, 'counter');

		const watched = processState().processes.trees.size;
		process.kill(server.pids()[0], 'SIGKILL');
		await waitFor('its end to be seen', () => processState().processes.trees.size < watched);

		expect(await callOnce(server.credential, 'counter')).toBe('1');
		expect(server.pids()).toHaveLength(2);
	});

	test.each([{ transport: 'http' }, { transport: 'sse' }, { transport: 'http', revision: MODERN }])(
		'a restarted server at the same address, %j',
		async (kind) => {
			const before = await sharedServer(kind);
			await callOnce(before.credential, 'counter');

			await before.stop('SIGKILL');
			const after = await sharedServer({ ...kind, port: before.port });

			expect(await callOnce(before.credential, 'counter')).toBe('1');
			expect(after.calls()).not.toEqual([]);
		},
	);
});

describe('an edited credential', () => {
	const version = (server, id, variables) => ({
		...withFields(server.credential, environmentRows(variables)),
		id,
	});
	const whoami = async (credential) => JSON.parse(await callOnce(credential, 'whoami'));

	test('takes effect at once, and its old program has gone first', async () => {
		const server = await sharedServer();
		const before = await whoami(version(server, 'edited', { CITY: 'Lisbon' }));

		const after = await whoami(version(server, 'edited', { CITY: 'Bangkok' }));

		expect([before.env.CITY, after.env.CITY]).toEqual(['Lisbon', 'Bangkok']);
		expect([before.pid, after.pid].map(isAlive)).toEqual([false, true]);
	});

	test('lets a node that is under way finish on the old program, which then ends', async () => {
		const server = await sharedServer();
		const { file, open } = createGate();
		const workflow = calling(version(server, 'busy', { CITY: 'Lisbon' }), 'gate', { file });
		const underWay = await start(workflow, { items: [{}, {}, {}] });
		await waitFor('the first call', () => server.calls().length === 1);

		const after = await whoami(version(server, 'busy', { CITY: 'Bangkok' }));
		open();

		const [old] = server.pids();
		expect(textsOf(await underWay.finished())).toEqual([old, old, old].map(String));
		await waitUntilGone(old);
		expect(isAlive(after.pid)).toBe(true);
	});

	test('blocks a tool at once', async () => {
		const { credential } = await sharedServer({ transport: 'http' });
		await callOnce({ ...credential, id: 'policy' }, 'echo');

		const blocking = { ...withFields(credential, { blockedTools: 'echo' }), id: 'policy' };

		expect((await run(calling(blocking, 'echo'))).error.message).toMatch(/blocked/i);
	});
});

test('two credentials with the same values share nothing', async () => {
	const { credential } = await sharedServer({ transport: 'http' });
	await callOnce(credential, 'counter');

	expect(await callOnce(withFields(credential, {}), 'counter')).toBe('1');
});

describe(`the cap of ${LIMITS.connectionsPerOwner} connections`, () => {
	const CAP = LIMITS.connectionsPerOwner;

	/** Each item has a header of its own, and so a connection of its own. */
	function onePerItem(credential, count, toolName, toolParameters, concurrency = 1) {
		const headersOverride = '=X-Item: {{ $itemIndex }}';
		const parameters = { toolName, toolParameters, headersOverride, options: { concurrency } };
		const node = mcpClient('Call', credential, {
			operation: 'executeTool',
			output: 'result',
			...parameters,
		});
		return start(chain(node), { items: Array.from({ length: count }, () => ({})) });
	}

	test('closes the longest idle one, and passes over an older one in mid-call', async () => {
		const server = await sharedServer({ transport: 'http' });
		const { file, open } = createGate();
		const busy = await start(calling(server.credential, 'gate', { file }));
		await waitFor('the call', () => server.calls().length === 1);

		await (await onePerItem(server.credential, CAP, 'echo', {})).finished();
		await waitFor('a session to end', () => server.events('session-end').length > 0);
		open();

		expect((await busy.finished()).status).toBe('success');
		expect(server.events('session-end')).toMatchObject([
			{ session: server.events('session-start')[1].session },
		]);
	});

	test('refuses one more when all are busy, and cuts none short', async () => {
		const server = await sharedServer({ transport: 'http' });
		const { file, open } = createGate();
		const busy = await onePerItem(server.credential, CAP, 'gate', { file }, CAP);
		await waitFor('every call', () => server.calls().length === CAP);

		const { error } = await run(calling(server.credential, 'echo'));
		open();

		expect(error.message).toContain(`limit of ${CAP} open MCP connections`);
		expect(textsOf(await busy.finished())).toHaveLength(CAP);
	});
});
