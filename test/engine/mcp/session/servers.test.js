const { setTimeout: sleep } = require('node:timers/promises');
const { run, start } = require('../../../support/engine');
const { tool } = require('../../../support/plainServer');
const { drainPools } = require('../../../support/pools');
const { waitFor } = require('../../../support/processes');
const { startPython } = require('../../../support/realServers');
const { httpStatus, rpcError, startScripted, text } = require('../../../support/scriptedServer');
const { chain, mcpClient } = require('../../../support/workflows');

const calling = (credential, toolName = 'work', more = {}) =>
	chain(
		mcpClient('MCP', credential, { operation: 'executeTool', toolName, output: 'result', ...more }),
	);
async function outcome(...call) {
	const execution = await run(calling(...call));
	return execution.error?.message ?? execution.json('MCP')[0].result.content[0].text;
}
const operate = async (credential, operation) =>
	(await run(chain(mcpClient('MCP', credential, { operation, output: 'result' })))).json('MCP')[0];
const startModern = (methods) => startScripted(methods, { modern: true });

afterEach(drainPools);

describe('the handshake', () => {
	test.each([rpcError(-32603), rpcError(-32602, undefined, 400), httpStatus(400), httpStatus(500)])(
		'is repeated without the members of elicitation after %j, and that is remembered',
		async (refusal) => {
			const server = await startScripted({
				initialize: ({ capabilities }) =>
					JSON.stringify(capabilities) === '{"elicitation":{}}' ? undefined : refusal,
			});
			const credential = server.credential();

			expect(await outcome(credential)).toBe('done');
			const tries = server.received('initialize').length;

			expect(await outcome(credential)).toBe('done');
			expect(server.received('initialize')).toHaveLength(tries + 1);
		},
	);

	test.each([
		[-32602, 200, '2025-06-18'],
		[-32600, 400, '2024-11-05'],
		[-32022, 400, '2025-03-26'],
	])('takes the revision named by error %d with status %d', async (code, status, revision) => {
		const refusal = rpcError(code, { supported: ['1999-01-01', revision] }, status);
		const server = await startScripted({
			'server/discover': () => refusal,
			initialize: ({ protocolVersion }) => (protocolVersion === revision ? undefined : refusal),
		});

		expect(await outcome(server.credential())).toBe('done');
		expect(await outcome(server.credential({ protocolVersion: '2025-11-25' }))).toContain(revision);
	});

	test.each([
		[
			'one 503',
			rpcError(-32601, undefined, 404),
			(count) => (count === 1 ? httpStatus(503) : undefined),
		],
		['one 502', httpStatus(400), (count) => (count === 1 ? httpStatus(502) : undefined)],
		['a slow probe', rpcError(-32600, undefined, 400), () => sleep(3200)],
	])('reaches a server of 2026-07-28 alone after %s', async (_, refusal, probe) => {
		const server = await startModern({
			'server/discover': (_params, { count }) => probe(count),
			initialize: () => refusal,
		});

		expect(await outcome(server.credential())).toBe('done');
	});

	test("shows the server's instructions and capabilities, odd ones too", async () => {
		const capabilities = { tools: true, resources: { subscribe: true }, 'x-own': 1 };
		const server = await startScripted({
			initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, instructions: 'Ask' }),
		});

		const { servers } = await operate(server.credential(), 'inspectServer');

		expect(servers[0]).toMatchObject({ capabilities, instructions: 'Ask' });
	});
});

