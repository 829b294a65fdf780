// When a refused call is sent again, and when it is not.
const fc = require('fast-check');
const { ConnectionScope } = require('../../../../nodes/mcp/pool/connectionScope');
const { callTool } = require('../../../../nodes/mcp/call/callTool');
const { clientSettings } = require('../../../../nodes/n8n/credentials/clientSettings');
const { CONNECTION_TYPES } = require('../../../../nodes/n8n/credentials/connectionTypes');
const { call } = require('../failures/support');
const { RAN, rpcError, startWireServer } = require('./support');

const EXPIRED = 'Charged, but checkout session cs_1 has expired';

/** The outcome of one call on a connection of its own. With `oauth`, each refresh gives a new token. */
async function pay(credential, { oauth } = {}) {
	const type = CONNECTION_TYPES.find(
		(one) => one.value === (credential.data.sseUrl ? 'sse' : 'http'),
	);
	const client = clientSettings({ id: 'once', data: credential.data, type });
	let token = 1;
	if (oauth)
		client.servers[0].token = { current: async () => `t${token}`, renew: async () => token++ };
	const run = new ConnectionScope();
	try {
		return await callTool(run, client, { name: 'pay', args: {} });
	} catch (fault) {
		return { fault };
	} finally {
		await run.end();
	}
}

describe.each(['json', 'sse', 'modern'])('on the wire %s', (wire) => {
	test.each([
		[400, (id) => rpcError(id, EXPIRED), EXPIRED],
		[404, () => '{"detail":"Order 7 not found"}', 'Order 7 not found'],
	])('a tool that ran and answers %i runs once, and is quoted', async (status, body, words) => {
		const server = await startWireServer(
			wire,
			({ method, id, refuse }) => method === 'tools/call' && refuse(status, body(id)),
		);

		const { error } = await call(server.credential(), 'pay');

		expect(error).toContain(words);
		expect(error).not.toContain('Check the URL');
		expect(server.received('tools/call')).toHaveLength(1);
	});

	test('no text in an answer makes a call run twice, even if the session then ends', async () => {
		let answer, runs, ended;
		const server = await startWireServer(wire, ({ method, id, session, send, refuse }) => {
			if (ended && session === ended)
				return refuse(404, rpcError(null, 'The gate is shut', -32001));
			if (method !== 'tools/call') return false;
			runs++;
			if (answer.ends) ended = session;
			const body = answer.form(id, answer.text);
			return answer.status === 200 ? send(rpcError(id, answer.text)) : refuse(answer.status, body);
		});
		const word = fc.oneof(
			fc.constantFrom(
				...['session not found', 'No valid session ID', 'Mcp-Session-Id', 'expired session'],
				...['Server not initialized', 'Unsupported protocol version', 'invalid_token', 'retry'],
			),
			fc.string({ unit: 'grapheme' }),
		);
		const answers = fc.record({
			status: fc.constantFrom(200, 400, 400, 401, 404, 404, 405, 409, 410, 500, 503),
			text: fc.array(word, { maxLength: 3 }).map((words) => words.join(' ')),
			form: fc.constantFrom(
				(_, text) => text,
				(_, text) => JSON.stringify({ detail: text }),
				(_, text) => rpcError(null, text, -32001),
				(id, text) => rpcError(id, text),
			),
			ends: fc.boolean(),
		});

		await fc.assert(
			fc.asyncProperty(answers, async (drawn) => {
				[answer, runs, ended] = [drawn, 0, undefined];
				const { fault } = await pay(server.credential(), { oauth: true });
				expect(runs).toBe(1);
				expect(fault.facts.effect).not.toBe('not-run');
			}),
			{ seed: 9, numRuns: 60, endOnFailure: true },
		);
	});

	test.each([
		[429, '2', 2000],
		[503, 'Wed, 01 Jan 2031 00:00:07 GMT', 7000],
		[429, 'soon', undefined],
	])('%i with Retry-After: %s says how long to wait', async (status, wait, ms) => {
		const headers = { 'retry-after': wait, date: 'Wed, 01 Jan 2031 00:00:00 GMT' };
		const server = await startWireServer(
			wire,
			({ method, id, refuse }) =>
				method === 'tools/call' && refuse(status, rpcError(id, 'Busy', -32022), headers),
		);

		const { fault } = await pay(server.credential());

		expect(fault).toMatchObject({ code: 'http-status', status, facts: { rpc: { code: -32022 } } });
		expect(fault.facts.retryAfterMs).toBe(ms);
	});

	test('a token that is refused for every request is replaced, and the call runs once', async () => {
		let isOld = false;
		const server = await startWireServer(wire, ({ method, request, refuse }) => {
			if (request.headers.authorization !== 'Bearer t1') return false;
			isOld ||= method === 'tools/call';
			return isOld && refuse(401, 'Unauthorized');
		});

		expect(await pay(server.credential(), { oauth: true })).toMatchObject(RAN);
		expect(server.received('tools/call')).toHaveLength(2);
	});
});

describe.each(['json', 'sse'])('a session on the wire %s', (wire) => {
	let stamp = 0;
	test.each([
		['in no known words', 400, () => '不明'],
		['with its id', 400, (id) => rpcError(id, 'Bad Request')],
		['with the time', 404, () => `{"timestamp":${stamp++},"trace":"a${stamp}-ffff"}`],
	])('that refuses everything %s is replaced', async (_, status, body) => {
		let ended;
		const server = await startWireServer(wire, ({ method, id, session, refuse }) => {
			if (method === 'tools/call') ended ??= session;
			return ended && session === ended && refuse(status, body(id));
		});

		expect(await call(server.credential(), 'pay')).toEqual(RAN);
	});

	test('that ends just after the tool ran does not get the call again', async () => {
		let ended;
		const server = await startWireServer(wire, ({ method, id, session, refuse }) => {
			if (ended && session === ended) return refuse(400, rpcError(id, 'No valid session ID'));
			if (method !== 'tools/call') return false;
			ended = session;
			return refuse(400, rpcError(id, EXPIRED));
		});

		expect((await call(server.credential(), 'pay')).error).toMatch(/cs_1.*may have run/s);
		expect(server.received('tools/call')).toHaveLength(1);
	});

	test('that refuses ping as it does a failed call is not taken for lost', async () => {
		const server = await startWireServer(
			wire,
			({ method, refuse }) => ['ping', 'tools/call'].includes(method) && refuse(404, 'Not Found'),
		);

		expect((await call(server.credential(), 'pay')).error).toContain('Not Found');
		expect(server.received('tools/call')).toHaveLength(1);
	});
});

test.each([301, 302, 303])('a call that alone is answered with %i is sent once', async (status) => {
	const server = await startWireServer('json', ({ method, request, refuse }) => {
		if (request.url === '/done') return refuse(404, 'Session not found');
		return method === 'tools/call' && refuse(status, '', { location: '/done' });
	});

	expect((await call(server.credential(), 'pay')).error).toContain('may have run');
	expect(server.received('tools/call')).toHaveLength(1);
});

test('a 429 is taken for no other transport or revision', async () => {
	const server = await startWireServer('modern', ({ refuse }) =>
		refuse(429, 'Slow down', { 'retry-after': '600' }),
	);

	const { fault } = await pay(server.credential());

	expect(fault).toMatchObject({ status: 429, facts: { retryAfterMs: 600_000 } });
	expect(server.requests).toHaveLength(1);
});
