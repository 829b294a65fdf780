const { run } = require('../../../support/engine');
const { startPlainServer } = require('../../../support/plainServer');
const { chain, executeTool } = require('../../../support/workflows');

test('a call that is redirected to its own URL is sent once', async () => {
	const isCall = ({ body }) => body.includes('"tools/call"');
	const server = await startPlainServer({
		intercept: (request, response) =>
			isCall(request) && response.writeHead(302, { location: '/mcp' }).end(),
	});

	const { error } = await run(chain(executeTool('Call', server.credential(), 'read')));

	expect(error.message).toContain('redirected in a circle');
	expect(server.requests.filter(isCall)).toHaveLength(1);
});
