// Run both on the engine and in a real n8n: `host` is either.
const { isAlive, waitFor, waitUntilGone } = require('../processes');
const { MODERN, startServer } = require('../servers');
const { chain, executeTool } = require('../workflows');

const textOf = (execution, node) =>
	execution.json(node).map(({ result }) => result.content[0].text);

/** How many connections the server has had, and a wait for the end of them all. */
function connectionsOf(server, transport) {
	if (transport === 'stdio') {
		return { count: () => server.pids().length, ended: () => waitUntilGone(server.pids()) };
	}
	const count = () => server.events('session-start').length;
	const allEnded = () => server.events('session-end').length === count();
	return { count, ended: () => waitFor('every session to end', allEnded, 10_000) };
}

function describeLifetime(host) {
	describe.each(['stdio', 'http', 'sse'])('one connection for a run, over %s', (transport) => {
		let server, connections;
		const step = (name, ...call) => executeTool(name, server.credential, ...call);

		beforeEach(async () => {
			server = await startServer({ transport });
			connections = connectionsOf(server, transport);
		});

		test('all nodes and items share it, and it ends with the run', async () => {
			const workflow = chain(step('First', 'counter'), step('Second', 'counter'));

			const execution = await host.run(workflow, { items: [{ n: 1 }, { n: 2 }] });

			expect(textOf(execution, 'First')).toEqual(['1', '2']);
			expect(textOf(execution, 'Second')).toEqual(['3', '4']);
			expect(connections.count()).toBe(1);
			await connections.ended();
		});

		test('two executions that overlap share nothing', async () => {
			const slow = await host.start(
				chain(step('Count', 'counter'), step('Sleep', 'sleep', { ms: 50_000 })),
			);
			await waitFor('the slow call', () => server.calls().length === 2);

			const quick = await host.run(chain(step('Count', 'counter')));

			expect(textOf(quick, 'Count')).toEqual(['1']);
			expect(connections.count()).toBe(2);
			expect(server.events('cancel')).toEqual([]);
			await slow.stop();
			await connections.ended();
		});

		test('a failed run ends it', async () => {
			const execution = await host.run(chain(step('Count', 'counter'), step('Fail', 'fail')));

			expect(execution.status).toBe('error');
			expect(connections.count()).toBe(1);
			await connections.ended();
		});

		test('a stopped run cancels its call and ends it', async () => {
			const running = await host.start(chain(step('Sleep', 'sleep', { ms: 50_000 })));
			await waitFor('the call', () => server.calls().length === 1);

			await running.stop();

			expect((await running.finished()).status).toBe('canceled');
			await connections.ended();
			expect(server.events('cancel')).toMatchObject([{ tool: 'sleep' }]);
		});
	});

	test(`a stopped run cancels its call on a ${MODERN} HTTP server`, async () => {
		const server = await startServer({ transport: 'http', revision: MODERN });
		const sleep = executeTool('Sleep', server.credential, 'sleep', { ms: 50_000 });
		const running = await host.start(chain(sleep));
		await waitFor('the call', () => server.calls().length === 1);

		await running.stop();

		const cancel = await waitFor('the cancellation', () => server.events('cancel')[0], 10_000);
		expect(cancel.tool).toBe('sleep');
	});

	// The engine takes an error whose message holds "canceled" for a stop, and then runs no hooks.
	test('a tool that fails with "context canceled" fails the run and ends its server', async () => {
		const server = await startServer();
		const fail = executeTool('Fail', server.credential, 'fail', { message: 'context canceled' });

		const execution = await host.run(chain(fail));

		expect(execution.status).toBe('error');
		expect(execution.error.message).toContain('context cancel');
		await waitUntilGone(server.pids());
	});

	describe("a server's own child, which ignores SIGTERM,", () => {
		async function startWithChild(toolName, toolParameters) {
			const server = await startServer();
			const running = await host.start(
				chain(
					executeTool('Start', server.credential, 'start_child'),
					executeTool('Then', server.credential, toolName, toolParameters),
				),
			);
			await waitFor('the second call', () => server.calls().length === 2);
			return { running, tree: [...server.pids(), server.events('child')[0].child] };
		}

		test.each([
			['success', 'echo'],
			['error', 'fail'],
		])('is gone after a run that ends in %s', async (status, toolName) => {
			const { running, tree } = await startWithChild(toolName);

			expect((await running.finished()).status).toBe(status);
			await waitUntilGone(tree);
		});

		test('is gone after a run that is stopped', async () => {
			const { running, tree } = await startWithChild('sleep', { ms: 50_000 });
			expect(tree.map(isAlive)).toEqual([true, true]);

			await running.stop();

			await waitUntilGone(tree);
		});
	});
}

module.exports = { describeLifetime };
