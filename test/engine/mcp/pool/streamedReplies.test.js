const { once } = require('node:events');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const { onCleanup } = require('../../../support/cleanup');
const { httpCredential } = require('../../../support/credentials');
const { run } = require('../../../support/engine');
const { calling, textsOf } = require('./support');

const TEXT = 'São Paulo\u2028☂';
const RESULTS = {
	initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} } },
	'tools/list': { tools: [{ name: 'where' }] },
	'tools/call': { content: [{ type: 'text', text: TEXT }] },
};
const NOTICE = JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: {} });

/** Sends each reply as an event stream, in the pieces that `cut` makes of its JSON. */
async function callTwice(cut, { ends = true } = {}) {
	const server = http.createServer(async (request, response) => {
		const { id, method } = request.method === 'POST' ? await json(request) : {};
		if (!RESULTS[method]) return response.writeHead(method?.startsWith('notif') ? 202 : 405).end();
		response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
		for (const piece of cut(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] }))) {
			await sleep(10);
			response.write(piece);
		}
		if (ends) response.end();
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	onCleanup(() => server.close().closeAllConnections());
	const credential = httpCredential(`http://127.0.0.1:${server.address().port}/mcp`);
	return run(calling(credential, 'where'), { items: [{}, {}] });
}

const inMidCharacter = (bytes) => [bytes.subarray(0, -11), bytes.subarray(-11)];

describe.each([true, false])('a streamed reply, where the stream ends: %s', (ends) => {
	test.each([
		['alone', (reply) => [`event: message\ndata: ${reply}\n\n`]],
		['with CRLF', (reply) => [`data: ${reply}\r\n\r\n`]],
		['with an id', (reply) => [`id: 1\ndata: ${reply}\n\n`]],
		['after a comment', (reply) => [': open\n\n', `data: ${reply}\n\n`]],
		['after a notice', (reply) => [`data: ${NOTICE}\n\n`, `data: ${reply}\n\n`]],
		['in pieces', (reply) => inMidCharacter(Buffer.from(`data: ${reply}\n\n`))],
	])('is read %s', async (_, cut) => {
		expect(textsOf(await callTwice(cut, { ends }))).toEqual([TEXT, TEXT]);
	});
});

test('a stream that ends with nothing in it fails at once', async () => {
	const { error } = await callTwice((reply) =>
		reply.includes(TEXT) ? [] : [`data: ${reply}\n\n`],
	);

	expect(error.message).toContain('was lost before the reply was complete');
});
