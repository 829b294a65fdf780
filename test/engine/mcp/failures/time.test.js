const { Agent, request } = require('undici');
const undiciClock = require('undici/lib/util/timers');
const { withFields } = require('../../../support/credentials');
const { WIRES, startOddServer, startWebServer, timeoutOf } = require('../../../support/oddServers');
const { waitFor, waitUntilGone } = require('../../../support/processes');
const { MODERN, startServer } = require('../../../support/servers');
const { call, expectToWork, said } = require('./support');

/** Longer than the wait for an answer to server/discover. */
const SLOW_START_MS = 3500;

describe('a program that starts slowly', () => {
	test.concurrent.each([
		['an older one', {}, {}, 1],
		['a 2026-07-28 one', { modern: true }, {}, 1],
		[
			'a 2026-07-28 one that does not know initialize',
			{ modern: true, refusesInitializeWith: -32601 },
			{},
			1,
		],
		[
			'a 2026-07-28 one, with that revision chosen',
			{ modern: true },
			{ protocolVersion: MODERN },
			1,
		],
		['one that then exits on server/discover', { discover: 'exit' }, {}, 2],
		['one that logs it, and answers late', { logsInput: true, thinkMs: 500 }, {}, 1],
	])('is waited for beyond Timeout: %s', async (_, quirks, fields, starts) => {
		const server = await startOddServer(
			{ startMs: SLOW_START_MS, ...quirks },
			{ timeout: 3000, ...fields },
		);
		await expectToWork(server.credential);
		expect(server.pids()).toHaveLength(starts);
	});

	test.concurrent.each(['reject', 'serve'])(
		"is started once if it is the SDK's, with legacy: %s",
		async (legacy) => {
			const { command, args, pids, credential } = await startServer();
			const program = `
			const { McpServer } = require('@modelcontextprotocol/server');
			const { serveStdio } = require('@modelcontextprotocol/server/stdio');
			require('./test/servers/journal').openJournal(process.argv[1]).record('start');
			const create = () => {
				const server = new McpServer({ name: 'slow', version: '1' });
				server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'hi' }] }));
				return server;
			};
			setTimeout(() => serveStdio(create, { legacy: '${legacy}' }), ${SLOW_START_MS});`;
			const log = args.find((arg) => arg.startsWith('--log=')).slice('--log='.length);
			const slow = withFields(credential, {
				command,
				args: JSON.stringify(['-e', program, log]),
				cwd: `${__dirname}/../../../..`,
			});

			expect(await call(slow, 'hello')).toMatchObject(said('hi'));
			expect(pids()).toHaveLength(1);
		},
	);

	test('and hangs on server/discover is reached with the setting that the error names', async () => {
		const server = await startOddServer({ hangsSaying: 'stderr' }, { startTimeout: 4000 });
		expect((await call(server.credential, 'echo')).error).toMatch(
			/set Protocol Revision to 2025-11-25.*Invalid request/s,
		);
		await expectToWork(withFields(server.credential, { protocolVersion: '2025-11-25' }));
	});

	test('past Start Timeout is ended, and its last output is shown', async () => {
		const server = await startOddServer({ startMs: 50_000 }, { startTimeout: 3000 });
		expect((await call(server.credential, 'echo')).error).toMatch(
			/within 3 s.*Downloading the package/s,
		);
		await waitUntilGone(server.pids());
	});
});

test('a 2026-07-28 HTTP server may be slower than the wait for server/discover', async () => {
	const server = await startOddServer({ transport: 'http', modern: true, thinkMs: 3200 });
	await expectToWork(server.credential);
});

describe.each(Object.entries(WIRES))('over %s', (_, wire) => {
	const waitWith = async (fields, args) =>
		call((await startOddServer(wire, fields)).credential, 'wait', args);

	test.concurrent('progress extends the time-out', async () => {
		expect(await waitWith(timeoutOf(3000), { ms: 4000, every: 100 })).toEqual(said('finished'));
	});

	test.concurrent('progress extends it no further than the ceiling', async () => {
		const { error } = await waitWith(
			{ ...timeoutOf(3000), progressTimeout: 4000 },
			{ ms: 50_000, every: 100 },
		);
		expect(error).toMatch(/within 4 s.*raise Timeout With Progress.*may have run/s);
	});

	test.concurrent('silence ends at the time-out', async () => {
		const { error } = await waitWith(timeoutOf(3000), { ms: 50_000 });
		expect(error).toMatch(/within 3 s.*raise Timeout in.*may have run/s);
	});
});

// undici keeps its five-minute limits on a clock of its own. test/slow has the real six minutes.
describe('six minutes on the clock of the HTTP client', () => {
	function passSixMinutes() {
		for (const ms of [0, 360_000, 0]) undiciClock.tick(ms);
	}

	test('end a request that has the default limits', async () => {
		const url = await startWebServer(passSixMinutes);
		await expect(request(url, { dispatcher: new Agent() })).rejects.toThrow('Headers Timeout');
	});

	test.each(Object.entries(WIRES).slice(1))('do not end a call over %s', async (_, wire) => {
		const server = await startOddServer(wire, timeoutOf(600_000));
		const output = call(server.credential, 'wait', { ms: 1000, opensStream: true });
		await waitFor('the call', () => server.runs().length === 1);
		const passing = setInterval(passSixMinutes, 100);
		expect(await output.finally(() => clearInterval(passing))).toEqual(said('finished'));
	});
});
