const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const fc = require('fast-check');
const {
	formatCommandLine,
	parseCommandLine,
	splitArguments,
} = require('../../../nodes/settings/commandLine');
const {
	SAVED_FORMS,
	SEEDED,
	anyText,
	expectSettingsOrFault,
	refusal,
	visibleText,
} = require('./support');

test.each([
	'-y pkg',
	'-y\u00A0pkg',
	'["-y", "pkg"]',
	"['-y', 'pkg',]",
	'"-y", "pkg"',
	'"-y",\n"pkg",',
	'"-y" "pkg"',
	'[“-y”, “pkg”]',
	'"args": ["-y", "pkg"],',
	'{"args": ["-y", "pkg"]}',
	'args = ["-y", "pkg"]',
	'-y, pkg',
	'[-y, pkg]',
	'-y\npkg',
	'-y,\npkg',
	'- "-y"\n- pkg',
	'-y \\\n  pkg',
	'-y ^\r\n  pkg',
	'-y \\   pkg',
])('reads two arguments from %j', (text) => {
	expect(splitArguments(text)).toEqual(['-y', 'pkg']);
});

test.each([
	['', []],
	['[]', []],
	['["--dir=D:\\temp\\new", ".\\new\\tools"]', ['--dir=D:\\temp\\new', '.\\new\\tools']],
	['["--dir=D:\\\\temp", ".\\\\new"]', ['--dir=D:\\temp', '.\\new']],
	[
		'-y  pkg --root "/Team Docs" D:\\data\\in',
		['-y', 'pkg', '--root', '/Team Docs', 'D:\\data\\in'],
	],
	['--filter a|b $USER *.md', ['--filter', 'a|b', '$USER', '*.md']],
	['--root “/Team Docs” --name=‘a b’', ['--root', '/Team Docs', '--name=a b']],
	[
		'"D:\\My Data\\" "\\\\host\\a b" D:\\in\\ x',
		['D:\\My Data\\', '\\\\host\\a b', 'D:\\in\\', 'x'],
	],
	['["C:\\temp\\new", "D:\\\\in", 8080]', ['C:\\temp\\new', 'D:\\in', '8080']],
	['/Team\\ Docs', ['/Team Docs']],
	['--prefix "" x', ['--prefix', '', 'x']],
	["/home/o'brien /home/d'arcy", ["/home/o'brien", "/home/d'arcy"]],
	['--config {"a": "b c"} x', ['--config', '{"a": "b c"}', 'x']],
	['--config "{\\"a\\": 1}"', ['--config', '{"a": 1}']],
	['--tools a,b [::1]:80', ['--tools', 'a,b', '[::1]:80']],
	['--root\n/Team Docs\n--name=My Name', ['--root', '/Team Docs', '--name=My Name']],
	['-y pkg\n--root "/Team Docs"', ['-y', 'pkg', '--root', '/Team Docs']],
	['--header\nAuthorization: Bearer t1', ['--header', 'Authorization: Bearer t1']],
	['-c "a\nb"', ['-c', 'a\nb']],
])('reads the arguments %j', (text, expected) => {
	expect(splitArguments(text)).toEqual(expected);
});

test.each(SAVED_FORMS)('reads one argument a line with %s', (_form, save) => {
	expect(splitArguments(save('-y\npkg\n"/Team Docs"'))).toEqual(['-y', 'pkg', '/Team Docs']);
});

test.each([
	['npx -y pkg', ''],
	[' npx ', '-y pkg'],
	['npx -y', 'pkg'],
	['"npx"', '-y pkg'],
	['"npx",', '"-y", "pkg"'],
	['$ npx -y pkg', ''],
	['`npx -y pkg`', ''],
	['```bash\n# start it\nnpx -y \\\n  pkg\n```', ''],
	['["npx", "-y", "pkg"]', ''],
	['cmd', '/c npx -y pkg'],
	['cmd /c "npx -y pkg"', ''],
])('runs npx with two arguments for %j and %j', (command, args) => {
	expect(parseCommandLine(command, args)).toEqual({ command: 'npx', args: ['-y', 'pkg'] });
});

