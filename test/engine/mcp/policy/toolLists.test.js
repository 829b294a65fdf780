const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { configCredential, withFields } = require('../../../support/credentials');
const { run, testCredential } = require('../../../support/engine');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { packageCredential, startServer } = require('../../../support/servers');
const { chain, executeTool, mcpClient } = require('../../../support/workflows');

const tools = ['read_file', 'write_file', 'edit_file', 'delete_file'].map((name) => tool(name));
const call = (credential, name) => run(chain(executeTool('Call', credential, name)));

let server;
beforeEach(async () => {
	server = await startPlainServer({ tools });
});

test.each([
	['read_file, never delete_file', '"never delete_file" in line 1'],
	['read_* without delete_file', 'as in: read_file, list_*'],
	['read only', "is not a tool's name"],
	['read_file\ndelete_file: no', '"delete_file: no" in line 2'],
	[',', 'names no tool'],
	['raed_file', "allows none of the server's tools"],
])('Allowed Tools %j runs nothing, and says why', async (allowedTools, reason) => {
	const credential = server.credential({ allowedTools });

	await call(credential, 'delete_file');
	const { error } = await run(chain(mcpClient('List', credential, { operation: 'listTools' })));

	expect(server.calls()).toEqual([]);
	expect(error.message).toContain(reason);
	expect(await testCredential(credential)).toEqual({
		status: 'Error',
		message: expect.stringContaining(reason),
	});
});

test('a sentence allows nothing among several servers either', async () => {
	const mcpServers = { a: { url: server.url }, b: { url: server.url } };

	await call(
		configCredential({ mcpServers }, { allowedTools: 'sauf\ndelete_file' }),
		'a__delete_file',
	);

	expect(server.calls()).toEqual([]);
});

test('a pattern in Blocked Tools that looks like a slip is named in the test and beside the output', async () => {
	const credential = server.credential({ blockedTools: 'write-*, edit-*' });
	const warning = expect.stringMatching(
		/match no tool: write-\*, edit-\*\..*write_file.*edit_file/,
	);

	const { runData } = await call(credential, 'read_file');

	expect(runData.Call[0].hints).toMatchObject([{ message: warning }]);
	expect(await testCredential(credential)).toEqual({ status: 'Error', message: warning });
});

test.each([
	{ disabledTools: ['write_file'] },
	{ excludeTools: ['write_file'] },
	{ includeTools: ['read_file'] },
	{ enabled_tools: ['read_file'] },
])('a pasted %j is obeyed, for its own server', async (keys) => {
	const mcpServers = { a: { url: server.url, ...keys }, b: { url: server.url } };
	const credential = configCredential({ mcpServers });

	const { error } = await call(credential, 'a__write_file');
	await call(credential, 'a__read_file');
	await call(credential, 'b__write_file');

	expect(error.message).toContain(`ruled out by "${Object.keys(keys)}"`);
	expect(server.calls()).toEqual(['read_file', 'write_file']);
});

test.each([
	['disabledTools', ['read_file']],
	['tools', ['write_file', 'read_file']],
])('a pasted "%s": ["*"] stands for all tools of its server', async (key, ran) => {
	const mcpServers = { a: { url: server.url, [key]: ['*'] }, b: { url: server.url } };
	const credential = configCredential({ mcpServers });

	await call(credential, 'a__write_file');
	await call(credential, 'b__read_file');

	expect(server.calls()).toEqual(ran);
});

test('a pasted key that promises safety in vain is named in the test and beside the output', async () => {
	const mcpServers = { a: { url: server.url, sandboxEnabled: true } };
	const credential = configCredential({ mcpServers });
	const warning = expect.stringMatching(/sandboxEnabled.*protects nothing/);

	const { runData } = await call(credential, 'read_file');

	expect(runData.Call[0].hints).toMatchObject([{ message: warning }]);
	expect(await testCredential(credential)).toEqual({ status: 'Error', message: warning });
});

test("the credential's own example lets the filesystem server read, and not write", async () => {
	const { policyFields } = require('../../../../credentials/fields');
	const [, allowedTools] = /For example, (.*) in Allowed Tools/.exec(policyFields[0].displayName);
	const folder = fs.realpathSync(tempFolder());
	const file = path.join(folder, 'note.txt');
	fs.writeFileSync(file, 'first');
	const credential = packageCredential('@modelcontextprotocol/server-filesystem', [folder], {
		allowedTools,
	});

	const execution = await run(
		chain(
			executeTool('Read', credential, 'read_text_file', { path: file }),
			executeTool('Write', credential, 'write_file', { path: file, content: 'second' }),
		),
	);

	expect(execution.json('Read')[0].result.content[0].text).toBe('first');
	expect(execution.error.message).toContain('Allowed Tools');
	expect((await testCredential(credential)).status).toBe('OK');
});

describe("an item's value adds no entry", () => {
	test('to the variables of a program', async () => {
		const { credential } = await startServer();
		const user = 'bob NODE_OPTIONS=--no-warnings';
		const byItem = withFields(credential, { environments: '=USER_ID={{ $json.user }}' });

		const execution = await run(chain(executeTool('Who', byItem, 'whoami')), { items: [{ user }] });

		const { env } = JSON.parse(execution.json('Who')[0].result.content[0].text);
		expect([env.USER_ID, env.NODE_OPTIONS]).toEqual([user, undefined]);
	});

	test('to Headers Override', async () => {
		const parameters = {
			operation: 'executeTool',
			toolName: 'read_file',
			headersOverride: '=X-User: {{ $json.u }}',
		};
		const step = mcpClient('Call', server.credential({ bearerToken: 'own' }), parameters, {
			onError: 'continueRegularOutput',
		});
		const values = ['bob\nAuthorization: Bearer other', 'bob Authorization: Bearer other'];

		await run(chain(step), { items: values.map((u) => ({ u })) });

		expect(server.received('tools/call').map(({ headers }) => headers)).toMatchObject([
			{ authorization: 'Bearer own', 'x-user': values[1] },
		]);
	});
});
