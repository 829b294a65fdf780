const { headerRows, httpCredential } = require('../../../support/credentials');
const { startOddServer, startWebServer } = require('../../../support/oddServers');
const { sendJson, startPlainServer } = require('../../../support/plainServer');
const { call, expectToWork, toolNames } = require('./support');

/** A server that answers its first call with an error, which bears the request's id or null. */
async function refuseFirstCall(status, message, hasId, { endsSession = false } = {}) {
	let ended;
	const server = await startPlainServer({
		intercept({ body, headers }, response) {
			const isFirstCall = body.includes('tools/call') && server.calls().length === 1;
			if (isFirstCall && endsSession) ended = headers['mcp-session-id'];
			if (!isFirstCall && !(ended && body && ended === headers['mcp-session-id'])) return;
			const id = hasId ? JSON.parse(body).id : null;
			sendJson(response, status, { jsonrpc: '2.0', id, error: { code: -32000, message } });
		},
	});
	const output = await call(server.credential(), 'read');
	return { ...output, sent: server.calls().length };
}

test.each([
	[400, 'Booked, but the browser session crashed', true],
	[404, 'Record 7 not found', true],
	[200, 'The quota is used up', false],
])('a call that fails with %s "%s" says so, and is sent once', async (status, words, hasId) => {
	expect(await refuseFirstCall(status, words, hasId)).toEqual({
		error: expect.stringContaining(words),
		sent: 1,
	});
});

test.each([
	[400, 'Bad Request: No valid session ID provided', true],
	[400, 'Invalid or expired session', false],
	[404, 'Session not found', true],
	[404, 'Not Found', false],
])('a call that is refused with %s "%s" runs in a new session', async (status, words, hasId) => {
	expect(await refuseFirstCall(status, words, hasId, { endsSession: true })).toEqual({
		result: { content: [{ type: 'text', text: 'Ran read' }] },
		sent: 2,
	});
});

test('JSON that is no MCP message is quoted, with secrets masked', async () => {
	const url = await startWebServer(({ headers }, response) =>
		sendJson(response, 200, { error: `unknown key ${headers['x-key']}` }),
	);

	expect(await toolNames(httpCredential(url, headerRows({ 'X-Key': 'hunter2' })))).toContain(
		'not an MCP message: {"error":"unknown key ***"}',
	);
});

test('an SSE server that opens its stream on a POST may be entered as Streamable', async () => {
	const { url } = await startOddServer({ transport: 'sse', post: 'stream' });

	await expectToWork(httpCredential(url));
});
