const { headerRows, httpCredential, sseCredential } = require('../../../support/credentials');
const engine = require('../../../support/engine');
const { startOddServer } = require('../../../support/oddServers');
const { waitFor } = require('../../../support/processes');
const { chain, executeTool } = require('../../../support/workflows');
const { call, expectToWork, said } = require('./support');

const works = async (quirks, fields) =>
	expectToWork((await startOddServer(quirks, fields)).credential);

describe('a program that', () => {
	test.each([
		['prints a banner', { banner: '*** Odd Server {v1} ***\n\nListening on stdio\n' }],
		['prints a banner with no line break', { banner: '\u001b[32mReady {v1}\u001b[0m ' }],
		[
			'starts with a byte-order mark and ends lines with CRLF',
			{ banner: '\ufeff', lineEnd: '\r\n' },
		],
		['logs JSON', { beforeEach: '{"level":30,"id":0,"result":"ok"}\n[1]\nnull\n"text"\n' }],
		[
			'logs JSON that quotes a reply',
			{ beforeEach: '{"sent":{"jsonrpc":"2.0","id":2,"result":{}}}\n' },
		],
		['logs JSON with no line break', { beforeEach: '{"level":30}' }],
		['logs each message that it receives', { logsInput: true, thinkMs: 50 }],
		['writes megabytes to stderr', { stderrBytes: 5_000_000 }],
	])('%s works', (_, quirks) => works(quirks));

	test('sends a result that is no object is not waited for', async () => {
		const { credential } = await startOddServer();
		const { error } = await call(credential, 'reply', { result: 'ok' });
		expect(error).toContain('does not follow the MCP protocol');
	});
});

describe('server/discover', () => {
	test.each([
		['stdio', 'ignore'],
		['stdio', 'exit'],
		['stdio', 'nonsense'],
		...['ignore', 'exit', 'nonsense', 200, 202, 400, 403, 404, 405, 422, 500, 502].map((way) => [
			'http',
			way,
		]),
	])('over %s may meet %s', (transport, discover) =>
		// Limits far below the defaults: waiting one out would fail the call.
		works({ transport, discover }, { startTimeout: 20_000, httpTimeout: 20_000 }),
	);

	test('is waited for only once', async () => {
		const server = await startOddServer({ discover: 'ignore' }, { startTimeout: 4000 });
		await expectToWork(server.credential);
		await expectToWork(server.credential);
		const probes = server.events('request').filter(({ method }) => method === 'server/discover');
		expect(probes).toHaveLength(1);
	});
});

describe('over HTTP', () => {
	test.each([400, 401, 404, 500, 'page', 'silent'])('the optional GET may meet %s', (get) =>
		works({ transport: 'http', get }),
	);

	test.each([400, 404, 405, 500])(
		'an SSE server that answers POST with %s may be entered as Streamable',
		async (post) => {
			await expectToWork(httpCredential((await startOddServer({ transport: 'sse', post })).url));
		},
	);

	test.each([
		{ get: 400 },
		{ get: 404 },
		{ get: 405 },
		{ get: 500 },
		{ get: 'page' },
		{ get: 'silent' },
		{ get: 'closing' },
		{ modern: true },
	])('a Streamable server with %j may be entered as SSE', async (quirks) => {
		await expectToWork(sseCredential((await startOddServer({ transport: 'http', ...quirks })).url));
	});

	describe.each(['http', 'sse'])('%s', (transport) => {
		test.each([301, 302, 307, 308])(
			'follows a %s to the path with a slash, with its headers',
			(redirect) => works({ transport, redirect, key: 'k1' }, headerRows({ 'X-Key': 'k1' })),
		);

		test('sends the headers on the GET too', async () => {
			const server = await startOddServer({ transport, key: 'k1' }, headerRows({ 'X-Key': 'k1' }));
			await call(server.credential, 'wait', { ms: 200 });
			const gets = server.events('http').filter(({ method }) => method === 'GET');
			expect(gets.map(({ headers }) => headers['x-key'])).toEqual(['k1']);
		});

		test('a call to a forgotten session runs once, in a new one', async () => {
			const server = await startOddServer({ transport });
			const execution = await engine.run(
				chain(
					executeTool('Forget', server.credential, 'forget'),
					executeTool('Echo', server.credential, 'echo', { code: 'again' }),
				),
			);
			expect(execution.json('Echo')).toEqual([
				{ ...said('{"code":"again"}'), serverRestarted: expect.stringContaining('state is gone') },
			]);
			expect(server.runs()).toEqual([{}, { code: 'again' }]);
		});
	});

	test('a stream that keeps closing is reopened ever more slowly', async () => {
		const server = await startOddServer(
			{ transport: 'http', get: 'closing' },
			{ reuse: 'shared', idleTimeout: 25_000 },
		);
		const gets = () => server.events('http').filter(({ method }) => method === 'GET');
		await expectToWork(server.credential);
		await waitFor('the fifth reopening', () => gets().length === 6);
		const times = gets().map(({ at }) => at);
		expect(times[5] - times[4]).toBeGreaterThan(3500);
		await expectToWork(server.credential);
	});
});
