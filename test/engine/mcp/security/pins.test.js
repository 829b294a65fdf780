const { testCredential } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { call, inspect, listed, runNode } = require('./steps');

const reviewed = tool('read', { annotations: { readOnlyHint: true } });
const reannotated = tool('read', { annotations: { readOnlyHint: false } });
const CHANGED = /"read" has changed .* Inspect Server/;

async function pinnedServer(options, fields) {
	const server = await startPlainServer({ tools: [reviewed, tool('other')], ...options });
	const { pinnedTools } = await inspect(server.credential());
	server.requests.length = 0;
	return { server, credential: server.credential({ pinnedTools, ...fields }) };
}

test('a tool that changes only its annotation is withheld on a fresh connection', async () => {
	const { server, credential } = await pinnedServer();
	expect(await call(credential, 'read')).toHaveProperty('result');

	server.tools = [reannotated, tool('other')];

	expect((await call(credential, 'read')).error).toMatch(CHANGED);
	expect(await listed(credential)).toEqual(['other']);
	expect(server.calls()).toEqual(['read']);
});

test('and between two items on one connection, though the server says its list keeps', async () => {
	const { server, credential } = await pinnedServer({
		onCall: () => (server.tools = [reannotated]),
	});

	const items = await runNode(credential, { operation: 'executeTool', toolName: 'read' }, [{}, {}]);

	expect(items).toEqual([{ result: expect.anything() }, { error: expect.stringMatching(CHANGED) }]);
	expect(server.received('initialize')).toHaveLength(1);
	expect(server.calls()).toEqual(['read']);
});

test('and on a connection that executions share', async () => {
	const { server, credential } = await pinnedServer({}, { reuse: 'shared', idleTimeout: 30_000 });
	await call(credential, 'read');

	server.tools = [reannotated];

	expect((await call(credential, 'read')).error).toMatch(CHANGED);
	expect(server.received('initialize')).toHaveLength(1);
	expect(server.calls()).toEqual(['read']);
	await drainPools();
});

test('a new tool is withheld, and the others still run', async () => {
	const { server, credential } = await pinnedServer();

	server.tools = [reviewed, tool('send')];

	expect((await call(credential, 'send')).error).toMatch(/"send" is new .* Inspect Server/);
	expect((await call(credential, 'sent')).error).not.toContain('send');
	await call(credential, 'read');
	expect(server.calls()).toEqual(['read']);
});

test('a second tool under a pinned name withholds both', async () => {
	const { server, credential } = await pinnedServer();

	server.tools = [reviewed, reannotated];

	expect((await call(credential, 'read')).error).toMatch(CHANGED);
	expect(server.calls()).toEqual([]);
});

test('pinning a server without tools withholds those that come later', async () => {
	const { server, credential } = await pinnedServer({ tools: [] });

	server.tools = [reviewed];

	expect((await call(credential, 'read')).error).toContain('is new');
});

test('a reviewer sees what changed, and can accept one tool alone', async () => {
	const { server, credential } = await pinnedServer();
	server.tools = [reannotated, tool('send')];

	const { withheld, tools } = await inspect(credential);

	expect(withheld).toEqual([
		{ tool: 'read', reason: 'changed', changed: ['annotations'] },
		{ tool: 'send', reason: 'new' },
	]);
	expect(tools[0].annotations).toEqual({ readOnlyHint: false });
	expect(await listed(server.credential({ pinnedTools: tools[0].pin }))).toEqual(['read']);
});

test('pins that cannot be read stop every tool, but not Inspect Server', async () => {
	const { server, credential: good } = await pinnedServer();
	const credential = server.credential({ pinnedTools: good.data.pinnedTools.slice(0, -5) });
	const problem = /Entry 2 .* Pinned Tools cannot be read/;

	expect(await listed(credential)).toMatch(problem);
	expect((await call(credential, 'read')).error).toMatch(problem);
	expect((await testCredential(credential)).message).toMatch(problem);
	expect(await inspect(credential)).toMatchObject({
		pinsProblem: expect.stringMatching(problem),
		pinnedTools: good.data.pinnedTools,
	});
	expect(server.calls()).toEqual([]);
});