describe('a server of 2026-07-28', () => {
	test('that lacks a method says so', async () => {
		const server = await startModern({ 'resources/read': () => rpcError(-32601, undefined, 404) });
		const read = { operation: 'readResource', resourceUri: 'a://b' };

		const { error } = await run(chain(mcpClient('MCP', server.credential(), read)));

		expect(error.message).toMatch(/does not offer resources/);
		expect(error.message).not.toMatch(/URL/);
	});

	test('may give empty text as a cursor', async () => {
		const server = await startModern({
			'tools/list': ({ cursor }) =>
				cursor === '' ? { tools: [tool('b')] } : { tools: [tool('a')], nextCursor: '' },
		});

		const { tools } = await operate(server.credential(), 'listTools');

		expect(tools.map(({ name }) => name)).toEqual(['a', 'b']);
	});

	test.each([
		['tools/call', 'deferred'],
		['tools/call', 'task'],
		['tools/list', 'input_required'],
	])('does not pass %s off as done with the result type %s', async (method, resultType) => {
		const server = await startModern({ [method]: () => ({ ...text('later'), resultType }) });

		expect(await outcome(server.credential())).toContain(`"${resultType}"`);
	});

	const mirroring = (header, type = 'string') =>
		tool('work', { inputSchema: { properties: { region: { type, 'x-mcp-header': header } } } });

	test('is listed again after -32020, and called once more, but no more', async () => {
		const server = await startModern({
			'tools/list': (_, { count }) => ({ tools: [mirroring(count === 1 ? 'Old' : 'New')] }),
			'tools/call': (_, { headers }) =>
				headers['mcp-param-new'] === 'north' ? text('done') : rpcError(-32020, undefined, 400),
		});
		const inRegion = (region) =>
			outcome(server.credential(), 'work', { toolParameters: { region } });

		expect(await inRegion('north')).toBe('done');
		expect(await inRegion('south')).toContain('-32020');
		expect(server.received('tools/call')).toHaveLength(4);
	});

	test.each([mirroring('Two Words'), mirroring('Region', 'number')])(
		'has a tool with a wrong x-mcp-header explained, and not called',
		async (wrong) => {
			const server = await startModern({ 'tools/list': () => ({ tools: [wrong] }) });

			expect(await outcome(server.credential())).toMatch(/"work".*x-mcp-header.*region/);
			expect(JSON.stringify(await operate(server.credential(), 'inspectServer'))).toMatch(
				/work.*x-mcp-header.*region/,
			);
			expect((await operate(server.credential(), 'listTools')).tools).toEqual([]);
			expect(server.received('tools/call')).toEqual([]);
		},
	);

	describe('that is not ready', () => {
		const notYet = (count) => ({ resultType: 'input_required', requestState: `s${count}` });

		test('is waited for beyond the limit of rounds', async () => {
			const server = await startModern({
				'tools/call': (_, { count }) => (count <= 12 ? notYet(count) : undefined),
			});

			expect(await outcome(server.credential())).toBe('done');
			expect(server.received('tools/call').at(-1).params.requestState).toBe('s12');
		});

		test('is given up at Timeout', async () => {
			const server = await startModern({ 'tools/call': (_, { count }) => notYet(count) });

			expect(await outcome(server.credential({ httpTimeout: 1500 }))).toMatch(
				/raise Timeout.*may have run/s,
			);
		});

		test.each([rpcError(-32020, undefined, 400), httpStatus(429)])(
			'is not called from the start again after %j',
			async (refusal) => {
				const server = await startModern({
					'tools/call': ({ requestState }) => (requestState ? refusal : notYet(1)),
				});

				expect(await outcome(server.credential())).not.toBe('done');
				expect(server.received('tools/call')).toHaveLength(2);
			},
		);
	});
});

test("Timeout covers the wait for a turn behind another execution's call", async () => {
	let finish;
	const server = await startScripted({
		async 'tools/call'({ _meta: { progressToken } }, { response, count }) {
			if (count > 1) return undefined;
			const report = { method: 'notifications/progress', params: { progressToken, progress: 1 } };
			const send = (message) =>
				response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
			response.writeHead(200, { 'content-type': 'text/event-stream' });
			const timer = setInterval(() => send(report), 100);
			await new Promise((resolve) => (finish = resolve));
			clearInterval(timer);
			response.destroy();
		},
	});
	const credential = server.credential({ reuse: 'shared', httpTimeout: 2000 });
	const slow = await start(calling(credential));
	await waitFor('the slow call', () => finish);

	const waited = await outcome(credential, 'work', { options: { answers: '{"other": 1}' } });
	finish();
	await slow.finished();

	expect(waited).toMatch(/busy with another execution.*not sent/);
	expect(waited).not.toMatch(/may have run/);
	expect(server.received('tools/call')).toHaveLength(1);
});

test("a Python server's question with an optional field is read", async () => {
	const { credential } = await startPython({ transport: 'stdio' });
	const cancel = async (options) =>
		(
			await run(calling(credential, 'cancel_booking', { toolParameters: { flat_id: 1 }, options }))
		).json('MCP')[0];

	expect((await cancel({})).declinedQuestions[0].fields).toEqual(['confirm', 'reason']);
	expect(
		(await cancel({ answers: '{"confirm": true, "reason": 7}' })).result.structuredContent,
	).toEqual({ action: 'accept', answer: { confirm: true, reason: '7' } });
});