test.each(['"C:\\Program Files\\nodejs\\npx.cmd" -y', 'C:\\Program Files\\nodejs\\npx.cmd -y'])(
	'keeps the Windows path in %j',
	(text) => {
		expect(parseCommandLine(text, '')).toEqual({
			command: 'C:\\Program Files\\nodejs\\npx.cmd',
			args: ['-y'],
		});
	},
);

test('runs a file whose path has spaces', () => {
	const folder = mkdtempSync(join(tmpdir(), 'command-'));
	const command = join(folder, 'My Tools', 'server');
	try {
		mkdirSync(join(folder, 'My Tools'));
		writeFileSync(command, '');
		expect(parseCommandLine(command, '')).toEqual({ command, args: [] });
		expect(parseCommandLine(`${command} --stdio`, 'x')).toEqual({
			command,
			args: ['--stdio', 'x'],
		});
		expect(parseCommandLine('My Tools/server', '', folder).command).toBe('My Tools/server');
	} finally {
		rmSync(folder, { recursive: true });
	}
});

test.each([
	['', '-y s3cret', /^Command is empty/],
	[' https://example.test/mcp?key=s3cret ', '', /HTTP Streamable credential/],
	['{"mcpServers": {"a": {"command": "s3cret"}}}', '', /^Command .*Pasted Configuration/],
	['npx', '"command": "npx", "args": ["s3cret"]', /^Arguments .*Pasted Configuration/],
	['TOKEN=s3cret npx pkg', '', /Environment Variables/],
	['cd /srv && node s3cret.js', '', /no shell runs/],
	['npx', '-y\n--key "s3cret', /^Arguments, line 2: a quote is not closed/],
	['npx', '["-y"\n"s3cret"]', /^Arguments, line 2.*comma/],
	['npx', 'pkg —key s3cret', /long dash/],
	['npx', '["s3cret\\u0000"]', /null character/],
	['claude mcp add notes -- npx s3cret', '', /^Command .*Pasted Configuration/],
	['claude', 'mcp add notes -- npx s3cret', /^Command .*Pasted Configuration/],
	['[mcp_servers.a] command = "s3cret"', '', /^Command .*Pasted Configuration/],
])('refuses %j with %j, quoting neither', (command, args, expected) => {
	const message = refusal(() => parseCommandLine(command, args));
	expect(message).toMatch(expected);
	expect(message).not.toContain('s3cret');
});

test('prints a command line with quotes only where they are needed', () => {
	expect(formatCommandLine('npx', ['-y', '@a/b', '/Team Docs', 'D:\\in', '', '{"a":1}'])).toBe(
		'npx -y @a/b "/Team Docs" D:\\in "" \'{"a":1}\'',
	);
});

test('a printed command line reads back the same', () => {
	const word = fc.oneof(visibleText, anyText).filter((text) => !text.includes('\0'));
	const commands = fc.constantFrom(
		'npx',
		'/opt/My Tools/server',
		'C:\\Program Files\\a.exe',
		'C:\\a.exe',
	);
	fc.assert(
		fc.property(commands, fc.array(word, { maxLength: 4 }), (command, args) => {
			expect(parseCommandLine(formatCommandLine(command, args), '')).toEqual({ command, args });
		}),
		{ ...SEEDED, numRuns: 3000 },
	);
});

test('any text gives a command line or a fault', () => {
	expectSettingsOrFault(
		fc.tuple(fc.oneof(fc.constant('npx'), anyText), anyText),
		([command, args]) => parseCommandLine(command, args),
		({ command, args }) => {
			expect(command.trim()).not.toBe('');
			for (const word of [command, ...args]) expect(word).not.toContain('\0');
		},
	);
});
