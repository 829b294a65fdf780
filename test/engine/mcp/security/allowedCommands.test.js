const { tempFolder } = require('../../../support/cleanup');
const {
	commandCredential,
	configCredential,
	environmentRows,
} = require('../../../support/credentials');
const { testCredential } = require('../../../support/engine');
const { startServer } = require('../../../support/servers');
const { call, hostVariables } = require('./steps');

const setHostVariables = hostVariables();

async function listedServer() {
	const server = await startServer();
	const line = [server.command, ...server.args].map((word) => `"${word}"`).join(' ');
	setHostVariables({
		N8N_NODES_MCP_ALLOWED_COMMANDS: line,
		N8N_NODES_MCP_ALLOWED_VARIABLES: 'API_KEY',
	});
	return server;
}

describe.each([
	[
		'a Command Line credential',
		({ command, args, env = {}, cwd = '' }) =>
			commandCredential(command, args, { ...environmentRows(env ?? {}), cwd }),
	],
	[
		'a pasted configuration',
		({ command, args, env, cwd }) =>
			configCredential({ mcpServers: { one: { command, args, env, cwd } } }),
	],
])("under the admin's switch, %s", (_, credentialFor) => {
	async function expectRefusal(server, changes, words) {
		const credential = credentialFor({ ...server, ...changes });

		expect((await call(credential, 'echo')).error).toContain(words);
		expect(await testCredential(credential)).toEqual({
			status: 'Error',
			message: expect.stringContaining(words),
		});
		expect(server.pids()).toEqual([]);
	}

	test('starts a listed line, with the variables that the admin has named', async () => {
		const credential = credentialFor({ ...(await listedServer()), env: { API_KEY: 'key-1' } });

		expect(await call(credential, 'echo')).toHaveProperty('result');
		expect((await testCredential(credential)).status).toBe('OK');
	});

	test('takes a line behind cmd /c as that line, and no other', async () => {
		const server = await listedServer();
		const wrapped = (...more) => ({
			command: 'cmd',
			args: ['/c', server.command, ...server.args, ...more],
		});

		await expectRefusal(server, wrapped('&&', 'other'), 'does not allow');
		expect(await call(credentialFor(wrapped()), 'echo')).toHaveProperty('result');
	});

	test('does not start a longer line', async () => {
		const server = await listedServer();
		await expectRefusal(server, { args: [...server.args, '--name=x'] }, 'does not allow');
	});

	test('starts nothing when the switch says none', async () => {
		const server = await listedServer();
		setHostVariables({ N8N_NODES_MCP_ALLOWED_COMMANDS: 'none' });
		await expectRefusal(server, {}, 'does not allow');
	});

	test('cannot choose the working folder', async () => {
		await expectRefusal(await listedServer(), { cwd: tempFolder() }, 'working folder');
	});

	test('cannot set another variable', async () => {
		const env = { NODE_OPTIONS: '--no-warnings' };
		await expectRefusal(await listedServer(), { env }, 'sets NODE_OPTIONS');
	});
});

test('remote servers are not affected', async () => {
	const { credential } = await startServer({ transport: 'http' });
	setHostVariables({ N8N_NODES_MCP_ALLOWED_COMMANDS: 'none' });

	expect(await call(credential, 'echo')).toHaveProperty('result');
});
