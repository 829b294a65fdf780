const { AsyncLocalStorage } = require('node:async_hooks');
const { randomUUID } = require('node:crypto');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { setTimeout: sleep } = require('node:timers/promises');
const { registry } = require('../../../../nodes/mcp/pool/connectionScope');
const { run } = require('../../../support/engine');
const { drainPools, knownRuns } = require('../../../support/pools');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { singleServer } = require('../../../support/singleServer');
const { startServer } = require('../../../support/servers');
const { chain, executeTool, node } = require('../../../support/workflows');
const { hostVariables } = require('../security/steps');
const { callOnce, calling, sharedServer, textsOf } = require('./support');

const setHostVariables = hostVariables();
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const nodeType = (name, act) => ({
	description: { name, version: 1, inputs: ['main'], outputs: ['main'], properties: [] },
	async execute() {
		await act(this);
		return [this.getInputData()];
	},
});

describe('an execution that waits', () => {
	const wait = nodeType('wait', (context) => context.putExecutionToWait(new Date('2999-01-01')));

	/** Gives what a run needs to pass for the same execution, resumed. */
	async function countThenWait(credential) {
		const additionalData = { executionId: randomUUID() };
		const count = (name) => executeTool(name, credential, 'counter');
		const workflow = chain(count('Before'), node('Wait', 'wait'), count('Call'));
		const { status } = await run(workflow, { nodeTypes: { wait }, additionalData });
		expect(status).toBe('waiting');
		return { additionalData };
	}

	test('finds its server on resuming, and ends it when it finishes', async () => {
		const server = await startServer();
		const resumed = await countThenWait(server.credential);

		expect(textsOf(await run(calling(server.credential, 'counter'), resumed))).toEqual(['2']);

		await waitUntilGone(server.pids());
		expect(knownRuns()).toEqual([]);
	});

	test('ends it at once where no node after the wait could use it', async () => {
		const server = await startServer();
		const workflow = chain(executeTool('Call', server.credential, 'echo'), node('Wait', 'wait'));

		expect((await run(workflow, { nodeTypes: { wait } })).status).toBe('waiting');

		await waitUntilGone(server.pids());
	});

	test.each(['execution', 'shared'])(
		'keeps it past the idle time-out (reuse: %s)',
		async (reuse) => {
			const server = await startServer({ fields: { reuse, idleTimeout: 20 } });
			const resumed = await countThenWait(server.credential);
			await sleep(200);

			expect(textsOf(await run(calling(server.credential, 'counter'), resumed))).toEqual(['2']);

			await waitUntilGone(server.pids());
			expect(knownRuns()).toEqual([]);
		},
	);

	test('loses it when its day is over', async () => {
		const server = await startServer({ fields: { idleTimeout: 20 } });
		const { executionId } = (await countThenWait(server.credential)).additionalData;
		const { waiting } = registry();
		expect(Math.round(waiting.getRemainingTTL(executionId) / 3_600_000)).toBe(24);

		waiting.set(executionId, waiting.get(executionId), { ttl: 1 });

		await waitUntilGone(server.pids());
		expect(knownRuns()).toEqual([]);
	});

	test.each([
		['at the cap', startServer, { N8N_NODES_MCP_MAX_PROCESSES: '1' }],
		['that cannot run twice', ({ fields }) => singleServer(fields), {}],
	])('gives up a program %s to another execution, and is told', async (_, start, variables) => {
		setHostVariables(variables);
		const server = await start({ fields: { idleTimeout: 1 } });
		const resumed = await countThenWait(server.credential);

		expect(await callOnce(server.credential, 'counter')).toBe('1');

		const [item] = (await run(calling(server.credential, 'counter'), resumed)).json('Call');
		expect(item.serverRestarted).toContain('state is gone');
		await waitUntilGone(server.pids());
	});
});

test('a running execution keeps its server past the idle time-out', async () => {
	const { credential } = await startServer({ fields: { idleTimeout: 1 } });
	const pause = nodeType('pause', () => new Promise((resolve) => setTimeout(resolve, 200)));
	const count = (name) => executeTool(name, credential, 'counter');

	const workflow = chain(count('First'), node('Pause', 'pause'), count('Call'));

	expect(textsOf(await run(workflow, { nodeTypes: { pause } }))).toEqual(['2']);
});

test('calls outside any execution share nothing, and their servers end by themselves', async () => {
	const server = await startServer();
	const outside = { additionalData: { executionId: undefined } };

	const first = await run(calling(server.credential, 'counter'), outside);
	const second = await run(calling(server.credential, 'counter'), outside);

	expect([...textsOf(first), ...textsOf(second)]).toEqual(['1', '1']);
	await waitUntilGone(server.pids());
	expect(knownRuns()).toEqual([]);
});

describe('a finished execution is not kept in memory', () => {
	const ambient = new AsyncLocalStorage();

	/** LangChain, for one, puts an execution in the asynchronous context of the tools it calls. */
	async function traceOfRun(credential) {
		const variables = {};
		const execution = await ambient.run(variables, () =>
			run(calling(credential, 'counter'), { additionalData: { variables } }),
		);
		expect(execution.status).toBe('success');
		return new WeakRef(variables);
	}

	async function expectCollected(trace) {
		const isCollected = async () => {
			await new Promise(setImmediate);
			collectGarbage();
			return trace.deref() === undefined;
		};
		// Over HTTP this takes up to seven seconds. A shared connection lasts for minutes.
		await waitFor('the execution to be collected', isCollected, 40_000);
		expect(knownRuns()).toEqual([]);
	}

	// Modules that load on first use must not be taken for what a connection keeps.
	beforeAll(async () => {
		for (const transport of ['stdio', 'http', 'sse']) {
			await callOnce((await startServer({ transport })).credential, 'echo');
		}
	});

	test.each(['stdio', 'http', 'sse'])('by its own connection over %s', async (transport) => {
		await expectCollected(await traceOfRun((await startServer({ transport })).credential));
	});

	test.each(['stdio', 'http', 'sse'])('by a shared connection over %s', async (transport) => {
		const server = await sharedServer({ transport });

		await expectCollected(await traceOfRun(server.credential));

		expect(server.pids().map(isAlive)).toEqual([true]);
		expect(await callOnce(server.credential, 'counter')).toBe('2');
	});

	test('by the token of a shared connection, which still ends its session', async () => {
		const server = await sharedServer({ transport: 'http' });
		const data = {
			serverUrl: server.url,
			reuse: 'shared',
			oauthTokenData: { access_token: 'abc123' },
		};
		const credential = { type: 'mcpToolkitOAuth2Api', data };

		await expectCollected(await traceOfRun(credential));

		expect(await callOnce(credential, 'counter')).toBe('2');
		expect(server.requests('tools/call')[1].headers.authorization).toBe('Bearer abc123');
		await drainPools();
		expect(server.events('session-end')).toHaveLength(1);
	});
});
