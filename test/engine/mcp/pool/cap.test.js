const { ConnectionScope } = require('../../../../nodes/mcp/pool/connectionScope');
const { clientSettings } = require('../../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../../nodes/n8n/credentials/connectionTypes');
const { processState } = require('../../../../nodes/util');
const {
	commandCredential,
	configCredential,
	environmentRows,
	withFields,
} = require('../../../support/credentials');
const { run, start } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { tinyServer } = require('../../../support/tinyServer');
const { chain, executeTool } = require('../../../support/workflows');
const { callOnce, calling, keyed, pause, textsOf } = require('./support');

const SETTING = 'N8N_NODES_MCP_MAX_PROCESSES';
const range = (count) => Array.from({ length: count }, (_, n) => n);
const notices = (execution, name = 'Call') =>
	execution.json(name).map(({ serverRestarted }) => serverRestarted);

function capAt(count) {
	process.env[SETTING] = String(count);
}

afterEach(async () => {
	await drainPools();
	await waitFor('every program to end', () => !processState().processes?.trees.size);
	delete process.env[SETTING];
});

test('130 executions at once keep within the default, and each keeps its own state', async () => {
	const server = tinyServer();
	const { step, nodeTypes } = pause(() => new Promise((resolve) => setTimeout(resolve, 50)));
	const count = (name) => executeTool(name, server.credential, 'counter');

	const executions = await Promise.all(
		range(130).map(() => run(chain(count('First'), step, count('Call')), { nodeTypes })),
	);

	expect(executions.flatMap((one) => textsOf(one))).toEqual(Array(130).fill('2'));
	expect(server.mostAtOnce()).toBeLessThanOrEqual(32);
	expect(server.pids()).toHaveLength(130);
	await waitUntilGone(server.pids());
});

test('150 items with their own variables get through, and spare the server of an earlier node', async () => {
	capAt(4);
	const server = tinyServer();
	const own = withFields(server.credential, environmentRows({ N: '={{ $itemIndex % 149 }}' }));
	const once = (name) => executeTool(name, server.credential, 'counter', {}, { executeOnce: true });
	const many = { type: 'many', name: 'Many', typeVersion: 1, position: [0, 0], parameters: {} };
	const nodeTypes = {
		many: {
			description: {
				name: 'many',
				version: 1,
				inputs: ['main'],
				outputs: ['main'],
				properties: [],
			},
			execute: async () => [range(150).map(() => ({ json: {} }))],
		},
	};

	const execution = await run(
		chain(once('Before'), many, executeTool('Call', own, 'counter'), once('After')),
		{ nodeTypes },
	);

	expect(textsOf(execution)).toEqual(Array(150).fill('1'));
	// The last item comes back to the values of the first.
	expect(notices(execution)).toEqual([...Array(149), expect.stringContaining(SETTING)]);
	expect(textsOf(execution, 'After')).toEqual(['2']);
	expect(server.mostAtOnce()).toBe(4);
});

test('a spare goes first, then the key that has been idle longest, which is told', async () => {
	capAt(3);
	const server = tinyServer();
	const ready = withFields(server.credential, { reuse: 'ready' });
	const countFor = (...users) =>
		run(chain(keyed('Call', server.credential, 'counter')), {
			items: users.map((user) => ({ user })),
		});
	await countFor('ann', 'bob');
	await callOnce(ready, 'counter');
	await waitFor('the spare', () => server.pids().length === 4);

	expect(textsOf(await countFor('eve'))).toEqual(['1']);
	expect(server.pids().map(isAlive)).toEqual([true, true, false, false, true]);

	await countFor('joe');
	const back = await countFor('bob', 'ann');

	expect(textsOf(back)).toEqual(['2', '1']);
	expect(notices(back)).toEqual([undefined, expect.stringContaining(SETTING)]);
	expect(server.mostAtOnce()).toBe(3);
});

