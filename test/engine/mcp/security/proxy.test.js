const { httpCredential } = require('../../../support/credentials');
const { testCredential } = require('../../../support/engine');
const { startPlainServer } = require('../../../support/plainServer');
const { freePort } = require('../../../support/processes');
const { startProxy } = require('../../../support/proxy');
const { startServer } = require('../../../support/servers');
const { call, hostVariables } = require('./steps');

const setHostVariables = hostVariables();

// The lower-case names win, so those of the machine that runs the tests must not be in force.
beforeEach(() => {
	const names = ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'];
	const both = names.flatMap((name) => [name, name.toUpperCase()]);
	setHostVariables(Object.fromEntries(both.map((name) => [name, ''])));
});

test.each(['http', 'sse'])(
	'HTTP_PROXY carries %s calls and the credential test',
	async (transport) => {
		const server = await startServer({ transport });
		const proxy = await startProxy(server.port);
		setHostVariables({ HTTP_PROXY: proxy.origin.replace('//', '//kim:pw@') });

		expect(await call(server.credential, 'echo')).toHaveProperty('result');
		expect((await testCredential(server.credential)).status).toBe('OK');

		expect(server.requests().filter(({ headers }) => headers.via !== 'test-proxy')).toEqual([]);
		expect(proxy.requests[0].headers['proxy-authorization']).toBe(`Basic ${btoa('kim:pw')}`);
	},
);

test.each([
	['NO_PROXY names the host', (origin) => ({ HTTP_PROXY: origin, NO_PROXY: 'other, 127.0.0.1' })],
	['only HTTPS_PROXY is set', (origin) => ({ HTTPS_PROXY: origin })],
])('the proxy is not used where %s', async (_, variablesFor) => {
	const server = await startPlainServer();
	const proxy = await startProxy(server.port);
	setHostVariables(variablesFor(proxy.origin));

	expect(await call(server.credential(), 'read')).toHaveProperty('result');
	expect(proxy.requests).toEqual([]);
});

test('a proxy that is down or misspelt is named, and not gone round', async () => {
	const server = await startPlainServer();

	setHostVariables({ HTTP_PROXY: `http://127.0.0.1:${await freePort()}` });
	expect((await call(server.credential(), 'read')).error).toContain("n8n's proxy failed");
	setHostVariables({ HTTP_PROXY: 'http://kim:secret@127.0.0.1:port' });
	const { error } = await call(server.credential(), 'read');

	expect(error).toContain('HTTP_PROXY');
	expect(error).not.toContain('secret');
	expect(server.requests).toEqual([]);
});

test('a proxy that refuses a tunnel is named', async () => {
	const [server, other] = [await startPlainServer(), await startPlainServer()];
	setHostVariables({ HTTPS_PROXY: (await startProxy(other.port)).origin });

	const { error } = await call(httpCredential(server.url.replace('http', 'https')), 'read');

	expect(error).toMatch(/n8n's proxy.*403/);
});
