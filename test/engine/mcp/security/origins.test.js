const {
	headerRows,
	httpCredential,
	sseCredential,
	withFields,
} = require('../../../support/credentials');
const { testCredential } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { listen, startPlainServer } = require('../../../support/plainServer');
const { startServer } = require('../../../support/servers');
const { call, runNode } = require('./steps');

const SECRETS = headerRows({ Authorization: 'Bearer own-secret-1', 'X-Key': 'own-secret-2' });

describe.each(['execution', 'shared'])('with reuse set to %s', (reuse) => {
	afterEach(drainPools);

	test.each(['http', 'sse'])(
		'items with different tokens share no %s session',
		async (transport) => {
			const server = await startServer({ transport, fields: { reuse } });
			const tokens = ['ann', 'bob', 'ann', 'bob'];

			const items = await runNode(
				server.credential,
				{
					operation: 'executeTool',
					toolName: 'whoami',
					headersOverride: '=Authorization: Bearer {{ $json.token }}',
					options: { concurrency: 4 },
				},
				tokens.map((token) => ({ token })),
			);

			const seen = items.map(({ result }) => JSON.parse(result.content[0].text));
			expect(seen.map((one) => one.headers.authorization)).toEqual(
				tokens.map((t) => `Bearer ${t}`),
			);
			const [ann, bob] = seen.map(({ session }) => session);
			expect(seen.map(({ session }) => session)).toEqual([ann, bob, ann, bob]);
			expect(ann).not.toBe(bob);
			const inSessions = server.requests().filter(({ session }) => session);
			expect(new Set(inSessions.map((one) => one.session + one.headers.authorization)).size).toBe(
				2,
			);
		},
	);
});

describe('URI Override', () => {
	test("takes neither the credential's secrets nor another item's to a second server", async () => {
		const [own, other] = [await startPlainServer(), await startPlainServer()];
		const url = `${own.url.replace('//', '//kim:own-secret-3@')}?key=own-secret-4`;

		await runNode(
			httpCredential(url, SECRETS),
			{
				operation: 'executeTool',
				toolName: 'read',
				uriOverride: '={{ $json.url }}',
				headersOverride: '={{ $json.headers }}',
			},
			[
				{ url: '', headers: 'X-User: own-secret-5' },
				{ url: other.url, headers: 'X-User: guest' },
			],
		);

		expect(own.received('tools/call')[0].headers['x-key']).toBe('own-secret-2');
		expect(other.received('tools/call')[0].headers['x-user']).toBe('guest');
		expect(JSON.stringify(other.requests)).not.toMatch(/own-secret|authorization/);
	});

	test('keeps the headers on another path of the same origin', async () => {
		const server = await startPlainServer();

		await call(server.credential(SECRETS), 'read', { uriOverride: `${server.origin}/v2` });

		expect(server.received('tools/call')).toMatchObject([
			{ url: '/v2', headers: { 'x-key': 'own-secret-2' } },
		]);
	});

	test("leaves the SSE credential's Messages URL behind", async () => {
		const [own, other] = [await startPlainServer(), await startServer({ transport: 'sse' })];
		const credential = sseCredential(own.url, { ...SECRETS, messagesPostEndpoint: '/messages' });

		expect(await call(credential, 'echo', { uriOverride: other.url })).toHaveProperty('result');
		expect(own.requests).toEqual([]);
		expect(JSON.stringify(other.events())).not.toContain('own-secret');
	});

	test('says why the other server turned the request down', async () => {
		const own = await startPlainServer();
		const other = await listen((_, response) => response.writeHead(401).end());

		const { error } = await call(own.credential(SECRETS), 'read', {
			uriOverride: other.origin,
		});

		expect(error).toContain('headers and token were not sent');
	});
});

test('Headers Override cannot name another site as Host', async () => {
	const server = await startPlainServer();

	const { error } = await call(server.credential(SECRETS), 'read', {
		headersOverride: 'host: localhost',
	});

	expect(error).toContain('may not set Host');
	expect(server.requests).toEqual([]);
});

