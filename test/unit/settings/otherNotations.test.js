const fc = require('fast-check');
const { parsePastedConfig } = require('../../../nodes/settings/pastedConfig');
const { SAVED_FORMS, anyText, expectSettingsOrFault, refusal, namedIn } = require('./support');

const read = (text) => parsePastedConfig(text, namedIn(text, { TOKEN: 't1', ORG: '7' }));
const addressOf = (text) => {
	const servers = read(text);
	expect(servers.map(({ name }) => name)).toEqual(['notes']);
	return servers[0].address;
};
const URL = 'https://notes.test/mcp';
const remote = (headers = {}, kind = 'http') => ({ kind, url: URL, headers });
const local = (args, env = {}, command = 'npx') => ({ kind: 'command', command, args, env });
const TWO_HEADERS = remote({ Authorization: 'Bearer t1', 'X-Org': '7' });
const NPX = local(['-y', 'pkg'], { KEY: 'a b', REGION: 'eu' });

const ADD = `claude mcp add --transport http notes ${URL} \\\n  --header "Authorization: Bearer t1" \\\n  -H "X-Org: 7"`;
const TOML = `[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "pkg"]\n[mcp_servers.notes.env]\nKEY = "a b"\nREGION = "eu"`;

describe('a line that adds a server', () => {
	test.each([
		[`claude mcp add --transport http notes ${URL} --header "K: v"`, remote({ K: 'v' })],
		[`$ claude mcp add notes ${URL} # the hosted one`, remote()],
		[`claude mcp add -s user --transport=sse notes "${URL}"`, remote({}, 'sse')],
		[`Run \`claude mcp add notes ${URL}\` once.`, remote()],
		[`claude mcp add -H "Authorization: Bearer $TOKEN" "X-Org: 7" notes ${URL}`, TWO_HEADERS],
		[`codex mcp add notes --url ${URL} --bearer-token-env-var TOKEN -H X-Org:7`, TWO_HEADERS],
		['claude mcp add notes -e KEY="a b" -e REGION=eu -- npx -y pkg', NPX],
		['claude mcp add --env "KEY=a b" REGION=eu --transport stdio notes -- npx -y pkg', NPX],
		['claude mcp add notes npx -y pkg --env KEY="a b" -e REGION=eu --scope user', NPX],
		['gemini mcp add notes -e KEY="a b" -e REGION=eu npx -- -y pkg', NPX],
		['claude mcp add notes -- cmd /c npx pkg -e A=1', local(['pkg', '-e', 'A=1'])],
		['claude mcp add notes npx pkg --transport stdio', local(['pkg', '--transport', 'stdio'])],
		['claude mcp add notes docker run -e A=1 x', local(['run', '-e', 'A=1', 'x'], {}, 'docker')],
		[`claude mcp add notes -e 'A={"b": 1}' -- npx pkg`, local(['pkg'], { A: '{"b": 1}' })],
	])('reads %j', (text, expected) => {
		expect(addressOf(text)).toEqual(expected);
	});

	test.each(SAVED_FORMS)('is read with %s', (_form, save) => {
		expect(addressOf(save(ADD))).toEqual(TWO_HEADERS);
	});

	test.each([
		['no-break spaces', (line) => line.replaceAll(' ', '\u00A0')],
		['two spaces between words', (line) => line.replace(' mcp ', '  mcp  ')],
		["a terminal's colour codes", (line) => `\u001B[32m${line}\u001B[0m`],
	])('is not passed over for having %s', (_form, save) => {
		const text = `claude mcp add a ${URL}\n${save('claude mcp add b -e KEY="a b" -e REGION=eu -- npx -y pkg')}`;
		expect(read(text).map(({ address }) => address)).toEqual([remote(), NPX]);
	});

	test('gives one server for each line', () => {
		const text = `# claude mcp add old ${URL}\nclaude mcp add a ${URL}\nclaude mcp add b -- npx pkg`;
		expect(read(text).map(({ name }) => name)).toEqual(['a', 'b']);
	});
});

