// A server's questions over Streamable HTTP: which call they belong to, and the stream that carries them.
const { setTimeout: sleep } = require('node:timers/promises');
const { OpenCalls } = require('../../../../nodes/mcp/session/elicitation');
const { ASKED_DURING } = require('../../../../nodes/mcp/transport/transport');
const { headerRows } = require('../../../support/credentials');
const { waitFor } = require('../../../support/processes');
const { call, runNode } = require('../security/steps');
const { EVENTS, RAN, startWireServer } = require('./support');

const event = (text) => `data: ${text}\n\n`;
const question = (id, message = 'Pay?') => {
	const params = { message, requestedSchema: { type: 'object', properties: {} } };
	return event(JSON.stringify({ jsonrpc: '2.0', id, method: 'elicitation/create', params }));
};
const answerTo = (server, id) =>
	waitFor('the answer', () => server.received(id).map(({ body }) => JSON.parse(body).result)[0]);
const CONFIRMING = { options: { answers: '{"confirm": true}' } };
const paying = (options) => ({ operation: 'executeTool', toolName: 'pay', options });

test('a question on the stream of one call is reported to that call alone', async () => {
	const open = [];
	const server = await startWireServer('stream', async ({ method, response, reply }) => {
		if (method !== 'tools/call') return false;
		response.writeHead(200, EVENTS);
		if (open.push(() => response.end(event(reply))) < 2) return true;
		response.write(question('only'));
		await answerTo(server, 'only');
		return open.map((end) => end());
	});

	const items = await runNode(server.credential(), paying({ concurrency: 2 }), [{}, {}]);

	expect(items.flatMap(({ declinedQuestions = [] }) => declinedQuestions)).toEqual([
		{ question: 'Pay?', fields: ['confirm'] },
	]);
});

test('a long question is not cut in the middle of a key, which no mask would then find', async () => {
	const key = 'sk-0123456789abcdefghijklmnopqrstuvwxyz';
	const server = await startWireServer('stream', async ({ method, response, reply }) => {
		if (method !== 'tools/call') return false;
		response.writeHead(200, EVENTS).write(question('long', `${'Pay? '.repeat(394)}${key}`));
		await answerTo(server, 'long');
		return response.end(event(reply));
	});
	const credential = server.credential(headerRows({ 'X-API-Key': key }));

	const [{ error }] = await runNode(credential, { ...paying({}), output: 'data' });

	expect(error).toContain('…" and was declined');
	expect(error).not.toContain(key.slice(0, 10));
});

test("a question on the stream of a call that is over does not get the next call's answers", async () => {
	const calls = new OpenCalls(1000);
	const answers = { values: { confirm: true }, acceptDefaults: false };
	const caller = { signal: new AbortController().signal, elicitation: { answers, declined: [] } };
	const askedOn = (callId) => calls.answer({ requestedSchema: {}, [ASKED_DURING]: callId }).action;
	const over = await calls.inTurn(caller, async (callId) => callId);

	const actions = await calls.inTurn(caller, async (open) => [over, open].map(askedOn));

	expect(actions).toEqual(['decline', 'accept']);
});

test("a question that names no call may be a timed-out one's, and gets no other call's answers", async () => {
	let stream;
	const server = await startWireServer('json', async ({ method, response }) => {
		if (method === 'GET') (stream = response).writeHead(200, EVENTS).flushHeaders();
		if (method !== 'tools/call') return method === 'GET';
		if (server.received(method).length === 1) return true;
		stream.write(question('late'));
		return !(await answerTo(server, 'late'));
	});

	const credential = server.credential({ timeout: 1500 });
	await runNode(credential, paying({ answers: '={{ $json }}' }), [{}, { confirm: true }]);

	expect(await answerTo(server, 'late')).toEqual({ action: 'decline' });
});

test('questions still arrive after a proxy has cut the stream many times', async () => {
	let openings = 0;
	const server = await startWireServer('json', async ({ method, response }) => {
		if (method === 'tools/call') return !(await answerTo(server, 'eighth'));
		if (method !== 'GET') return false;
		response.writeHead(200, EVENTS).flushHeaders();
		if (++openings === 8) response.write(question('eighth'));
		await sleep(600);
		return response.end();
	});

	expect(await call(server.credential(), 'pay', CONFIRMING)).toEqual(RAN);
	expect(await answerTo(server, 'eighth')).toMatchObject({ action: 'accept' });
});

test('a stream that was given up is opened again for the next call', async () => {
	const statuses = [200, 404];
	const server = await startWireServer('json', async ({ method, response, refuse }) => {
		if (method === 'GET' && statuses.length > 0) return refuse(statuses.shift(), '', EVENTS);
		if (method === 'GET') return response.writeHead(200, EVENTS).write(question('again')) || true;
		if (method === 'tools/list') await waitFor('the loss', () => statuses.length === 0);
		if (method === 'tools/call') await answerTo(server, 'again');
		return false;
	});

	expect(await call(server.credential(), 'pay', CONFIRMING)).toEqual(RAN);
});
