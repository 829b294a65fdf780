const fc = require('fast-check');
const { createMask } = require('../../../nodes/mcp/mask');
const { secretsOf, secretsOfVariables } = require('../../../nodes/mcp/secrets');
const { SEEDED, anyText } = require('../settings/support');

const command = (args, env = {}) => ({ kind: 'command', command: 'npx', args, env });
const remote = (url, headers = {}) => ({ kind: 'http', url, headers });
const withHeaders = (headers) => remote('https://example.test/mcp', headers);
const base64 = (text) => Buffer.from(text).toString('base64');

test.each([
	['a variable of any name', command([], { THING: 'hunter2' }), 'hunter2'],
	['a short token', command([], { API_TOKEN: 'k1' }), 'k1'],
	['an ordinary word used as a password', command([], { DB_PASSWORD: 'admin' }), 'admin'],
	['a header', withHeaders({ 'X-Key': 'k1' }), 'k1'],
	['a bearer token', withHeaders({ Authorization: 'Bearer k1' }), 'k1'],
	['a token of any scheme', withHeaders({ Authorization: 'SSWS k1' }), 'k1'],
	['a Basic password', withHeaders({ Authorization: `Basic ${base64('kim:pw1')}` }), 'pw1'],
	['a key sent as the Basic user', withHeaders({ Authorization: `Basic ${base64('k1:')}` }), 'k1'],
	['one cookie', withHeaders({ Cookie: 'lang=en; sid=a1b2c3' }), 'a1b2c3'],
	['a password in the URL', remote('https://kim:p%40w@h/mcp'), 'p@w'],
	['the header made from the URL', remote('https://kim:p%40w@h/mcp'), base64('kim:p@w')],
	['a query value', remote('https://h/mcp?region=eu&profile=a%2Fb12345'), 'a/b12345'],
	['a key in the path', remote('https://h/s/Zm9vYmFyMTIzNDU2Nzg5MA/mcp'), 'Zm9vYmFyMTIzNDU2Nzg5MA'],
	[
		'a dotted key in the path',
		remote('https://h/eyJhbGciOiJIUzI1NiJ9.e30.c2ln/mcp'),
		'eyJhbGciOiJIUzI1NiJ9.e30.c2ln',
	],
	['a named key in the path', remote('https://h/key:a1b2c3d4e5f6a7b8/mcp'), 'a1b2c3d4e5f6a7b8'],
	['a key in JSON that is encoded twice', command([JSON.stringify('{"apiKey":"k1"}')]), 'k1'],
	['an option and its key in one argument', command(['--api-key k1']), 'k1'],
	['--token-value x', command(['--token-value', 'k1']), 'k1'],
	['a key in the messages URL', { ...remote('http://h'), messagesUrl: 'http://h/m?key=k1' }, 'k1'],
	['a DSN password', command([], { DB: 'postgres://kim:p#w@1@a:1,b:2/db' }), 'p#w@1'],
	['a DSN password without a user', command(['redis://:pw1@h']), 'pw1'],
	['a DSN password in an option', command(['--db=mysql://kim:1234@h/db']), '1234'],
	['a Go DSN password', command([], { DB: 'kim:pw1@tcp(h:3306)/db' }), 'pw1'],
	['an ODBC password', command(['Server=h;Password=pw1;User=kim']), 'pw1'],
	['a token inside JSON', command([], { H: '{"Authorization": "Bearer k1"}' }), 'k1'],
	['any member of JSON', command([], { H: '{"value": "hunter2"}' }), 'hunter2'],
	['a key inside a JSON argument', command(['--config', '{"a":{"apiKey":"k1"}}']), 'k1'],
	[
		'a line of a key',
		command([], { PEM: 'BEGIN\nMIIEvQIBADANBgkqhkiG\nEND' }),
		'MIIEvQIBADANBgkqhkiG',
	],
	['--api-key x', command(['--api-key', 'k1']), 'k1'],
	['--token=x', command(['--token=k1']), 'k1'],
	['--header', command(['--header', 'Authorization: Bearer k1']), 'k1'],
	['docker -e', command(['run', '-e', 'THING=hunter2', 'image']), 'hunter2'],
])('hides %s', (_name, address, secret) => {
	expect(createMask(secretsOf(address))(`Rejected "${secret}".`)).toBe('Rejected "***".');
});

test('leaves ordinary values and arguments readable', () => {
	const env = {
		DEBUG: 'true',
		REGION: 'eu',
		PORT: '8080',
		NODE_ENV: 'production',
		USE_AUTH: 'true',
		MAX_TOKENS: '100',
	};
	const args = [
		'-y',
		'@acme/token-server',
		'--no-auth',
		'/srv/notes',
		'--oauth',
		'--verbose',
		'http://db:5432/a@b',
	];
	const text = `true: eu queue on 8080 in production, 100 times: ${args.join(' ')}`;
	expect(createMask(secretsOf(command(args, env)))(text)).toBe(text);
});

