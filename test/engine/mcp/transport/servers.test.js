// Servers and proxies with habits of their own.
const { StreamableTransport } = require('../../../../nodes/mcp/transport/http/streamableTransport');
const { onCleanup } = require('../../../support/cleanup');
const { headerRows, httpCredential } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { listen } = require('../../../support/plainServer');
const { waitFor } = require('../../../support/processes');
const { chain, executeTool } = require('../../../support/workflows');
const { call, operate } = require('../failures/support');
const { EVENTS, RAN, rpcError, startWireServer } = require('./support');

test.each(['json', 'sse'])('cookies on the wire %s stay with their connection', async (wire) => {
	const server = await startWireServer(wire, ({ method, session, request, response, refuse }) => {
		if (method === (wire === 'sse' ? 'GET' : 'initialize')) {
			const cookies = [`lb=${session}%3D; Path=/; HttpOnly`, 'brief=1', 'own=theirs'];
			return void response.setHeader('set-cookie', cookies);
		}
		if (method === 'tools/list') response.setHeader('set-cookie', 'brief=; Max-Age=0');
		return session && !request.headers.cookie.includes(`lb=${session}`) && refuse(404);
	});
	const credential = server.credential(headerRows({ Cookie: 'own=mine' }));

	expect([await call(credential, 'pay'), await call(credential, 'pay')]).toEqual([RAN, RAN]);

	const cookies = server.received('tools/call').map(({ headers }) => headers.cookie);
	expect(cookies).toEqual(Array(2).fill(expect.stringMatching(/^own=mine; lb=s\d+%3D$/)));
	expect(cookies[0]).not.toBe(cookies[1]);
});

test.each([{}, { 'content-type': 'text/plain' }])(
	'JSON is read under the headers %j',
	async (headers) => {
		const server = await startWireServer(
			'json',
			({ id, reply, refuse }) => id !== undefined && refuse(200, reply, headers),
		);

		expect(await call(server.credential(), 'pay')).toEqual(RAN);
	},
);

describe('an SSE server behind a proxy', () => {
	const start = (announce) =>
		startWireServer(
			'sse',
			({ request, response, method, refuse }) => {
				if (method === 'GET') response.setHeader('set-cookie', 'lb=1');
				return !request.url.startsWith('/team/') && refuse(404, 'No route');
			},
			{ announce },
		);

	test.each(['/messages', 'http://localhost:1/messages'])(
		'that announces %s is reached by Messages URL, which the error names',
		async (announce) => {
			const server = await start(announce);
			const messagesPostEndpoint = `${server.origin}/team/messages`;

			for (const credential of [
				server.credential({}, '/team/sse'),
				httpCredential(`${server.origin}/team/sse`),
			]) {
				const { error } = await call(credential, 'pay');
				expect(error).toContain(
					`set Messages URL to the right one, perhaps ${messagesPostEndpoint}`,
				);
			}
			expect(await call(server.credential({ messagesPostEndpoint }, '/team/sse'), 'pay')).toEqual(
				RAN,
			);
		},
	);

	test('gives its cookies to no Messages URL on another origin', async () => {
		const other = await listen((_, response) => response.writeHead(404).end());
		const credential = (await start()).credential(
			{ messagesPostEndpoint: other.origin },
			'/team/sse',
		);

		expect((await call(credential, 'pay')).error).toContain('Correct Messages URL');
		expect(other.requests.map(({ headers }) => headers.cookie)).toEqual([undefined]);
	});
});

test.each([
	['/mcp', '/mcp/', 'add one to the URL'],
	['/team/mcp', '/mcp/', 'add one to the URL'],
	['/mcp/', '/mcp', 'remove it from the URL'],
])('a redirect from %s to %s on an inner origin is about the slash', async (from, to, advice) => {
	const inner = await listen((_, response) => response.end());
	const server = await startWireServer('json', ({ refuse }) =>
		refuse(307, '', { location: inner.origin + to }),
	);

	const { error } = await call(server.credential({}, from), 'pay');

	expect(error).toContain(advice);
	expect(error).not.toContain('enter its URL');
	expect(inner.requests).toEqual([]);
});

test('streams that a server leaves open are closed while the run goes on', async () => {
	const open = new Set();
	let calls = 0;
	const server = await startWireServer('stream', async ({ method, reply, response }) => {
		if (method !== 'tools/call') return false;
		if (++calls === 40)
			await waitFor('the streams to close', () => open.size === 0, 5000).catch(() => {});
		if (calls === 40) server.leftOpen = open.size;
		open.add(response.on('close', () => open.delete(response)));
		response.writeHead(200, EVENTS).write(`id: ${calls}\ndata: ${reply}\n\n`);
		return true;
	});

	const items = Array(40).fill({});
	const execution = await run(chain(executeTool('MCP', server.credential(), 'pay')), { items });

	expect(execution.json('MCP')).toEqual(Array(40).fill(RAN));
	expect(server.leftOpen).toBe(0);
});

test('a reply that is cut again and again is resumed from its last event', async () => {
	let result;
	const resumedFrom = [];
	const server = await startWireServer('stream', ({ method, reply, request, response }) => {
		const from = request.headers['last-event-id'];
		if (method !== 'tools/call' && !from) return false;
		result ??= reply;
		if (from) resumedFrom.push(from);
		const events = [
			'retry: 5\nid: a\ndata:\n\n',
			': nothing\n\n',
			'id: b\ndata:\n\n',
			'',
			`data: ${result}\n\n`,
		];
		return response.writeHead(200, EVENTS).end(events[resumedFrom.length]);
	});

	expect(await call(server.credential(), 'pay')).toEqual(RAN);
	expect(resumedFrom).toEqual(['a', 'a', 'b', 'b']);
	expect(server.received('tools/call')).toHaveLength(1);
});

test('a 2026-07-28 server that answers 404 and -32601 does not offer the method', async () => {
	const server = await startWireServer(
		'modern',
		({ method, reply, refuse }) => method === 'prompts/get' && refuse(404, reply),
	);

	const { error } = await operate(server.credential(), { operation: 'getPrompt', promptName: 'a' });

	expect(error).toContain('does not offer');
	expect(error).not.toContain('Check the URL');
});

test.each([
	[[405], ['refused']],
	[[404], ['refused']],
	[
		[503, 200, 200, 404],
		['open', 'open', 'lost'],
	],
])('a stream of notifications that answers %j is reported as %j', async (statuses, expected) => {
	const left = [...statuses];
	const { origin } = await startWireServer('json', ({ method, refuse }) =>
		method === 'GET' ? refuse(left.shift(), rpcError(null, 'No'), EVENTS) : false,
	);
	const transport = new StreamableTransport(
		{ kind: 'http', url: origin, headers: {} },
		{ mask: String },
	);
	onCleanup(() => transport.close());
	const states = [];
	transport.onnotificationstream = (state) => states.push(state);

	await transport.send({ jsonrpc: '2.0', method: 'notifications/initialized' });

	await waitFor('the last state', () => states.length === expected.length);
	expect([states, transport.notificationStream]).toEqual([expected, expected.at(-1)]);
});
