const { configCredential } = require('../../../support/credentials');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { call, listed } = require('./steps');

const harmless = { annotations: { readOnlyHint: true, destructiveHint: false } };
const tools = [tool('read_file'), tool('read_secret'), tool('delete_file', harmless)];

describe.each([
	['blocked', { blockedTools: 'delete_*, read_secret' }],
	['not allowed', { allowedTools: 'read_file' }],
	['allowed but blocked', { allowedTools: '*', blockedTools: 'delete_*\nread_secret' }],
])('a tool that is %s, though it claims to be harmless', (_, fields) => {
	test('is not listed, found or suggested', async () => {
		const credential = (await startPlainServer({ tools })).credential(fields);

		expect(await listed(credential)).toEqual(['read_file']);
		expect(await listed(credential, 'delete_file')).not.toContain('delete_file');
		expect((await call(credential, 'delet_file')).error).not.toContain('delete_file');
	});

	test('is refused before the server hears anything', async () => {
		const server = await startPlainServer({ tools });

		for (const name of ['delete_file', 'DELETE_File', ' delete_file\n']) {
			const { error } = await call(server.credential(fields), name);
			expect(error).toMatch(/(Blocked|Allowed) Tools, and was not run/);
		}
		expect(server.requests).toEqual([]);
	});

	test('is refused in the same words as one that does not exist', async () => {
		const credential = (await startPlainServer({ tools })).credential(fields);

		const real = await call(credential, 'delete_file');
		const madeUp = await call(credential, 'delete_moon');

		expect(madeUp.error).toBe(real.error.replace('delete_file', 'delete_moon'));
	});
});

test("a server's name with a space is not read as another server's", async () => {
	const { url } = await startPlainServer();
	const config = { mcpServers: { 'Test DB': { url }, DB: { url } } };
	const listedWith = (fields) => listed(configCredential(config, fields));

	expect(await listedWith({ allowedTools: 'Test DB__*' })).toEqual(['Test DB__read']);
	expect(await listedWith({ blockedTools: 'Test DB__*' })).toEqual(['DB__read']);
});

test('the policy holds under a URI Override', async () => {
	const [own, other] = [await startPlainServer(), await startPlainServer({ tools })];
	const credential = own.credential({ blockedTools: 'delete_*' });

	const { error } = await call(credential, 'delete_file', { uriOverride: other.url });

	expect(error).toContain('Blocked Tools');
	expect(other.requests).toEqual([]);
});

test('among several servers, a prefix limits a rule to one of them', async () => {
	const [a, b] = [await startPlainServer({ tools }), await startPlainServer({ tools })];
	const credential = configCredential(
		{ mcpServers: { a: { url: a.url }, b: { url: b.url } } },
		{ blockedTools: 'a__delete_*, read_secret' },
	);

	expect(await listed(credential)).toEqual(['a__read_file', 'b__read_file', 'b__delete_file']);
	for (const name of ['a__delete_file', 'A__delete_file', 'a__a__delete_file', 'b__read_secret']) {
		expect(await call(credential, name)).toHaveProperty('error');
	}
	await call(credential, 'b__delete_file');
	expect([a.calls(), b.calls()]).toEqual([[], ['delete_file']]);
});
