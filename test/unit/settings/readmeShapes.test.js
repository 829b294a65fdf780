const { parsePastedConfig } = require('../../../nodes/settings/pastedConfig');
const { namedIn } = require('./support');

const VARIABLES = { API_KEY: 'k1', workspaceFolder: '/srv' };
const URL = 'https://notes.test/mcp';
const local = (command, args, env = {}, rest = {}) => ({
	kind: 'command',
	command,
	args,
	env,
	...rest,
});
const remote = (headers = {}, kind = 'http', url = URL) => ({ kind, url, headers });
const BEARER = remote({ Authorization: 'Bearer k1' });
const NPX = local('npx', ['-y', 'notes']);
const inList = (entry) => ({ mcpServers: { notes: entry } });

test('reads named entries between square brackets, as some Zed samples have them', () => {
	const text = '"context_servers": [\n"notes": {"command": "npx", "args": ["-y", "notes"]}\n],';
	expect(parsePastedConfig(text, {})).toEqual([{ name: 'notes', address: NPX }]);
});

test.each([
	[
		'Claude Desktop',
		inList({ command: 'npx', args: ['-y', 'notes'], env: { KEY: '<your api key>' } }),
		{ ...NPX, env: { KEY: 'k1' } },
	],
	[
		'Claude Code, with a default',
		inList({ type: 'http', url: '${BASE:-https://notes.test}/mcp' }),
		remote(),
	],
	['Cursor', inList({ url: URL, headers: { Authorization: 'Bearer ${env:API_KEY}' } }), BEARER],
	[
		'VS Code, with inputs',
		{
			servers: {
				notes: {
					type: 'http',
					url: '${input:address}',
					headers: { Authorization: 'Bearer ${input:api-key}' },
				},
			},
			inputs: [
				{ type: 'promptString', id: 'api-key', password: true },
				{ id: 'address', default: URL },
			],
		},
		BEARER,
	],
	[
		'VS Code settings',
		{
			mcp: {
				inputs: [],
				servers: { notes: { command: 'uvx', args: ['notes', '${workspaceFolder}'] } },
			},
		},
		local('uvx', ['notes', '/srv']),
	],
	['an install link', { name: 'notes', command: 'npx', args: ['-y', 'notes'] }, NPX],
	[
		'Zed',
		{ context_servers: { notes: { source: 'custom', command: 'npx', args: ['-y', 'notes'] } } },
		NPX,
	],
	[
		'Zed, with a nested command',
		{
			context_servers: {
				notes: { command: { path: 'npx', args: ['-y', 'notes'], env: null }, settings: {} },
			},
		},
		NPX,
	],
	[
		'Windsurf',
		inList({ serverUrl: 'https://notes.test/sse' }),
		remote({}, 'sse', 'https://notes.test/sse'),
	],
	[
		'Gemini CLI, remote',
		inList({ httpUrl: URL, headers: { Authorization: 'Bearer $API_KEY' }, timeout: 5000 }),
		BEARER,
	],
	[
		'Gemini CLI, local',
		inList({ command: 'python', args: ['-m', 'notes'], cwd: './notes', trust: false }),
		local('python', ['-m', 'notes'], {}, { cwd: './notes' }),
	],
	[
		'opencode, local',
		{
			$schema: 'https://notes.test/s.json',
			mcp: {
				notes: {
					type: 'local',
					command: ['npx', '-y', 'notes'],
					environment: { KEY: '{env:API_KEY}' },
					enabled: true,
				},
			},
		},
		{ ...NPX, env: { KEY: 'k1' } },
	],
	[
		'opencode, remote',
		{
			mcp: {
				notes: { type: 'remote', url: URL },
				old: { type: 'remote', url: URL, enabled: false },
			},
		},
		remote(),
	],
	[
		'Cline',
		inList({
			command: 'npx',
			args: ['-y', 'notes'],
			disabled: false,
			autoApprove: [],
			transportType: 'stdio',
		}),
		NPX,
	],
	[
		'Copilot CLI',
		inList({ type: 'local', command: 'npx', args: ['-y', 'notes'], tools: ['*'] }),
		NPX,
	],
	[
		'Copilot in JetBrains',
		{ servers: { notes: { url: URL, requestInit: { headers: { Authorization: 'Bearer k1' } } } } },
		BEARER,
	],
	[
		'Augment',
		{
			'augment.advanced': {
				mcpServers: [{ name: 'notes', command: 'npx', args: ['-y', 'notes'] }],
			},
		},
		NPX,
	],
	['Amp', { 'amp.mcpServers': { notes: { url: URL } } }, remote()],
	[
		'a dev container',
		{ customizations: { vscode: { mcp: { servers: { notes: { url: URL } } } } } },
		remote(),
	],
	['a nested transport', inList({ transport: { type: 'sse', url: URL } }), remote({}, 'sse')],
	[
		'a model API request',
		{ mcp_servers: [{ type: 'url', name: 'notes', url: URL, authorization_token: 'k1' }] },
		BEARER,
	],
	['cmd /c', inList({ command: 'cmd', args: ['/c', 'npx', '-y', 'notes'] }), NPX],
	[
		'a Windows program',
		inList({ command: 'C:\\Program Files\\nodejs\\node.exe', args: ['C:\\notes\\index.js'] }),
		local('C:\\Program Files\\nodejs\\node.exe', ['C:\\notes\\index.js']),
	],
	['a program alone', inList({ command: '/opt/notes' }), local('/opt/notes', [])],
	[
		'Docker with -e NAME',
		inList({
			command: 'docker',
			args: ['run', '-i', '-e', 'KEY', 'notes'],
			env: { KEY: '${API_KEY}', PORT: 80, DEBUG: false },
		}),
		local('docker', ['run', '-i', '-e', 'KEY', 'notes'], { KEY: 'k1', PORT: '80', DEBUG: 'false' }),
	],
	[
		'mcp-remote, which fills its own header',
		inList({
			command: 'npx',
			args: ['mcp-remote', URL, '--header', 'Authorization:${AUTH}'],
			env: { AUTH: 'Bearer ${API_KEY}' },
		}),
		local('npx', ['mcp-remote', URL, '--header', 'Authorization:${AUTH}'], { AUTH: 'Bearer k1' }),
	],
	[
		'mcp-remote, with a variable',
		inList({ command: 'npx', args: ['mcp-remote', URL, '--header', 'X-Key:${API_KEY}'] }),
		local('npx', ['mcp-remote', URL, '--header', 'X-Key:k1']),
	],
	[
		'JSON inside a variable',
		inList({ command: 'notes', env: { HEADERS: '{"X-Key": "${API_KEY}"}' } }),
		local('notes', [], { HEADERS: '{"X-Key": "k1"}' }),
	],
	[
		'a key in the URL',
		inList({ url: `${URL}?apiKey=\${API_KEY}` }),
		remote({}, 'http', `${URL}?apiKey=k1`),
	],
])('reads the shape of %s', (_shape, config, address) => {
	const text = JSON.stringify(config, null, 2);
	const expected = [{ name: 'notes', address }];
	expect(parsePastedConfig(text, namedIn(text, VARIABLES))).toEqual(expected);
	expect(parsePastedConfig(text.slice(1, -1), namedIn(text, VARIABLES))).toEqual(expected);
	expect(
		parsePastedConfig(
			`### Setup\n\nAdd this:\n\n\`\`\`json\n${text}\n\`\`\``,
			namedIn(text, VARIABLES),
		),
	).toEqual(expected);
});
