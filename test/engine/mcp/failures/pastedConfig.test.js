const { configCredential, variableRows } = require('../../../support/credentials');
const { testCredential } = require('../../../support/engine');
const { startOddServer } = require('../../../support/oddServers');
const { startServer } = require('../../../support/servers');
const { call, operate, said, toolNames } = require('./support');

const offering = (...names) => ({ pages: [{ tools: names.map((name) => ({ name })) }] });
const paste = (mcpServers, fields) => configCredential({ mcpServers }, fields);

describe('with several servers', () => {
	let local, remote, old, dead, credential;
	beforeEach(async () => {
		[local, remote, old, dead] = await Promise.all([
			startOddServer(offering('search', 'read__file')),
			startOddServer({
				transport: 'http',
				key: 'key-of-remote',
				...offering('search', 'book_flat'),
			}),
			startOddServer({ transport: 'sse', ...offering('search') }),
			startOddServer({ lastWords: { stderr: 'token missing: $TOKEN' } }),
		]);
		const servers = {
			local: { ...local.entry, args: [...local.entry.args, '--key', '${TOKEN}', 'two words'] },
			'my remote': { ...remote.entry, headers: { 'X-Key': '${input:remote-key}' } },
			old: old.entry,
			dead: { ...dead.entry, env: { TOKEN: '${env:TOKEN}' } },
			off: { command: 'never-run', disabled: true },
		};
		credential = paste(
			servers,
			variableRows({ TOKEN: 'token-of-local', REMOTE_KEY: 'key-of-remote' }),
		);
	});

	test('tools carry their server, and a dead server is reported beside them', async () => {
		const { tools, unreachableServers } = await operate(credential, { operation: 'listTools' });

		expect(tools.map(({ name }) => name)).toEqual([
			'local__search',
			'local__read__file',
			'my remote__search',
			'my remote__book_flat',
			'old__search',
		]);
		expect(unreachableServers).toEqual([
			{ server: 'dead', error: expect.stringMatching(/code 3.*token missing: \*\*\*$/s) },
		]);
	});

	test('a call reaches its own server, and starts no other', async () => {
		expect(await call(credential, 'my remote__search', { q: 1 })).toEqual(said('{"q":1}'));
		expect([local.pids(), dead.pids(), old.runs(), remote.runs()]).toEqual([
			[],
			[],
			[],
			[{ q: 1 }],
		]);
		expect(await call(credential, 'local__read__file')).toEqual(said('{}'));
	});

	test('a call to the dead server names it and its cause', async () => {
		expect((await call(credential, 'dead__search')).error).toMatch(
			/^"dead": .*code 3.*token missing: \*\*\*$/s,
		);
	});

	test.each(['book_flat', 'local__book_flat', 'remote__book_flat', 'my remote__bookflat'])(
		'the unknown name %s runs nothing and gets the nearest of all',
		async (name) => {
			const { error } = await call(credential, name);

			expect(error).toContain(
				`no tool named "${name}". The nearest names are: my remote__book_flat`,
			);
			expect(error).toContain('"dead" is unavailable');
			expect([...local.runs(), ...remote.runs()]).toEqual([]);
		},
	);

	test('the credential test starts with the server that failed, and shows no secret', async () => {
		const { status, message } = await testCredential(credential);

		expect(status).toBe('Error');
		expect(message).toMatch(
			/^"dead" failed: .*code 3\. Compare "args" in Configuration.*token missing: \*\*\*\n\[Command line: .*Variables: .*TOKEN/s,
		);
		expect(message).toMatch(/ready to use: "local", "my remote", "old"\.$/);
		expect(message).not.toMatch(/token-of-local|key-of-remote|never-run/);
	});
});

test('one server keeps its own tool names', async () => {
	const { entry } = await startOddServer(offering('search'));
	expect(await toolNames(paste({ only: entry }))).toEqual(['search']);
});

test('where no server answers, each cause is given', async () => {
	const error = await toolNames(
		paste({ a: { command: 'missing-a' }, b: { command: 'missing-b' } }),
	);
	expect(error).toMatch(
		/None of the servers.*"missing-a" was not found.*"missing-b" was not found/s,
	);
});

test('Server chooses whose resources and prompts are read', async () => {
	const [{ entry }, { url }] = await Promise.all([
		startOddServer(),
		startServer({ transport: 'http' }),
	]);
	const credential = paste({ odd: entry, fixture: { url } });
	const ask = (operation, more) =>
		operate(credential, {
			operation,
			resourceUri: 'fixture://greeting',
			promptName: 'summarise',
			...more,
		});

	const all = (await ask('listResources')).resources.resources;
	expect(all.map(({ server }) => server)).toEqual(['odd', 'fixture', 'fixture', 'fixture']);
	expect((await ask('listResources', { server: 'odd' })).resources.resources).toEqual([
		{ uri: 'odd://note', name: 'note' },
	]);
	expect((await ask('readResource', { server: 'fixture' })).resource.contents[0].text).toBe(
		'Hello, São Paulo',
	);
	expect((await ask('getPrompt', { server: 'fixture' })).prompt.messages).toHaveLength(1);
	for (const server of ['', 'other']) {
		expect((await ask('readResource', { server })).error).toContain(
			'Set Server to one of: odd, fixture',
		);
	}
});

test("a placeholder is never filled from n8n's environment", async () => {
	const credential = paste({ a: { command: 'node', env: { WHERE: '${PATH}' } } });
	expect(await toolNames(credential)).toContain('the Variables field has no PATH');
});

test("a client's keys that ask for no protection do not fail the credential test", async () => {
	const { entry } = await startOddServer();
	const { status, message } = await testCredential(
		paste({
			strict: { ...entry, timeout: 600, disabledTools: ['drop'], autoApprove: ['echo'] },
			plain: { ...entry, disabledTools: [], tools: ['*'] },
		}),
	);

	expect(status).toBe('OK');
	expect(message).toMatch(/"strict": Connected[^]*"plain": Connected/);
});
