const fc = require('fast-check');
const { parsePastedConfig } = require('../../../nodes/settings/pastedConfig');
const {
	SAVED_FORMS,
	SEEDED,
	anyText,
	expectSettingsOrFault,
	refusal,
	visibleText,
} = require('./support');

const read = (text, variables = {}) => parsePastedConfig(text, variables);
const addressOf = (entry, variables) => read(JSON.stringify(entry), variables)[0].address;
const ENTRY = '{"command": "npx", "args": ["-y", "pkg"]}';
const ADDRESS = { kind: 'command', command: 'npx', args: ['-y', 'pkg'], env: {} };
const BLOCK = `{"mcpServers": {"notes": ${ENTRY}}}`;

test.each([
	BLOCK,
	`{"servers": {"notes": ${ENTRY}}}`,
	`{"mcp": {"servers": {"notes": ${ENTRY}}}}`,
	`"mcpServers": {"notes": ${ENTRY}}`,
	`{"notes": ${ENTRY}}`,
	`"notes": ${ENTRY},`,
	`"notes": ${ENTRY}\n  }\n}`,
	`{\n...\n"notes": ${ENTRY},\n...\n}`,
	`// mcp.json\n{"mcpServers": { /* it's { mine */ "notes": ${ENTRY}, // "old"\n},}`,
	`/* like {"this": 1} */\n${BLOCK}`,
	`\`\`\`json\n${BLOCK}\n\`\`\``,
	`\`\`\`json ${BLOCK} \`\`\``,
	`\`\`\`json\n${BLOCK}`,
	`${BLOCK}\n\`\`\`\nThen restart.`,
	`## Setup\nRun:\n\`\`\`sh\nnpm i\n\`\`\`\nAdd to {home}:\n\`\`\`json\n${BLOCK}\n\`\`\`\nThen "restart": done.`,
	`Add this: ${BLOCK} and restart.`,
	`json\nCopy\n${BLOCK}`,
	BLOCK.replaceAll('"', "'"),
	`{mcpServers: {notes: {command: "npx", args: ["-y", "pkg"]}}}`,
	JSON.stringify(BLOCK),
	`{"mcpServers": {"notes": {"command": "npx -y pkg"}}}`,
	`{"mcpServers": {"notes": {"command": "npx", "args": "-y pkg"}}}`,
	`{"mcpServers": {"notes": ${ENTRY}, "old": {"disabled": true, "url": "\${GONE}"}}}`,
	`{"editor.fontSize": 12, "proxy": {"url": "http://p"}, "mcp": {"servers": {"notes": ${ENTRY}}}}`,
])('reads %j', (text) => {
	expect(read(text)).toEqual([{ name: 'notes', address: ADDRESS }]);
});

test.each([ENTRY, ENTRY.slice(1, -1), `{"mcpServers": ${ENTRY}}`])(
	'names the entry %j "server"',
	(text) => {
		expect(read(text)).toEqual([{ name: 'server', address: ADDRESS }]);
	},
);

test.each(SAVED_FORMS)('reads a block with %s', (_form, save) => {
	const text = save(JSON.stringify(JSON.parse(BLOCK), null, 2));
	expect(read(text)).toEqual([{ name: 'notes', address: ADDRESS }]);
});

test.each(['__proto__', 'command', 'url', 'servers', 'mcp', 'env'])(
	'allows a server named %s',
	(name) => {
		expect(read(`{"mcpServers": {"${name}": ${ENTRY}}}`)).toEqual([{ name, address: ADDRESS }]);
		expect(read(`{"${name}": ${ENTRY}}`)[0].address).toEqual(ADDRESS);
	},
);

describe.each(['url', 'serverUrl', 'httpUrl'])('a remote entry with %s', (key) => {
	test.each([
		['http', 'http'],
		['streamable-http', 'http'],
		['streamableHttp', 'http'],
		['sse', 'sse'],
		[undefined, 'http'],
	])('and type %s is %s', (type, kind) => {
		const url = 'https://example.test/mcp';
		expect(addressOf({ type, [key]: url })).toEqual({ kind, url, headers: {} });
	});
});

test('a path that ends in /sse decides only where no type is given', () => {
	expect(addressOf({ url: 'http://h/sse?key=1' }).kind).toBe('sse');
	expect(addressOf({ url: 'http://h/sse', type: 'http' }).kind).toBe('http');
});

test.each([
	['${API_KEY}', 'k"1'],
	['${env:API_KEY}', 'k"1'],
	['${input:api-key}', 'k"1'],
	['a $API_KEY b', 'a k"1 b'],
	['${API_KEY:-none}', 'k"1'],
	['${REGION:-eu}/${EMPTY:-x}/${EMPTY}', 'eu/x/'],
	['${NESTED}', '${API_KEY} $&'],
	['pa$$WORD $HOME', 'pa$$WORD $HOME'],
])('fills %s', (typed, expected) => {
	const variables = { API_KEY: 'k"1', EMPTY: '', NESTED: '${API_KEY} $&' };
	const address = addressOf({ command: 'x', args: [typed], env: { A: typed } }, variables);
	expect(address).toMatchObject({ args: [expected], env: { A: expected } });
});

