// Blocks in the forms of real READMEs, with made-up values, and what reached each server.
const {
	commandCredential,
	configCredential,
	environmentRows,
	httpCredential,
	variableRows,
} = require('../../support/credentials');
const { testCredential } = require('../../support/engine');
const { startOddServer } = require('../../support/oddServers');
const { sendJson, startPlainServer } = require('../../support/plainServer');
const { toolNames } = require('./failures/support');

const notion = (token) => JSON.stringify({ Authorization: `Bearer ${token}`, Version: '2' });
const bearer = (token) => ({ headers: { Authorization: `Bearer ${token}` } });
const got = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const env = (values) => ({ env: values });

/** An entry with `path` or `headers` is remote. Gives the credential, and what each server received. */
async function paste(entries, variables, wrap = (mcpServers) => ({ mcpServers })) {
	const [servers, readers] = [{}, {}];
	for (const [name, { path, args = [], ...entry }] of Object.entries(entries)) {
		if (path !== undefined || entry.headers) {
			const { url, requests } = await startPlainServer();
			servers[name] = { url: url + (path ?? ''), ...entry };
			readers[name] = () => {
				const query = new URL(requests[0]?.url ?? '', url).searchParams;
				return requests[0] && { headers: requests[0].headers, query: Object.fromEntries(query) };
			};
		} else {
			const server = await startOddServer();
			servers[name] = { ...server.entry, args: [...server.entry.args, ...args], ...entry };
			readers[name] = () => server.events('start')[0];
		}
	}
	const received = () =>
		Object.fromEntries(Object.entries(readers).map(([n, read]) => [n, read()]));
	return { credential: configCredential(wrap(servers), variableRows(variables)), received };
}

