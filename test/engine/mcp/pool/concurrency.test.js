const { run, start } = require('../../../support/engine');
const { waitFor } = require('../../../support/processes');
const { MODERN, startServer } = require('../../../support/servers');
const { chain, mcpClient } = require('../../../support/workflows');
const { GATE_TOOLS, createGate, textsOf } = require('./support');

/** Each item names the tool to call and its arguments. */
function perItem({ credential }, concurrency, settings) {
	const parameters = {
		operation: 'executeTool',
		toolName: '={{ $json.tool }}',
		toolParameters: '={{ $json.args }}',
		options: concurrency === undefined ? {} : { concurrency },
	};
	return chain(mcpClient('Call', credential, { output: 'result', ...parameters }, settings));
}

const meetings = (count, size) =>
	Array.from({ length: count }, (_, n) => ({ tool: 'meet', args: { size, label: `item ${n}` } }));
const mostAtOnce = (server) => Math.max(...server.events('overlap').map(({ open }) => open));

test.each([
	{ transport: 'stdio' },
	{ transport: 'http' },
	{ transport: 'sse' },
	{ transport: 'stdio', revision: MODERN },
	{ transport: 'http', revision: MODERN },
])('items overlap on one connection and keep their order, %j', async (kind) => {
	const server = await startServer({ ...kind, tools: GATE_TOOLS });
	const items = meetings(12, 4);

	const execution = await run(perItem(server, 4), { items });

	expect(textsOf(execution)).toEqual(items.map(({ args }) => args.label));
	expect(execution.items('Call').map(({ pairedItem }) => pairedItem.item)).toEqual([
		...items.keys(),
	]);
	expect(mostAtOnce(server)).toBe(4);
	expect(server.requests('server/discover').length).toBeLessThanOrEqual(1);
	expect(server.requests('initialize').length).toBeLessThanOrEqual(1);
	expect(server.requests('tools/list')).toHaveLength(1);
});

test.each([undefined, 0, -3, 'many'])('with concurrency %p, items run in turn', async (value) => {
	const server = await startServer({ tools: GATE_TOOLS });
	const items = [{ tool: 'sleep', args: { ms: 50_000 } }, ...meetings(2, 1)];
	const running = await start(perItem(server, value), { items });
	await waitFor('the first call', () => server.calls().length > 0);

	await running.stop();
	await waitFor('the cancellation', () => server.events('cancel').length > 0);

	expect(server.calls().map(({ name }) => name)).toEqual(['sleep']);
});

describe('when an item fails while another is under way', () => {
	async function runWithFailure(settings) {
		const server = await startServer({ tools: GATE_TOOLS });
		const items = [
			{ tool: 'sleep', args: { ms: 500 } },
			{ tool: 'fail', args: { message: 'No flat is free' } },
			{ tool: 'add', args: { a: 1, b: 2 } },
			{ tool: 'add', args: { a: 3, b: 4 } },
		];
		return { server, execution: await run(perItem(server, 2, settings), { items }) };
	}

	test('no new item starts, and the other is not cut short', async () => {
		const { server, execution } = await runWithFailure();

		expect(execution.error.message).toContain('No flat is free');
		expect(execution.error.context.itemIndex).toBe(1);
		expect(server.calls().map(({ name }) => name)).toEqual(['sleep', 'fail']);
		expect(server.events('cancel')).toEqual([]);
	});

	test('the rest run if the node continues on error', async () => {
		const { execution } = await runWithFailure({ onError: 'continueRegularOutput' });

		expect(
			execution.json('Call').map(({ result, error }) => error ?? result.content[0].text),
		).toEqual(['Slept 500 ms', expect.stringContaining('No flat is free'), '3', '7']);
	});
});

test('of several failures, that of the first item is reported', async () => {
	const server = await startServer({ tools: GATE_TOOLS });
	const { file, open } = createGate();
	const items = [
		{ tool: 'gate', args: { file, fails: true } },
		{ tool: 'fail', args: {} },
	];
	const running = await start(perItem(server, 2), { items });
	await waitFor('both calls', () => server.calls().length === 2);

	open();

	expect((await running.finished()).error.context.itemIndex).toBe(0);
});

test('a stop cancels every open call and starts no more, even under "continue on error"', async () => {
	const server = await startServer();
	const items = Array.from({ length: 10 }, () => ({ tool: 'sleep', args: { ms: 50_000 } }));
	const running = await start(perItem(server, 3, { onError: 'continueRegularOutput' }), { items });
	await waitFor('three calls', () => server.calls().length === 3);

	await running.stop();
	await running.finished();

	await waitFor('three cancellations', () => server.events('cancel').length === 3);
	expect(server.calls()).toHaveLength(3);
});
