const { commandCredential, configCredential, withFields } = require('../../../support/credentials');
const { sharedN8n } = require('../../../support/n8n');
const { startOddServer } = require('../../../support/oddServers');
const { chain, executeTool } = require('../../../support/workflows');

const n8n = sharedN8n();

async function echo(credential, name = 'echo', parameters = {}) {
	const execution = await n8n.run(chain(executeTool('MCP', credential, name, parameters)));
	return execution.json('MCP')[0].result.content[0].text;
}

describe('as typed', () => {
	test('variables, a command line and arguments reach the program', async () => {
		const server = await startOddServer();
		const credential = withFields(commandCredential(`node "${server.entry.args.join('" "')}"`), {
			args: '-y  pkg --root "/Team Docs" D:\\data\\in a|b $USER',
			environments: "# staging\r\nexport CITY='São Paulo'\r\n\r\nDSN=postgres://h/db?ssl=true",
		});

		await echo(credential);

		expect(server.events('start')).toMatchObject([
			{
				args: ['-y', 'pkg', '--root', '/Team Docs', 'D:\\data\\in', 'a|b', '$USER'],
				env: { CITY: 'São Paulo', DSN: 'postgres://h/db?ssl=true' },
			},
		]);
	});

	test('headers that a masked field put on one line reach a server that redirects', async () => {
		const headers = 'Authorization: Basic a2ltOnB3MQ== X-Org: 7';
		const server = await startOddServer(
			{ transport: 'http', redirect: 307, discover: 500, get: 404 },
			{ headers },
		);

		await echo(withFields(server.credential, { httpStreamUrl: ` ${server.url} ` }));

		expect(server.events('request').at(-1).headers).toMatchObject({
			authorization: 'Basic a2ltOnB3MQ==',
			'x-org': '7',
		});
	});

	test("a README's block reaches a noisy server, and a model's parameters are repaired", async () => {
		const server = await startOddServer({ banner: 'Odd Server 1.0\n', discover: 'exit' });
		const config = `\`\`\`json
			{ "mcp": { "servers": {
				// Ours
				"odd": { "command": "node", "args": ${JSON.stringify(server.entry.args)}, "env": { "KEY": "\${input:api-key}", }, },
				"dead": { "command": "not-installed" },
			} } }
			\`\`\``;
		const credential = configCredential(config, { variables: 'API_KEY=p#ss$word' });
		const parameters = '```json\n{"count": "5", "code": "007", "flag": null}\n```';

		expect(await echo(credential, 'odd__echo', parameters)).toBe('{"count":5,"code":"007"}');
		expect(server.events('start').at(-1).env.KEY).toBe('p#ss$word');
	});

	test('a script may give the number of variables as a number', async () => {
		const fields = { environmentCount: 1, environmentName1: 'KEY', environmentValue1: 'k1' };
		const server = await startOddServer({}, fields);

		await echo(server.credential);

		expect(server.events('start')[0].env.KEY).toBe('k1');
	});

	test('a value that cannot be read is named by its line, and not shown', async () => {
		const { status, message } = await n8n.testCredential(
			commandCredential('node', [], { environments: 'A=1\nabc123' }),
		);

		expect(status).toBe('Error');
		expect(message).toMatch(/Environment Variables, line 2/);
		expect(message).not.toContain('abc123');
	});
});

describe('editing a saved credential', () => {
	/** What the editor does: it reads the redacted data, changes some of it and sends all of it back. */
	async function edit(credential, change) {
		const { id, name } = await n8n.createCredential(credential);
		const { data } = await n8n.rest('GET', `credentials/${id}?includeData=true`);
		expect(JSON.stringify(data)).not.toContain('secret-');
		await n8n.rest('PATCH', `credentials/${id}`, {
			name,
			type: credential.type,
			data: { ...data, ...change(data) },
		});
	}

	test('keeps each value of a configuration when an argument goes and a server is renamed', async () => {
		const server = await startOddServer();
		const entry = {
			command: 'node',
			args: [...server.entry.args, '--old', '${A}', '${B}'],
			env: { C: '${C}', D: '${D}' },
		};
		const credential = configCredential(
			{ mcpServers: { before: entry } },
			{
				variables: 'A=secret-a B=secret-b C=secret-c',
				variableChanges: '{"B": "secret-b2", "C": "secret-c2"}',
			},
		);

		await edit(credential, ({ config }) => ({
			config: config.replace('"--old",', '').replace('before', 'after'),
			variableName1: 'D',
			variableValue1: 'secret-d',
		}));
		await edit(credential, () => ({ timeout: 50_000 }));
		await echo(credential);

		expect(server.events('start')).toMatchObject([
			{ args: ['secret-a', 'secret-b2'], env: { C: 'secret-c2', D: 'secret-d' } },
		]);
	});

	test('keeps the other variables when one is removed and one renamed', async () => {
		const server = await startOddServer(
			{},
			{
				environments: 'A=secret-a\nGONE=secret-x',
				environmentChanges: '{"ID": "1234567890123456789", "N": 3}',
				environmentCount: '3',
				environmentName1: 'FIRST',
				environmentValue1: 'secret-1',
				environmentName2: 'OLD',
				environmentValue2: 'secret-2',
			},
		);

		await edit(server.credential, () => ({
			environmentName1: '',
			environmentName2: 'NEW',
			environmentName3: 'GONE',
		}));
		await echo(server.credential);

		const [{ env }] = server.events('start');
		expect(env).toMatchObject({
			A: 'secret-a',
			ID: '1234567890123456789',
			N: '3',
			NEW: 'secret-2',
		});
		for (const name of ['FIRST', 'OLD', 'GONE']) expect(env).not.toHaveProperty(name);
	});

	test('says what was lost by an edit in 0.1.0 that left a trailing comma', async () => {
		const credential = configCredential(
			{ command: 'node', env: { KEY: '${KEY}' } },
			{ variableChanges: '{"KEY": "***",}' },
		);

		expect((await n8n.run(chain(executeTool('MCP', credential, 'echo')))).error.message).toMatch(
			/Type the value again.*empty .*"Variables as Text"/,
		);
	});
});
