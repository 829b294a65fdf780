// What holds for a message on every transport.
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { commandCredential } = require('../../../support/credentials');
const { timeoutOf } = require('../../../support/oddServers');
const { call, operate } = require('../failures/support');
const { rpcError, startWireServer } = require('./support');

const ORDER = '7310582946120573441';
const TOOLS = `{"tools":[{"name":"pay","inputSchema":{"type":"object","properties":{"order":{"type":"integer","maximum":9223372036854775807}}}}]}`;
const FIELDS = timeoutOf(20_000);

/** A server that lists TOOLS and answers a call with `text`, in which "ID" and "SENT" are filled in. */
async function answering(wire, text) {
	if (wire === 'stdio') {
		const file = path.join(tempFolder(), 'answers.json');
		const answers = { 'tools/list': replyOf(TOOLS), 'tools/call': text };
		fs.writeFileSync(file, JSON.stringify(answers));
		return commandCredential(process.execPath, [require.resolve('./rawServer'), file], FIELDS);
	}
	const server = await startWireServer(wire, ({ method, id, request, send }) => {
		const answer = { 'tools/list': replyOf(TOOLS), 'tools/call': text }[method];
		const sent = () => JSON.stringify(request.body);
		return answer && send(answer.replace('"ID"', id).replace('"SENT"', sent));
	});
	return server.credential(FIELDS);
}

const replyOf = (result) => `{"jsonrpc":"2.0","id":"ID","result":${result}}`;

describe.each(['stdio', 'json', 'stream', 'sse'])('on the wire %s', (wire) => {
	test('a long whole number is bare on its way out, text in an item, and a number in a schema', async () => {
		const data = `{"order":${ORDER},"all":[-${ORDER},12,0.${ORDER}],"tools":[],"sent":"SENT"}`;
		const credential = await answering(wire, replyOf(`{"content":[],"structuredContent":${data}}`));

		const { result } = await call(credential, 'pay', `{"order":${ORDER},"note":"${ORDER}"}`);
		const { tools } = await operate(credential, { operation: 'listTools' });

		expect(result.structuredContent).toEqual({
			order: ORDER,
			all: [`-${ORDER}`, 12, Number(`0.${ORDER}`)],
			tools: [],
			sent: expect.stringContaining(`{"order":${ORDER},"note":"${ORDER}"}`),
		});
		expect(JSON.stringify(tools)).toContain(`"maximum":${2 ** 63}`);
	});

	test('an error without an id fails the one open call at once', async () => {
		const credential = await answering(wire, rpcError(null, 'Request too long', -32600));

		expect((await call(credential, 'pay')).error).toMatch(/^[^\n]*-32600: Request too long/);
	});

	test('a result of millions of empty objects is refused', async () => {
		const rows = `[${'{},'.repeat(2_000_000)}{}]`;
		const credential = await answering(wire, replyOf(`{"structuredContent":{"rows":${rows}}}`));

		const { error = 'no error' } = await call(credential, 'pay');

		expect(error).toContain('more than the limit of 5 million values');
	});
});
