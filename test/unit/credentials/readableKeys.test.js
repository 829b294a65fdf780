// Which warnings n8n's editor shows for a text, by n8n's own rule for showing a field.
const { NodeHelpers } = require('n8n-workflow');

function warningsFor(type, values) {
	const name = `McpToolkit${type}Api`;
	const { properties } = new (require(`../../../credentials/${name}.credentials`)[name])();
	const data = Object.fromEntries(properties.map((field) => [field.name, field.default]));
	return properties
		.filter(({ displayName }) => displayName.includes('WARNING'))
		.filter((field) => NodeHelpers.displayParameter({ ...data, ...values }, field, null, null))
		.map(({ displayName }) => displayName);
}
const block = (entry) => JSON.stringify({ mcpServers: { notes: entry } }, null, 2);
const pasted = (entry) => ['Config', 'config', block({ command: 'npx', ...entry })];

test.each([
	pasted({ env: { NOTES_KEY: 'nk-1' } }),
	...[...'$~^&(?|;.éж密'].map((first) => pasted({ env: { DB_PASSWORD: `${first}7x-Tr` } })),
	['Stdio', 'args', '--password ~7x-Tr'],
	pasted({ env: { DSN: 'postgres://kim:hunter@db/notes' } }),
	pasted({ env: { HEADERS: '{"X-Api-Key": "nk-1"}' } }),
	pasted({ args: ['notes', '--api-key', 'nk-1'] }),
	['Config', 'config', block({ url: 'https://h.test', headers: { Authorization: 'Bearer t' } })],
	['Config', 'config', '[mcp_servers.notes.env]\nTOKEN    = "t"'],
	['Config', 'config', 'claude mcp add notes -e NOTES_KEY=nk-1 -- npx notes'],
	['Stdio', 'args', '-y notes --api-key sk-1'],
	['Stdio', 'args', '--token=abc'],
	['Stdio', 'args', '=-y notes --password hunter {{ $json.folder }}'],
	['Stdio', 'args', '-y notes 4f9a8b7c6d5e4f3a2b1c0d9e'],
	['Stdio', 'command', 'npx notes --secret abc'],
	['Http', 'httpStreamUrl', 'https://h.test/mcp?apiKey=abc'],
	['Http', 'httpStreamUrl', 'https://kim:hunter@h.test/mcp'],
	['Sse', 'sseUrl', 'https://h.test/0b1c2d3e-1111-2222-3333-444455556666/sse'],
	['Sse', 'messagesPostEndpoint', '/messages?token=abc'],
	['OAuth2', 'serverUrl', 'https://h.test/mcp?key=abc'],
])('%s: %s is said to hold a key in %j', (type, field, text) => {
	expect(warningsFor(type, { [field]: text })).toEqual([
		expect.stringContaining('seems to hold a key'),
	]);
});

test.each([
	pasted({ env: { LICENCE: 'hunter' } }),
	pasted({ env: { LOG_LEVEL: 'info', LICENCE: '-hunter' } }),
	pasted({ env: { NOTES_KEY: '${NOTES_KEY}', NOTES_KEY_2: 'hunter' } }),
	['Config', 'config', block({ url: 'https://h.test', headers: { 'X-Access': 'hunter' } })],
	['Config', 'config', '[mcp_servers.notes.env]\nLICENCE = "hunter"'],
	['Config', 'config', 'claude mcp add notes https://h.test -H "X-Access: hunter"'],
	['Stdio', 'args', '["run", "-e", "LICENCE=hunter", "notes"]'],
])('%s: %s is said to keep a value readable in %j', (type, field, text) => {
	expect(warningsFor(type, { [field]: text })).toEqual([
		expect.stringContaining('whose value stays readable'),
	]);
});

test.each([
	[...pasted({ env: { LOG_LEVEL: 'info', DB_PASSWORD: '-Xy7_secret' } }), 'ends in PASSWORD'],
	[...pasted({ env: { NOTES_TOKEN: '--x', NOTES_KEY: 'nk-1' } }), 'ends in TOKEN'],
	['Stdio', 'args', '--password -Xy7_secret', 'ends in PASSWORD'],
	['Stdio', 'args', 'postgres://kim:-Xy7@db/notes', 'before the @'],
	['Http', 'httpStreamUrl', 'https://h.test/api/mcp/s/Zm9v-YmFy_Xy7/mcp', 'in the path'],
	['Http', 'httpStreamUrl', 'https://h.test/fc-abc123def456/v2/mcp', 'in the path'],
	['Sse', 'sseUrl', 'https://h.test/token/hunter/sse', 'in the path'],
	[...pasted({ args: ['mcp-remote', 'https://h.test/nk_live_a8f3k2/mcp'] }), 'in the path'],
])('%s: the warning for %s with %j says "%s"', (type, field, text, place) => {
	expect(warningsFor(type, { [field]: text })).toEqual([expect.stringContaining(place)]);
});

test.each([
	['Config', 'config', ''],
	pasted({ env: { LOG_LEVEL: 'info' } }),
	pasted({ env: { NODE_ENV: 'production', AWS_REGION: 'us-east-1', TZ: 'Europe/Lisbon' } }),
	pasted({ env: { RETRIES: '3', VAULT: '/data/notes', BASE_URL: 'https://h.test/api/v1' } }),
	['Config', 'config', '[mcp_servers.notes.env]\nLOG_LEVEL = "info"'],
	['Stdio', 'args', 'run -e LOG_LEVEL=info notes --no-auth -v --api-key --verbose'],
	['Http', 'httpStreamUrl', 'https://n8n2go1.test/office365-tools/2025-03-26/my-n8n-server-v2/mcp'],
	pasted({ args: ['-y', '@modelcontextprotocol/server-filesystem', '/data'], env: {} }),
	pasted({ env: { KEY: '${KEY}', TOKEN: '<YOUR_TOKEN>', DEBUG: 'true' }, cwd: '/srv' }),
	pasted({ env: { TOKEN: '${input:notes-token}' } }),
	pasted({ env: { TOKEN: '$NOTES_TOKEN', KEY: '...' } }),
	['Config', 'config', block({ url: 'https://h.test', headers: { Authorization: 'Bearer ${T}' } })],
	['Stdio', 'args', 'run -i -e NOTES_KEY notes --api-key ${API_KEY}'],
	['Http', 'httpStreamUrl', 'http://host.docker.internal:3000/mcp?key=${KEY}'],
	['Stdio', 'environmentName1', 'GITHUB_PERSONAL_ACCESS_TOKEN'],
])('%s: %s has no warning for %j', (type, field, text) => {
	expect(warningsFor(type, { [field]: text })).toEqual([]);
});

test.each(['NOTES_KEY=nk-1', 'Authorization: Bearer t', 'sk-abc'])(
	'%j in place of a name is met with a warning',
	(environmentName1) => {
		expect(warningsFor('Stdio', { environmentName1 })).toEqual([
			expect.stringContaining('Variable 1 Name holds more than a name'),
		]);
	},
);