describe('a redirect', () => {
	test.each([301, 302, 303, 307, 308])('%i to another origin is not followed', async (status) => {
		const other = await startPlainServer();
		const own = await listen((_, response) =>
			response.writeHead(status, { location: other.url }).end(),
		);

		for (const credentialFor of [httpCredential, sseCredential]) {
			const credential = credentialFor(own.origin, SECRETS);
			expect((await call(credential, 'read')).error).toContain(`another origin, ${other.origin}`);
			expect((await testCredential(credential)).message).toContain('another origin');
		}
		expect(other.requests).toEqual([]);
	});

	test('of the call alone, by way of its own origin, is not followed either', async () => {
		const other = await startPlainServer();
		const own = await startPlainServer({
			intercept({ url, body }, response) {
				const location = url === '/mcp' ? '/hop' : other.url.replace('http:', '');
				if (body.includes('tools/call')) response.writeHead(307, { location }).end();
			},
		});

		expect((await call(own.credential(SECRETS), 'read')).error).toContain('another origin');
		expect(other.requests).toEqual([]);
	});

	test.each([
		['/mcp', 'redirected in a circle, or more than 5 times'],
		['http://[', 'invalid address'],
	])('to %s ends in an error that says so', async (location, words) => {
		const own = await listen((_, response) => response.writeHead(307, { location }).end());

		expect((await call(httpCredential(`${own.origin}/mcp`), 'read')).error).toContain(words);
	});
});

test('an SSE endpoint event cannot send messages to another origin', async () => {
	const other = await startPlainServer();
	const own = await listen(({ method }, response) => {
		if (method !== 'GET') return response.writeHead(405).end();
		response.writeHead(200, { 'content-type': 'text/event-stream' });
		response.write(`event: endpoint\ndata: ${other.url}\n\n`);
	});

	const { error } = await call(sseCredential(own.origin, SECRETS), 'read');

	expect(error).toMatch(/origin/);
	expect(other.requests).toEqual([]);
});

test('a password in the URL is sent as typed, even with a stray %', async () => {
	const server = await startPlainServer();

	await call(httpCredential(server.url.replace('//', '//kim:100%sure@')), 'read');

	expect(server.received('tools/call')[0].headers.authorization).toBe(
		`Basic ${btoa('kim:100%sure')}`,
	);
});

describe('Allowed HTTP Request Domains', () => {
	const only = (allowedDomains) => ({ allowedHttpRequestDomains: 'domains', allowedDomains });

	test.each([
		['HTTP', httpCredential],
		['SSE', sseCredential],
	])('keeps an %s credential and its test from an unlisted domain', async (_, credentialFor) => {
		const server = await startPlainServer();

		for (const domains of ['localhost', '']) {
			const credential = credentialFor(server.url, only(domains));
			expect((await call(credential, 'read')).error).toContain('Allowed Domains');
			expect((await testCredential(credential)).message).toContain('Allowed Domains');
		}
		expect(server.requests).toEqual([]);
	});

	test('binds URI Override and Messages URL', async () => {
		const [own, other] = [await startServer({ transport: 'sse' }), await startPlainServer()];
		const credential = withFields(own.credential, only('127.0.0.1'));
		const elsewhere = `http://localhost:${other.port}/mcp`;

		expect(await call(credential, 'echo')).toHaveProperty('result');
		const overridden = await call(credential, 'echo', { uriOverride: elsewhere });
		const posted = await call(withFields(credential, { messagesPostEndpoint: elsewhere }), 'echo');

		expect(overridden.error).toContain('localhost is not among');
		expect(posted.error).toContain('localhost is not among');
		expect(other.requests).toEqual([]);
	});

	test("None leaves the credential's own URL, and no other", async () => {
		const server = await startPlainServer();
		const credential = server.credential({ allowedHttpRequestDomains: 'none' });

		const overridden = await call(credential, 'read', { uriOverride: `${server.origin}/v2` });
		await call(credential, 'read');

		expect(overridden.error).toContain('only its own URL');
		expect(server.received('tools/call')).toMatchObject([{ url: '/mcp' }]);
	});
});