describe("Codex's TOML", () => {
	test.each([
		[TOML, NPX],
		[`model = "x"\n\n${TOML}\n\n[features]\nweb = true`, NPX],
		[`Add this:\n\`\`\`toml\n${TOML}\n\`\`\`\nOr run codex mcp add notes -- npx other.`, NPX],
		[`${TOML}\n[mcp_servers.old]\nurl = "${URL}"\nenabled = false`, NPX],
		[
			'[mcp_servers."notes"]\ncommand = "npx"\nargs = [\n"C:\\temp\\new", # here\n]\nenv = { "ID" = 12345678901234567890 }\nenv_vars = ["ORG"]',
			local(['C:\\temp\\new'], { ID: '12345678901234567890', ORG: '7' }),
		],
		[
			`[mcp_servers.notes]\nurl = "${URL}"\nbearer_token_env_var = "TOKEN"\nhttp_headers = { "X-Org" = "7" }`,
			TWO_HEADERS,
		],
		[
			`[mcp_servers.notes]\nurl = "${URL}"\nbearer_token = "t1"\nenv_http_headers = { "X-Org" = "ORG" }`,
			TWO_HEADERS,
		],
	])('reads %j', (text, expected) => {
		expect(addressOf(text)).toEqual(expected);
	});

	test.each(SAVED_FORMS)('is read with %s', (_form, save) => {
		expect(addressOf(save(TOML))).toEqual(NPX);
	});
});

test('beside other notations, the JSON block counts', () => {
	const json = `{"mcpServers": {"notes": {"url": "${URL}"}}}`;
	const text = [ADD, TOML, json].map((block) => `\`\`\`\n${block}\n\`\`\``).join('\nOr:\n');
	expect(addressOf(text)).toEqual(remote());
	expect(read(`claude mcp add-json notes '{"url": "${URL}"}'`)[0].address).toEqual(remote());
});

test.each([
	['claude mcp add s3cret', /line 1: after "mcp add", write a name/],
	['claude mcp add -t http notes s3cret.test/mcp', /its URL, from https:/],
	[`\nclaude mcp add notes ${URL} -H Authorization: Bearer s3cret`, /line 2.*quotes/],
	[`claude mcp add notes ${URL} --client-secret=s3cret`, /--client-secret is not read.*OAuth2/],
	['claude mcp add notes -e s3cret -- npx pkg', /--env NAME=value/],
	['claude mcp add notes -- npx s3cret && claude', /more than one command/],
	[`claude mcp add notes ${URL} -e KEY=s3cret`, /--env has no effect/],
	['claude mcp add notes -H "K: s3cret" -- npx pkg', /--header has no effect/],
	[`claude mcp add a ${URL}\nclaude mcp add a -- npx s3cret`, /lines 1 and 2: two servers/],
	['\n[mcp_servers.a]\ncommand = "x"\nargs = ["s3cret" "y"]', /line 4 cannot be read as Codex/],
	['[mcp_servers.a]\ncommand = "s3cret"\nenv = { V = 1.10 }', /in double quotes/],
	['[mcp_servers.a]\ncommand = "x"\nenv = ["A=s3cret"]', /NAME = "value"/],
	[`\n[mcp_servers.a]\nurl = "${URL}"\nbearer_token_env_var = "GONE"`, /line 2 .*named GONE/],
])('refuses %j without quoting a value', (text, expected) => {
	const message = refusal(() => read(text));
	expect(message).toMatch(expected);
	expect(message).not.toContain('s3cret');
});

test('any damage gives servers or a fault', () => {
	const damaged = fc
		.tuple(fc.constantFrom(ADD, TOML), fc.nat(TOML.length), anyText)
		.map(([text, at, damage]) => text.slice(0, at) + damage + text.slice(at));
	expectSettingsOrFault(damaged, read, (servers) => expect(servers.length).toBeGreaterThan(0));
});

describe("a registry's server.json", () => {
	const repository = { url: 'https://code.test/notes' };
	const npm = {
		registryType: 'npm',
		identifier: '@acme/notes',
		version: '1.2.0',
		packageArguments: [
			{ type: 'named', name: '--org', isRequired: true },
			{ type: 'named', name: '--debug' },
			{ type: 'positional', default: '/data' },
		],
		environmentVariables: [{ name: 'TOKEN', isRequired: true }, { name: 'PROXY' }],
	};
	const server = { name: 'io.example/notes', repository, packages: [{ registryType: 'oci' }, npm] };

	test.each([server, { server, _meta: {} }])(
		'gives its package, and never its repository',
		(json) => {
			const args = ['-y', '@acme/notes@1.2.0', '--org', '7', '/data'];
			expect(read(JSON.stringify(json))).toEqual([
				{ name: 'notes', address: { kind: 'command', command: 'npx', args, env: { TOKEN: 't1' } } },
			]);
		},
	);

	test.each([
		[{ ...server, packages: [{ registryType: 'oci' }] }, /has no remote, and no npm or PyPI/],
		[{ name: 'notes', repository }, /names no server/],
	])('with nothing to run is refused', (json, words) => {
		expect(() => read(JSON.stringify(json))).toThrow(words);
	});
});
