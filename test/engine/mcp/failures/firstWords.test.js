// What a new user gets wrong in a credential. The first line must hold the failure and the field.
const {
	commandCredential,
	configCredential,
	httpCredential,
} = require('../../../support/credentials');
const engine = require('../../../support/engine');
const { startOddServer, startWebServer } = require('../../../support/oddServers');
const { chain, executeTool } = require('../../../support/workflows');

const pasted = (entry) => configCredential({ mcpServers: { notes: entry } });
const row = (key, name, value) => ({
	[`${key}Count`]: '1',
	[`${key}Name1`]: name,
	[`${key}Value1`]: value,
});

let url;
beforeAll(async () => {
	url = await startWebServer((_request, response) => response.writeHead(401).end('no'));
});

test.each([
	['a mistyped command', () => commandCredential('npz', ['pkg']), /"npz" was not.*of Command/],
	[
		'a mistyped pasted command',
		() => pasted({ command: 'npz' }),
		/spelling of "command" in Configuration/,
	],
	[
		'a package as Command',
		() => commandCredential('@acme/notes'),
		/change Command to npx, and start Arguments with: -y @acme\/notes/,
	],
	['a script as Command', () => commandCredential('notes.py'), /change Command to node or python3/],
	['node alone', () => commandCredential('node'), /which server to run. Fill in Arguments/],
	['npx -y alone', () => pasted({ command: 'npx -y' }), /Fill in "args" in Configuration/],
	[
		'a mistyped script',
		() => commandCredential(process.execPath, ['/srv/sever.js']),
		/^The file "\/srv\/sever.js" was not found.*in Arguments/,
	],
	['no token', () => httpCredential(url), /^The server wants a token.*Bearer Token/],
	[
		'a wrong token',
		() => httpCredential(url, { bearerToken: 'wrong-1' }),
		/^The server turned the token or key down.*Bearer Token/,
	],
	[
		'a token without Bearer',
		() => httpCredential(url, row('header', 'Authorization', 'wrong-1')),
		/no "Bearer" before it.*enter the token in Bearer Token/,
	],
	[
		'a pasted token without Bearer',
		() => pasted({ url, headers: { Authorization: 'wrong-1' } }),
		/no "Bearer" before it.*write "Bearer"/,
	],
])('%s', async (_what, credential, expected) => {
	const { status, message } = await engine.testCredential(credential());

	expect(status).toBe('Error');
	expect(message.split('\n')[0]).toMatch(expected);
	expect(message).not.toMatch(/stdio|handshake|MODULE_NOT_FOUND|wrong-1/);
});

test('a crash after good calls is told before the output, and without that of earlier calls', async () => {
	const { credential } = await startOddServer({ chatter: 3 });
	const name = '={{ $json.tool }}';
	const items = [...Array(7).fill({ tool: 'echo' }), { tool: 'crash' }];

	const { error } = await engine.run(chain(executeTool('MCP', credential, name)), { items });

	expect(error.message).toMatch(
		/stopped while it was in use: it exited with code 7.*\n.*may have run.*\nIts last output:\n[^]*token missing/,
	);
	expect(error.message.match(/chatter/g).length).toBeLessThan(7);
});
