const { commandCredential } = require('../../../support/credentials');
const engine = require('../../../support/engine');
const { WIRES, startOddServer } = require('../../../support/oddServers');
const {
	ON_CALLING,
	ON_CONNECTING,
	SECRET,
	SECRETS,
	TRACE_OF_SECRET,
	expectCause,
} = require('../../../support/suites/causes');
const { chain, executeTool } = require('../../../support/workflows');
const { call, toolNames } = require('./support');

async function failureOf(credential, tool, args) {
	const { status, error, runData } = await engine.run(
		chain(executeTool('MCP', credential, tool, args)),
	);
	expect(status).toBe('error');
	expect(JSON.stringify([error, error.stack, runData])).not.toMatch(TRACE_OF_SECRET);
	return error.message;
}

test.each(ON_CONNECTING)('$what: the node and the credential test say so', async (cause) => {
	const credential = await cause.credential();

	expectCause(await failureOf(credential, 'echo'), cause.holds);
	const { status, message } = await engine.testCredential(credential);
	expect(status).toBe('Error');
	expectCause(message, cause.holds);
});

test.each(ON_CALLING)('$what, over $wire', async (cause) => {
	const server = await cause.server();

	expectCause(await failureOf(server.credential, cause.tool, cause.args), cause.holds);
	expect(server.runs()).toHaveLength(cause.runs);
});

test.each(['localhost:3000/mcp', 'mcp.example.com/mcp'])(
	'%s in Command points to the HTTP credential',
	async (address) => {
		expect(await toolNames(commandCredential(address))).toContain('HTTP Streamable credential');
	},
);

test("a program's error that names no request is quoted", async () => {
	const banner = '{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"No licence"}}\n';
	const { credential } = await startOddServer({ banner });

	expect((await call(credential, 'crash')).error).toContain('No licence');
});

test('the credential test names a blocked tool that does not exist', async () => {
	const { credential } = await startOddServer({}, { blockedTools: 'drop, crsh' });

	expect(await engine.testCredential(credential)).toEqual({
		status: 'Error',
		message: expect.stringContaining('none named "crsh". The nearest names are: crash'),
	});
});

test('a failure that is not about the arguments comes without the schema', async () => {
	const { credential } = await startOddServer();
	const result = { isError: true, content: [{ type: 'text', text: 'The disk is full' }] };

	expect(await call(credential, 'reply', { result })).toEqual({
		error: 'The tool "reply" failed: The disk is full',
	});
});

test.each(Object.entries(WIRES))('a successful result is not masked, over %s', async (_, wire) => {
	const { credential } = await startOddServer(wire, SECRETS);

	expect((await call(credential, 'leak')).result.content[0].text).toContain(SECRET);
});
