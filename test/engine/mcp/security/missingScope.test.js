const { headerRows, httpCredential } = require('../../../support/credentials');
const { listen, sendJson } = require('../../../support/plainServer');
const { call } = require('./steps');

test('a missing scope is named, though the server then turns the older handshake down', async () => {
	const server = await listen(({ headers }, response) => {
		if (!headers['mcp-method']) {
			const error = { code: -32020, message: 'Missing header' };
			return sendJson(response, 400, { jsonrpc: '2.0', id: 0, error });
		}
		const challenge = 'Bearer error="insufficient_scope", scope="files:read"';
		return sendJson(response, 403, {}, { 'www-authenticate': challenge });
	});

	const { error } = await call(
		httpCredential(server.origin, headerRows({ 'X-Key': 'k1' })),
		'read',
	);

	expect(error).toMatch(/the scope "files:read".*Headers/);
});