test('leaves the words of a schema readable, unless one is a password', () => {
	const schema = '{"type":"object","properties":{"a":{"type":"string"}}}';
	expect(createMask(secretsOfVariables({ IDS: 'string', OUT: 'object' }))(schema)).toBe(schema);
	expect(secretsOfVariables({ PASSWORD: 'string' })).toEqual(['string']);
});

test('leaves a well-known user name in a package name', () => {
	const mask = createMask(secretsOf(command(['postgres://postgres:pw1@h', 'git+ssh://git@h/a'])));
	expect(mask('server-postgres server-git pw1')).toBe('server-postgres server-git ***');
});

test('decides by the name whether a short variable is secret', () => {
	expect(secretsOfVariables({ A_TOKEN: 'k1', ZONE: 'k2', EMPTY_KEY: '' })).toEqual(['k1']);
});

test('hides the start of a secret that a shortened quotation ends in', () => {
	const key = 'made-up key/4711-abcdefghijk';
	const mask = createMask([key]);

	for (const form of [key, encodeURIComponent(key)])
		for (let length = 8; length <= form.length; length++)
			expect(mask(`At "${form.slice(0, length)}…", then…`)).toBe('At "***…", then…');
	expect(mask('A made-up word… or made…')).toBe('A made-up word… or made…');
});

test('hides a short secret only as a whole word', () => {
	expect(createMask(['k1'])('k1 task1 k12 key=k1 "a\\nk1" a%20k1 \u001B[31mk1 密钥k1无效')).toBe(
		'*** task1 k12 key=*** "a\\n***" a%20*** \u001B[31m*** 密钥***无效',
	);
});

test('leaves a name whole of which a plain word is a part, and hides a key there', () => {
	const mask = createMask(
		secretsOfVariables({ AREA: 'issues', KIND: 'pull_requests', ID: 'k1x9z' }),
	);
	const names = 'list_issues issues_list get-issues list_pull_requests';

	expect(mask(`${names} issues "pull_requests" user_k1x9z`)).toBe(`${names} *** "***" user_***`);
	expect(secretsOfVariables({ 'X-MCP-Tools': 'list_issues', TOOLS: 'a1b2c3d4' })).toEqual([
		{ setting: 'a1b2c3d4', isWord: false },
	]);
});

test.each([
	['a variable', command([], { PASSWORD: 'sunshine' })],
	['a variable that a setting repeats', command([], { AREA: 'sunshine', API_KEY: 'sunshine' })],
	['a bearer token', withHeaders({ Authorization: 'Bearer sunshine' })],
	['a cookie', withHeaders({ Cookie: 'sid=sunshine' })],
	['a member of JSON', command([], { CREDENTIALS: '{"value": "sunshine"}' })],
	['an option', command(['--password', 'sunshine'])],
	['a password in a URL', remote('https://kim:sunshine@h/mcp')],
	['a key as the user of a URL', remote('https://sunshine@h/mcp')],
	['a key in a query', remote('https://h/mcp?token=sunshine')],
])('hides a plain word inside a longer name where it is secret: %s', (_name, address) => {
	expect(createMask(secretsOf(address))('kim_sunshine sunshine-db')).toBe('kim_*** ***-db');
});

test.each([
	withHeaders({ 'X-MCP-Toolsets': 'issues' }),
	remote('https://h/mcp?area=issues'),
	command(['postgres://issues:pw1@h/db']),
])('leaves list_issues whole under %j', (address) => {
	expect(createMask(secretsOf(address))('list_issues')).toBe('list_issues');
});

test('leaves nothing of secrets that overlap', () => {
	expect(createMask(['abcdefgh', 'efghijkl', 'cdef'])('<abcdefghijkl>')).toBe('<***>');
	expect(createMask(['abababab'])('<ababababababab>')).toBe('<***>');
});

test('hides all of a long secret', () => {
	const secret = Array.from({ length: 300 }, (_, index) => index).join('.');
	expect(createMask([secret])(`<${secret}>`)).toBe('<***>');
});

test('changes nothing without secrets', () => {
	expect(createMask(['', ' '])('a b')).toBe('a b');
});

test('hides any secret in its plain, JSON and URL forms, and nothing around it', () => {
	const forms = fc.constantFrom(
		(secret) => secret,
		(secret) => JSON.stringify(secret).slice(1, -1),
		(secret) => JSON.stringify(JSON.stringify(secret).slice(1, -1)).slice(1, -1),
		(secret) => encodeURIComponent(secret),
		(secret) => new URLSearchParams({ a: secret }).toString().slice(2),
	);
	const secrets = fc
		.string({ unit: fc.constantFrom(...'aB1 "\\/&+%$.*(é日😀\n') })
		.filter((text) => text.trim());
	fc.assert(
		fc.property(secrets, forms, (secret, form) => {
			expect(createMask([secret])(`«${form(secret)}|${form(secret)}»`)).toBe('«***|***»');
		}),
		SEEDED,
	);
});

test('hides a token variable whatever it holds', () => {
	fc.assert(
		fc.property(anyText, (text) => {
			const mask = createMask(secretsOf(command([text], { TOKEN: `k${text}1` })));
			expect(mask(`k${text}1`)).toBe('***');
		}),
		SEEDED,
	);
});
