const { setTimeout: sleep } = require('node:timers/promises');
const { call: modelCall, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { oauthCredential, pressConnect } = require('../../../support/oauthConnect');
const { startPlainServer } = require('../../../support/plainServer');
const { agent, chain, node, ...nodes } = require('../../../support/workflows');
const { CLIENT, startProtectedServer } = require('./protectedServer');

const n8n = sharedN8n();
const RAN = { result: { content: [{ type: 'text', text: expect.stringMatching(/^Ran /) }] } };
const BY_HAND = { useDynamicClientRegistration: false };

const step = (credential, toolName, more) =>
	nodes.mcpClient(
		'MCP',
		credential,
		{ operation: 'executeTool', toolName, output: 'result', ...more },
		{ onError: 'continueRegularOutput' },
	);
const call = async (...args) => (await n8n.run(chain(step(...args)))).json('MCP')[0];

async function connected({ fields = () => ({}), ...options } = {}) {
	const site = await startProtectedServer(options);
	const credential = oauthCredential(site.server.url, fields(site));
	const asked = Object.fromEntries((await pressConnect(n8n, credential)).searchParams);
	return { site, credential, asked };
}

/** Opens the credential, changes fields and saves it. */
async function edit(credential, changes) {
	const { id } = await n8n.createCredential(credential);
	const { name, type, data } = await n8n.rest('GET', `credentials/${id}?includeData=true`);
	await n8n.rest('PATCH', `credentials/${id}`, { name, type, data: { ...data, ...changes } });
}

describe('connecting', () => {
	test('needs only the URL, and works with the "none" that the editor then saves', async () => {
		const fields = () => ({ allowedHttpRequestDomains: 'none' });
		const { site, credential, asked } = await connected({ fields });

		expect(asked).toMatchObject({
			client_id: 'registered',
			code_challenge_method: 'S256',
			resource: site.server.url,
			scope: 'read write',
		});
		expect(await call(credential, 'read')).toEqual(RAN);
	});

	test('takes a client ID by hand, with PKCE and only the scope that was typed', async () => {
		const fields = ({ authority }) => ({
			...BY_HAND,
			...CLIENT,
			...authority.endpoints,
			scope: 'read',
		});
		const { site, credential, asked } = await connected({ fields });

		expect(asked).toMatchObject({ client_id: 'by-hand', scope: 'read', resource: site.server.url });
		expect(site.authority.registrations()).toBe(0);
		expect(await call(credential, 'read')).toEqual(RAN);
	});

	test.each(['', 'read'])('asks for the typed scope %j where none is announced', async (scope) => {
		const { asked } = await connected({ announced: [], fields: () => ({ scope }) });

		expect(asked.scope ?? '').toBe(scope);
	});

	test('is not needed with the Client Credentials grant', async () => {
		const { server, authority } = await startProtectedServer();
		const grant = { grantType: 'clientCredentials', scope: 'read', resourceUrl: server.url };
		const fields = { ...BY_HAND, ...CLIENT, ...authority.endpoints, ...grant };

		expect(await call(oauthCredential(server.url, fields), 'read')).toEqual(RAN);
	});

	test('is asked for where it has not been done', async () => {
		const { server } = await startProtectedServer();

		expect((await call(oauthCredential(server.url), 'read')).error).toContain('press Connect');
		expect(server.requests).toEqual([]);
	});
});

test('scopes can be narrowed after registering, and a missing one added as the error says', async () => {
	const { site, credential } = await connected();
	await edit(credential, { ...BY_HAND, scope: 'read' });
	expect((await pressConnect(n8n, credential)).searchParams.get('scope')).toBe('read');

	const { error } = await call(credential, 'write');

	expect(error).toMatch(/the scope "write".*Register Automatically off.*Scope/);
	expect(error).not.toContain('access-');
	await edit(credential, { scope: 'read write' });
	await pressConnect(n8n, credential);
	expect(await call(credential, 'write')).toEqual(RAN);
	expect([site.authority.registrations(), site.authority.refreshes()]).toEqual([1, 0]);
});

describe('an expired token', () => {
	test.each(['execution', 'shared'])(
		'is refreshed once for five executions of four calls each (reuse: %s)',
		async (reuse) => {
			const { site, credential } = await connected({
				fields: () => ({ reuse, idleTimeout: 5000 }),
			});
			const workflow = await n8n.activate(
				chain(step(credential, 'read', { options: { concurrency: 4 } })),
			);
			const items = [{ n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }];
			await workflow.run(items);
			const notices = [];

			for (const refreshes of [1, 2]) {
				site.expire();
				const executions = await Promise.all([1, 2, 3, 4, 5].map(() => workflow.run(items)));

				const answered = executions.flatMap((one) => one.json('MCP'));
				expect(answered).toMatchObject(Array(20).fill(RAN));
				expect(site.authority.refreshes()).toBe(refreshes);
				notices.push(...answered.flatMap(({ serverRestarted }) => serverRestarted ?? []));
			}
			expect(notices.some((text) => text.includes('token was renewed'))).toBe(reuse === 'shared');
		},
	);

	test("is refreshed where another execution's new token has expired too", async () => {
		const { site, credential } = await connected({ lifetime: undefined });
		site.onWait = async () => {
			site.expire();
			await call(credential, 'read');
			site.expire();
		};
		const items = [{ tool: 'wait' }, { tool: 'read' }];

		const execution = await n8n.run(chain(step(credential, '={{ $json.tool }}')), { items });

		expect(execution.json('MCP')).toEqual([RAN, RAN]);
		expect(site.authority.refreshes()).toBe(2);
	});

	test('is not sent where its time is known to be over', async () => {
		const { site, credential } = await connected({ lifetime: 1 });
		const [old] = site.scopesByToken.keys();
		site.lifetime = 3600;
		await sleep(1100);

		expect(await call(credential, 'read')).toEqual(RAN);
		expect(site.authority.refreshes()).toBe(1);
		expect(JSON.stringify(site.server.requests)).not.toContain(old);
	});

	test('is refreshed in mid-run under both agent nodes, and the session stays', async () => {
		const { site, credential } = await connected();
		const afterExpiry = (turn) => () => (site.expire(), turn);
		const model = await startModel([
			afterExpiry(modelCall('Kit_read')),
			afterExpiry(modelCall('Execute', { tool_name: 'read' })),
		]);
		const tools = [
			nodes.mcpToolkit('Kit', credential, {}),
			nodes.mcpClientTool('Execute', credential, { operation: 'executeTool' }),
		];

		await n8n.run(chain(agent('Agent', { model, tools })));

		expect(model.results()).toEqual(Array(2).fill(expect.stringContaining('Ran read')));
		expect(site.authority.refreshes()).toBe(2);
		expect(site.server.received('initialize')).toHaveLength(1);
	});

	test('that cannot be refreshed names the button to press, and shows no token', async () => {
		const { site, credential } = await connected();
		site.expire();
		site.authority.revoke();

		const { error } = await call(credential, 'read');

		expect(error).toMatch(/could not be refreshed.*press Switch account/);
		expect(error + n8n.log()).not.toMatch(/(access|refresh)-[\da-f]{8}/);
		expect(site.authority.refreshes()).toBe(1);
	});
});

describe('the token stays with its server', () => {
	test('under a URI Override', async () => {
		const { credential } = await connected();
		const other = await startPlainServer();

		expect(await call(credential, 'read', { uriOverride: other.url })).toEqual(RAN);
		expect(JSON.stringify(other.requests)).not.toContain('authorization');
	});

	test('when Server URL is changed without connecting again', async () => {
		const { credential } = await connected();
		const other = await startPlainServer();

		await edit(credential, { serverUrl: other.url });

		expect((await call(credential, 'read')).error).toContain(`was not sent to ${other.origin}`);
		expect(other.requests).toEqual([]);
	});

	test("when a server announces another's resource, unless the user vouches for it", async () => {
		const site = await startProtectedServer();
		site.resource = (await startPlainServer()).url;
		const credential = oauthCredential(site.server.url);
		await pressConnect(n8n, credential);

		expect((await call(credential, 'read')).error).toContain(`token is for ${site.resource}`);
		expect(JSON.stringify(site.server.requests)).not.toContain('access-');
		await edit(credential, { resourceUrl: site.resource });
		expect(await call(credential, 'read')).toEqual(RAN);
	});

	test('when the credential is connected to another one in mid-run', async () => {
		const { site, credential } = await connected();
		const next = await startProtectedServer();
		site.onWait = async () => {
			await edit(credential, { serverUrl: next.server.url });
			await pressConnect(n8n, credential);
			site.expire();
		};
		const items = [{ tool: 'wait' }, { tool: 'read' }, { tool: 'read' }];

		const execution = await n8n.run(chain(step(credential, '={{ $json.tool }}')), { items });

		expect(execution.json('MCP')[1].error).toContain('Server URL was changed');
		const [token] = next.scopesByToken.keys();
		expect(JSON.stringify(site.server.requests)).not.toContain(token);
	});

	test('and an HTTP Request node cannot use it to get past the policy', async () => {
		const { site, credential } = await connected({ fields: () => ({ blockedTools: 'write' }) });
		const parameters = {
			method: 'POST',
			url: site.server.url,
			authentication: 'predefinedCredentialType',
			nodeCredentialType: credential.type,
		};
		const settings = { typeVersion: 4.2, credentials: { [credential.type]: credential } };

		const outcome = await n8n
			.run(chain(node('HTTP', 'n8n-nodes-base.httpRequest', parameters, settings)))
			.then(
				({ error }) => error,
				(error) => error,
			);

		expect(outcome.message).toContain('restricted to');
		expect(site.server.requests.filter(({ method }) => method === 'POST')).toEqual([]);
	});
});