test.each([
	['', /^Configuration is empty/],
	['{}', /names no server/],
	['{"mcpServers": {}}', /names no server/],
	['npx -y s3cret', /Command Line credential/],
	['https://example.test/s3cret', /HTTP Streamable credential/],
	['mcpServers:\n  a:\n    command: s3cret', /YAML is not read/],
	['Setup\n\n```json\n{"a": {\n"command": "s3cret"\n"args": []}}\n```', /line 6.*comma/],
	['{"mcpServers": {"a": {"command": "s3cret"}}', /closing } is missing/],
	[`${BLOCK}\n{"b": {"command": "s3cret"}}`, /line 2.*more text follows/],
	[`{"mcpServers": {"a": ${ENTRY}},\n"b": ${ENTRY}}`, /line 2: "b" stands outside/],
	[`{"mcpServers": {"a": ${ENTRY},\n"a": ${ENTRY}}}`, /lines 1 and 2: two servers are named "a"/],
	['{"command": "x", "env": {"A": "s3cret"},\n"env": {}}', /line 2: "env" is given twice/],
	['{"a": {"command": "x", "disabled": true}}', /every server is disabled/],
	['{"mcpServers": {"a": {"args": ["s3cret"]}}}', /server "a".*neither "command" nor "url"/],
	['{"command": "x", "url": "http://s3cret"}', /both "command" and "url"/],
	['{"type": "websocket", "url": "ws://s3cret"}', /"stdio", "http" or "sse"/],
	['{"command": "https://s3cret"}', /write "url"/],
	['{"command": "x", "envFile": ".env"}', /"envFile" is not read/],
	[
		'{"a": {"command": "x",\n"args": ["${PATH}"]}}',
		/server "a", line 2 .*Variables field has no PATH/,
	],
	['{"url": "http://h/${input:toString}"}', /has no toString/],
	['{"command": "x", "env": {"A": "$MY_KEY"}}', /has no MY_KEY/],
	['{"a": {"command": "x", "env": {"KEY": "***"}}}', /server "a".*KEY.*Type the value again/],
])('refuses %j without quoting a value', (text, expected) => {
	const message = refusal(() => read(text));
	expect(message).toMatch(expected);
	expect(message).not.toContain('s3cret');
});

test('refuses text past the limits', () => {
	const servers = Array.from({ length: 101 }, (_, index) => `"s${index}": ${ENTRY}`);
	expect(refusal(() => read(servers.join(',')))).toContain('100 servers');
	expect(refusal(() => read('{"a":'.repeat(100_000)))).toContain('64 levels');
	expect(refusal(() => read(`\`\`\`\n${BLOCK}\n\`\`\`\n`.repeat(21)))).toContain('20 code blocks');
	const swollen = { command: 'x', args: ['${A}'.repeat(1000)] };
	expect(refusal(() => addressOf(swollen, { A: 'x'.repeat(20_000) }))).toContain('10,000,000');
});

test('a printed configuration reads back the same', () => {
	const text = visibleText.map((value) => value.replaceAll('$', '```'));
	const entry = fc.record({
		command: fc.constantFrom('npx', '/opt/My Tools/server'),
		args: fc.array(text, { maxLength: 3 }),
		env: fc.dictionary(fc.stringMatching(/^[A-Z]{1,5}$/), text, { maxKeys: 3 }),
	});
	const servers = fc.dictionary(fc.stringMatching(/^[a-z][\w-]{0,8}$/), entry, {
		minKeys: 1,
		maxKeys: 3,
	});
	fc.assert(
		fc.property(servers, fc.constantFrom(0, 2), fc.boolean(), (mcpServers, indent, isFenced) => {
			const json = JSON.stringify({ mcpServers }, null, indent);
			expect(read(isFenced ? `\`\`\`json\n${json}\n\`\`\`` : json)).toEqual(
				Object.entries(mcpServers).map(([name, rest]) => ({
					name,
					address: { kind: 'command', ...rest },
				})),
			);
		}),
		SEEDED,
	);
});

test('any text gives servers or a fault', () => {
	const keys = fc.constantFrom(
		'command',
		'args',
		'env',
		'url',
		'headers',
		'type',
		'transport',
		'cwd',
		'path',
	);
	const values = fc.oneof(
		fc.constantFrom('npx', 'http://h'),
		anyText,
		fc.jsonValue({ maxDepth: 2 }),
	);
	const entries = fc.dictionary(keys, values).map((entry) => JSON.stringify(entry));
	const damaged = fc
		.tuple(fc.nat(BLOCK.length), anyText)
		.map(([at, text]) => BLOCK.slice(0, at) + text + BLOCK.slice(at));
	expectSettingsOrFault(fc.oneof(anyText, entries, damaged), read, (servers) => {
		expect(servers.length).toBeGreaterThan(0);
		for (const { address } of servers) expect(address.command ?? address.url).toMatch(/\S/);
	});
});