test('servers in use stay: a call waits for one to end, or fails with the name of the setting', async () => {
	capAt(2);
	const server = tinyServer();
	const type = CONNECTION_TYPES.find(({ value }) => value === 'cmd');
	const listener = new ConnectionScope();
	const listening = listener.use(
		clientSettings({ ...server.credential, id: 'trigger', type }).servers[0],
		() => new Promise((resolve) => listener.signal.addEventListener('abort', resolve)),
	);
	let resume;
	const { step, nodeTypes } = pause(() => new Promise((resolve) => (resume = resolve)));
	const count = (name) => keyed(name, server.credential, 'counter', { sessionKey: 'ann' });
	const between = await start(chain(count('First'), step, count('Call')), { nodeTypes });
	await waitFor('the pause', () => resume);

	const stopped = await start(calling(server.credential, 'counter'));
	const patient = await start(calling(server.credential, 'counter'));
	const hasty = await run(calling(withFields(server.credential, { startTimeout: 700 }), 'counter'));
	await stopped.stop();
	resume();

	expect(hasty.error.message).toMatch(new RegExp(`limit of 2 .*${SETTING}.*Start Timeout`));
	expect(textsOf(await between.finished())).toEqual(['2']);
	expect(textsOf(await patient.finished())).toEqual(['1']);
	expect(server.pids()).toHaveLength(3);
	expect(server.pids().slice(0, 2).filter(isAlive)).toHaveLength(1);
	await Promise.all([listener.end(), listening]);
});

test('executions that each need two servers get through, and no loss is silent', async () => {
	capAt(3);
	const server = tinyServer();
	const other = withFields(server.credential, {});
	const workflow = chain(
		executeTool('First', server.credential, 'counter'),
		executeTool('Other', other, 'counter'),
		executeTool('Call', server.credential, 'counter'),
	);

	const executions = await Promise.all(range(6).map(() => run(workflow)));

	const outcomes = executions.map((one) => `${textsOf(one)} ${Boolean(notices(one)[0])}`);
	expect([...new Set(outcomes)].sort()).toEqual(['1 true', '2 false']);
	expect(server.mostAtOnce()).toBe(3);
});

test('more pasted servers than the cap are all listed, and the one that was called stays', async () => {
	capAt(2);
	const server = tinyServer();
	const entry = { command: server.command, args: server.args };
	const credential = configCredential({ mcpServers: { a: entry, b: entry, c: entry, d: entry } });
	const count = (name) => executeTool(name, credential, 'a__counter');
	const list = {
		...count('List'),
		parameters: { connectionType: 'config', operation: 'listTools', output: 'result' },
	};

	const execution = await run(chain(count('First'), list, count('Call')));

	expect(execution.json('List')[0].tools).toHaveLength(4);
	expect(textsOf(execution)).toEqual(['2']);
	expect(server.mostAtOnce()).toBe(2);
});

test('a start that fails gives its room back, and a setting that cannot be read starts nothing', async () => {
	capAt(1);
	const server = tinyServer();
	for (const command of ['no-such-program', 'false']) {
		expect((await run(calling(commandCredential(command), 'counter'))).status).toBe('error');
	}
	expect(await callOnce(server.credential, 'counter')).toBe('1');

	for (const value of ['0', 'ten', '2.5']) {
		capAt(value);
		const { error } = await run(calling(server.credential, 'counter'));
		expect(error.message).toContain(`${SETTING} is "${value}"`);
	}
	expect(server.pids()).toHaveLength(1);
});

test('100 programs end together on a few readings of the process table, none of them in the way', async () => {
	capAt(100);
	const server = tinyServer();
	const own = withFields(server.credential, environmentRows({ N: '={{ $itemIndex }}' }));
	const listings = jest.spyOn(require('node:fs'), 'readdirSync');
	const readings = () => listings.mock.calls.filter(([folder]) => folder === '/proc').length;

	await run(calling(own, 'counter'), { items: range(100).map(() => ({})) });

	expect([readings(), server.pids().filter(isAlive).length]).toEqual([0, 100]);
	await waitUntilGone(server.pids());
	expect(readings()).toBeLessThan(30);
	listings.mockRestore();
});
