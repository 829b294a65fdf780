// Sign-in services that are down, or that are not what they should be.
const { sharedN8n } = require('../../../support/n8n');
const { oauthCredential, pressConnect } = require('../../../support/oauthConnect');
const { sendJson } = require('../../../support/plainServer');
const { chain, executeTool } = require('../../../support/workflows');
const { CLIENT, startProtectedServer } = require('./protectedServer');

const n8n = sharedN8n();
const RAN = { result: { content: [{ type: 'text', text: 'Ran read' }] } };
const OTHER = 'https://other.example';
const discovered = () => ({});
const byHand = ({ authority }) => ({
	useDynamicClientRegistration: false,
	...CLIENT,
	...authority.endpoints,
	scope: 'read',
});

async function callerOf(credential) {
	const step = { ...executeTool('MCP', credential, 'read'), onError: 'continueRegularOutput' };
	const workflow = await n8n.activate(chain(step));
	return async () => (await workflow.run()).json('MCP')[0];
}

async function connected(habits, fields = discovered) {
	const site = await startProtectedServer(habits);
	const credential = oauthCredential(site.server.url, fields(site));
	const asked = (await pressConnect(n8n, credential)).searchParams;
	return { site, asked, call: await callerOf(credential) };
}

test('a token endpoint that is down is named, and the sign-in outlasts it', async () => {
	const { site, call } = await connected();
	site.expire();

	for (site.outage of [
		(response) => response.writeHead(503).end('<html>Maintenance</html>'),
		(response) => response.writeHead(429).end('Slow down'),
		(response) => sendJson(response, 400, { error: 'temporarily_unavailable' }),
		(response) => response.destroy(),
	]) {
		const { error } = await call();
		expect(error).toMatch(/sign-in service is down.*sign-in is kept/);
		expect(error).not.toMatch(/connect again|Switch account|may have run/);
	}
	site.outage = undefined;

	expect(await call()).toEqual(RAN);
});

test('a wrong secret under Client Credentials names the fields, as there is no button', async () => {
	const site = await startProtectedServer();
	const grant = { grantType: 'clientCredentials', resourceUrl: site.server.url };
	const fields = { ...byHand(site), ...grant, clientSecret: 'mistyped-secret' };

	const { error } = await (await callerOf(oauthCredential(site.server.url, fields)))();

	expect(error).toContain('Check Client ID, Client Secret');
});

test.each([
	['another host', { iss: () => OTHER }, discovered],
	['another tenant of the host', { iss: (origin) => `${origin}/other` }, discovered],
	['another host than was entered by hand', { iss: () => OTHER }, byHand],
])('a token is not sent if its iss names %s', async (_, habits, fields) => {
	const { site, call } = await connected(habits, fields);

	const { error } = await call();

	expect(error).toContain(`answered by ${habits.iss(site.authority.origin)}, but`);
	expect(JSON.stringify(site.server.requests)).not.toContain('access-');
});

test.each([
	['its origin', { iss: (origin) => origin }],
	['a name on another host', { issuer: OTHER, iss: () => OTHER }],
])('a service that goes by %s is believed, and asked once', async (_, habits) => {
	const { site, call } = await connected(habits);
	const before = site.authority.requests.length;

	expect([await call(), await call()]).toEqual([RAN, RAN]);
	expect(site.authority.requests.slice(before)).toHaveLength(1);
});

test('n8n uses PKCE only where the service announces it, or the client is entered by hand', async () => {
	const registered = await connected({ pkce: false });
	const entered = await connected({ pkce: false }, byHand);

	expect(registered.asked.get('code_challenge_method')).toBeNull();
	expect(entered.asked.get('code_challenge_method')).toBe('S256');
	expect([await registered.call(), await entered.call()]).toEqual([RAN, RAN]);
});