test.each(
	[
		['no "env"', { a: {} }, { BRAVE_API_KEY: 'key-a' }, { a: env({ BRAVE_API_KEY: 'key-a' }) }],
		[
			'an empty value',
			{ a: env({ TOKEN: '' }) },
			{ TOKEN: 'key-a' },
			{ a: env({ TOKEN: 'key-a' }) },
		],
		[
			'an old key',
			{ a: env({ TOKEN: 'old-1' }) },
			{ token: 'key-a' },
			{ a: env({ TOKEN: 'key-a' }) },
		],
		[
			'a stand-in with a prefix, beside a sample ID',
			{ a: env({ SLACK_BOT_TOKEN: 'xoxb-your-bot-token', SLACK_TEAM_ID: 'T01234567' }) },
			{ SLACK_BOT_TOKEN: 'key-a', SLACK_TEAM_ID: 'T9' },
			{ a: env({ SLACK_BOT_TOKEN: 'key-a', SLACK_TEAM_ID: 'T9' }) },
		],
		[
			'a stand-in in JSON text',
			{ a: env({ HEADERS: notion('<YOUR_API_KEY>') }) },
			{ API_KEY: 'key-a"' },
			{ a: env({ HEADERS: notion('key-a"') }) },
		],
		[
			'stars in JSON text',
			{ a: env({ HEADERS: notion('ntn_****') }) },
			{ HEADERS: 'key-a' },
			{ a: env({ HEADERS: notion('key-a') }) },
		],
		[
			'a password in a connection string',
			{ a: env({ DSN: 'postgres://kim:<password>@db/shop' }) },
			{ PASSWORD: 'key-a@/#' },
			{ a: env({ DSN: 'postgres://kim:key-a%40%2F%23@db/shop' }) },
		],
		[
			'a whole connection string',
			{ a: env({ DSN: 'postgres://kim:<password>@db/shop' }) },
			{ DSN: 'postgres://lee:key-a@other/crm' },
			{ a: env({ DSN: 'postgres://lee:key-a@other/crm' }) },
		],
		...[
			['postgres://kim:<password>@db/shop', 'postgresql://lee:key-a@other/crm'],
			['http://<your-host>:3000', 'https://key-a.example.com'],
			['Server=db;Password=<password>', 'Server=other;Password=key-a'],
			['sk-<your-key>', 'sk-key-a'],
		].map(([typed, whole]) => [
			`a whole value for ${typed}`,
			{ a: env({ SETTING: typed }) },
			{ SETTING: whole },
			{ a: env({ SETTING: whole }) },
		]),
		[
			"a typed key beside a disabled server's reference",
			{ a: env({ TOKEN: 'key-a' }), b: { ...env({ TOKEN: '${TOKEN}' }), disabled: true } },
			{ TOKEN: 'key-b' },
			{ a: env({ TOKEN: 'key-a' }) },
		],
		[
			"a server whose name starts with another's",
			{ a: {}, 'a (work)': {} },
			{ a__TOKEN: 'key-a', a__work___TOKEN: 'key-b' },
			{ a: env({ TOKEN: 'key-a' }), 'a (work)': env({ TOKEN: 'key-b' }) },
		],
		[
			'a stand-in in a host name',
			{ a: env({ SITE: 'https://<your-domain>.example.com' }) },
			{ DOMAIN: 'key-a' },
			{ a: env({ SITE: 'https://key-a.example.com' }) },
		],
		[
			'an option',
			{ a: { args: ['--api-key', 'YOUR_API_KEY'] } },
			{ API_KEY: 'key-a' },
			{ a: { args: ['--api-key', 'key-a'] } },
		],
		[
			"Docker's -e",
			{ a: { args: ['-e', 'PAT'], env: { PAT: '<YOUR_TOKEN>' } } },
			{ PAT: 'key-a' },
			{ a: { args: ['-e', 'PAT'], env: { PAT: 'key-a' } } },
		],
		[
			"VS Code's input",
			{ a: env({ PAT: '${input:github-token}' }) },
			{ GITHUB_TOKEN: 'key-a' },
			{ a: env({ PAT: 'key-a' }) },
		],
		[
			'a bearer stand-in',
			{ a: bearer('<YOUR_API_KEY>') },
			{ API_KEY: 'key-a' },
			{ a: got('key-a') },
		],
		[
			'an old token',
			{ a: bearer('old-1') },
			{ Authorization: 'Bearer key-a' },
			{ a: got('key-a') },
		],
		[
			'a header by its name',
			{ a: { headers: { 'X-API-Key': '' } } },
			{ X_API_KEY: 'key-a' },
			{ a: { headers: { 'x-api-key': 'key-a' } } },
		],
		['a URL alone', { a: { path: '' } }, { Authorization: 'Bearer key-a' }, { a: got('key-a') }],
		[
			'a key in the query',
			{ a: { path: '?apiKey=<your-api-key>&v=2' } },
			{ API_KEY: 'key-a+c/d#e&f==' },
			{ a: { query: { apiKey: 'key-a+c/d#e&f==', v: '2' } } },
		],
		[
			'one stand-in in two servers',
			{ a: bearer('<YOUR_API_KEY>'), b: bearer('<YOUR_API_KEY>') },
			{ a__API_KEY: 'key-a', B__API_KEY: 'key-b' },
			{ a: got('key-a'), b: got('key-b') },
		],
		[
			'two programs, each with its own entry',
			{ a: env({ A_KEY: '' }), b: env({ B_KEY: 'sk-xxxxxx' }) },
			{ A_KEY: 'key-a', B_KEY: 'key-b' },
			{ a: env({ A_KEY: 'key-a' }), b: env({ B_KEY: 'key-b' }) },
		],
		[
			'two servers that name no key',
			{ a: {}, b: { path: '' } },
			{ a__TOKEN: 'key-a', b__Authorization: 'Bearer key-b' },
			{ a: env({ TOKEN: 'key-a' }), b: got('key-b') },
		],
		[
			"a typed key beside another server's reference",
			{ a: env({ TOKEN: '${TOKEN}' }), b: env({ TOKEN: 'key-b' }) },
			{ TOKEN: 'key-a' },
			{ a: env({ TOKEN: 'key-a' }), b: env({ TOKEN: 'key-b' }) },
		],
		[
			'a shared reference',
			{ a: env({ TOKEN: '${SHARED}' }), b: bearer('${SHARED}') },
			{ SHARED: 'for-both' },
			{ a: env({ TOKEN: 'for-both' }), b: got('for-both') },
		],
		[
			'a disabled server',
			{ a: {}, b: { ...env({ B_KEY: '${B_KEY}' }), disabled: true } },
			{ B_KEY: 'key-b' },
			{ a: {}, b: undefined },
		],
		[
			"a registry's server.json",
			{ a: { path: '' } },
			{ TOKEN: 'key-a' },
			{ a: got('key-a') },
			({ a: { url } }) => ({
				name: 'com.example/a',
				repository: { url: 'http://127.0.0.1:1/code', source: 'github' },
				remotes: [
					{
						type: 'streamable-http',
						url,
						headers: [{ name: 'Authorization', value: 'Bearer {token}' }],
					},
				],
			}),
		],
	].map((row) => [row[0], row.slice(1)]),
)('%s', async (_, [entries, variables, expected, wrap]) => {
	const { credential, received } = await paste(entries, variables, wrap);

	expect(await testCredential(credential)).toMatchObject({ status: 'OK' });

	expect(received()).toMatchObject(expected);
	expect(JSON.stringify(received().a)).not.toContain('key-b');
	expect(JSON.stringify(received().b ?? '')).not.toContain('key-a');
});

