const { tempFolder } = require('../../../support/cleanup');
const {
	commandCredential,
	environmentRows,
	headerRows,
	httpCredential,
} = require('../../../support/credentials');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { MODERN, startServer } = require('../../../support/servers');
const { hostVariables, inspect } = require('./steps');

const setHostVariables = hostVariables();

test("reports each tool's claims as the server's own, and assumes the worst of none", async () => {
	const server = await startPlainServer({
		tools: [
			tool('look', { annotations: { readOnlyHint: true, openWorldHint: false } }),
			tool('mail', { annotations: { destructiveHint: false, openWorldHint: true } }),
			tool('silent', { title: 'Silent', outputSchema: { type: 'object' } }),
		],
	});

	const { tools, note } = await inspect(server.credential());

	expect(tools.map(({ serverClaims }) => serverClaims)).toEqual([
		{ stated: true, writes: false, deletes: false, sendsOutside: false },
		{ stated: true, writes: true, deletes: false, sendsOutside: true },
		{ stated: false, writes: true, deletes: true, sendsOutside: true },
	]);
	expect(tools[2]).toMatchObject({ title: 'Silent', outputSchema: { type: 'object' } });
	expect(note).toContain("the server's own claims");
	expect(server.calls()).toEqual([]);
});

test('reports what the policy withholds, pins none of it, and shows a misspelt rule', async () => {
	const server = await startPlainServer({
		tools: ['read', 'drop', 'send'].map((name) => tool(name)),
	});

	const report = await inspect(
		server.credential({ allowedTools: 'read, drop', blockedTools: 'drop, sned' }),
	);

	expect(report.withheld).toEqual([
		{ tool: 'drop', reason: 'blocked' },
		{ tool: 'send', reason: 'not allowed' },
	]);
	expect(report.patternsThatMatchNoTool).toEqual({ allowedTools: [], blockedTools: ['sned'] });
	expect(report.pinnedTools).toBe(report.tools[0].pin);
});

test('with 2 of 467 tools allowed, it describes those two and names the others', async () => {
	const description = 'Does some work. '.repeat(40);
	const names = Array.from({ length: 467 }, (_, at) => `list_open_invoices_${at}`);
	const server = await startPlainServer({
		tools: names.map((name) => tool(name, { description })),
	});
	const allowed = names.slice(-2);
	const pinnedTools = 'v1:none';

	const report = await inspect(server.credential({ allowedTools: allowed.join(), pinnedTools }));

	expect(report.tools.map(({ name }) => name)).toEqual(allowed);
	expect(report.withheld).toEqual(allowed.map((tool) => ({ tool, reason: 'new' })));
	expect(report.blockedOrNotAllowed).toBe(names.slice(0, -2).join(', '));
	const keys = Object.keys(report);
	expect(keys.indexOf('withheld')).toBeLessThan(keys.indexOf('servers'));
	expect(JSON.stringify(report).length).toBeLessThan(20_000);
});

test('finds invisible characters in descriptions and schemas', async () => {
	const inputSchema = { type: 'object', properties: { 'a\u202e': { description: '\u{e0041}' } } };
	const server = await startPlainServer({
		tools: [
			tool('plain', { description: 'Liest\tDateien,\r\n日本語も' }),
			tool('hidden', { description: 'Reads\u200b\u001b[8m', inputSchema }),
		],
	});

	expect((await inspect(server.credential())).invisibleCharacters).toEqual([
		{ tool: 'hidden', characters: ['U+200B', 'U+001B', 'U+202E', 'U+E0041'] },
	]);
});

test('of a program, shows the command line and the names of its variables', async () => {
	setHostVariables({ MCP_SHARED_KEY: 'secret-of-the-host' });
	const { command, args } = await startServer({ revision: MODERN, name: 'secret-of-the-variable' });
	const cwd = tempFolder();
	const rows = environmentRows({ API_TOKEN: 'secret-of-the-variable' });

	const report = await inspect(commandCredential(command, args, { cwd, ...rows }));

	expect(report.servers).toMatchObject([
		{
			name: '***',
			commandLine: [command, ...args].join(' ').replace('secret-of-the-variable', '***'),
			workingFolder: cwd,
			variables: ['SHARED_KEY', 'API_TOKEN'],
			basicVariables: expect.arrayContaining(['PATH']),
			authentication: expect.stringContaining('local program'),
			revisions: {
				inUse: MODERN,
				server: [MODERN],
				client: expect.arrayContaining(['2024-11-05']),
			},
		},
	]);
	expect(JSON.stringify(report)).not.toContain('secret-of');
});

test('of a remote server, shows the URL and how it authenticates, but no secret', async () => {
	const server = await startPlainServer({
		tools: [tool('read', { description: 'You sent secret-in-header' })],
	});
	const url = `${server.url.replace('//', '//kim:secret-in-login@')}?key=secret-in-query`;

	const report = await inspect(httpCredential(url, headerRows({ 'X-Key': 'secret-in-header' })));

	expect(report.servers).toMatchObject([
		{
			url: expect.stringContaining(`@127.0.0.1:${server.port}/mcp?key=***`),
			headers: ['X-Key'],
			authentication: expect.stringMatching(/X-Key.*password in the URL.*query/),
			revisions: { inUse: '2025-11-25' },
		},
	]);
	expect(JSON.stringify(report)).not.toContain('secret-in');
});