test.each([
	[{ a: bearer('<YOUR_API_KEY>'), b: bearer('<YOUR_API_KEY>') }, /a__API_KEY and b__API_KEY/],
	[{ a: env({ API_KEY: '' }), b: env({ API_KEY: 'old-1' }) }, /a__API_KEY and b__API_KEY/],
	[{ a: bearer('<YOUR_API_KEY>'), b: bearer('${API_KEY}') }, /b__API_KEY and a__API_KEY/],
	[{ a: env({ BOT_TOKEN: 'xoxb-your-bot-token' }) }, /add one named BOT_TOKEN/],
	[{ a: { path: '' } }, /No server uses the Variable API_KEY.*name it Authorization/],
	[{ a: {}, b: {} }, /No server uses the Variable API_KEY.*a__API_KEY/],
])('with the Variable API_KEY, %j fails the test and no server gets it', async (entries, words) => {
	const { credential, received } = await paste(entries, { API_KEY: 'key-a' });

	expect(await testCredential(credential)).toEqual({
		status: 'Error',
		message: expect.stringMatching(words),
	});
	expect(JSON.stringify(received())).not.toContain('key-a');
});

test('the key of a server that was taken out does not go to the one that is left', async () => {
	const { credential, received } = await paste({ a: {} }, { b__TOKEN: 'key-b' });

	expect((await testCredential(credential)).message).toMatch(
		'No server uses the Variable b__TOKEN',
	);
	expect(JSON.stringify(received())).not.toContain('key-b');
});

test("the advice for a pasted URL's 401 works", async () => {
	const { url } = await startPlainServer({
		intercept: ({ headers }, response) =>
			headers.authorization !== 'Bearer key-a' && (sendJson(response, 401, {}), true),
	});
	const config = { mcpServers: { 'my notes': { url } } };

	const [, name] = /name one (\S+), and write "Bearer"/.exec(
		await toolNames(configCredential(config)),
	);

	const credential = configCredential(config, variableRows({ [name]: 'Bearer key-a' }));
	expect(await toolNames(credential)).toEqual(['read']);
});

test.each([
	['ab+c/d#e&f==', 'ab+c/d#e&f=='],
	['ab%2Bc', 'ab+c'],
	['100%', '100%'],
])('Key in URL %s arrives whole', async (urlKey, expected) => {
	const { url, requests } = await startPlainServer();

	await toolNames(httpCredential(`${url}?key=\${KEY}`, { urlKey }));

	expect(new URL(requests[0].url, url).searchParams.get('key')).toBe(expected);
});

test('values that only look like entries reach the server', async () => {
	const values = { SERVER: 'Server=db;Database=x', PROFILE: '[default]\nregion=eu' };
	const server = await startOddServer({}, environmentRows(values));

	await toolNames(server.credential);

	expect(server.events('start')[0].env).toMatchObject(values);
});

test.each(['${DATABASE_URL}', '$DATABASE_URL', '%DATABASE_URL%', '--dsn=${env:DATABASE_URL}'])(
	'%s in Arguments is never sent as typed',
	async (argument) => {
		expect(await toolNames(commandCredential('node', ['x.js', argument]))).toMatch(
			/Arguments uses .*DATABASE_URL/,
		);
	},
);
