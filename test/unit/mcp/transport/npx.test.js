// Which command lines start without npx. test/e2e/mcp/npx.test.js holds the folder's layout to npm's.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { withoutNpx } = require('../../../../nodes/mcp/transport/stdio/npx');
const { tempFolder } = require('../../../support/cleanup');

function installed(spec, { bin = { tool: 'a.js' }, without } = {}) {
	const home = tempFolder();
	const hash = createHash('sha512').update(spec).digest('hex').slice(0, 16);
	const files = {
		'tool/package.json': JSON.stringify({ version: '1.0.0', bin }),
		'.bin/tool': '',
		'.bin/other': '',
		'.package-lock.json': '{}',
	};
	for (const [name, text] of Object.entries(files).filter(([name]) => name !== without)) {
		const file = path.join(home, '.npm/_npx', hash, 'node_modules', name);
		fs.mkdirSync(path.dirname(file), { recursive: true });
		fs.writeFileSync(file, text);
	}
	const start = (...args) => withoutNpx({ command: 'npx', args, env: { HOME: home }, cwd: home });
	return { home, start, programOf: (...args) => path.basename(start(...args).program.command) };
}

test.each([
	['-y tool@1.0.0 --port 3', 'tool'],
	['tool@1.0.0', 'tool'],
	['--yes --quiet tool@1.0.0', 'tool'],
	['-p tool@1.0.0 other', 'npx'],
	['--registry=http://127.0.0.1 tool@1.0.0', 'npx'],
	['tool@1.0.0 -- a', 'npx'],
	['tool@2.0.0', 'npx'],
	['github:made-up/tool', 'npx'],
	['./tool', 'npx'],
])('npx %s starts %s', (line, program) => {
	expect(installed('tool@1.0.0').programOf(...line.split(' '))).toBe(program);
});

test.each([
	['its only program', { bin: { other: 'a.js' } }, 'other'],
	['the program of its name', { bin: { other: 'a.js', tool: 'b.js' } }, 'tool'],
	['npx, if no program is the plain choice', { bin: { other: 'a.js', third: 'b.js' } }, 'npx'],
	['npx, if the install is unfinished', { without: '.package-lock.json' }, 'npx'],
])('a package starts %s', (_, options, program) => {
	expect(installed('tool@1.0.0', options).programOf('tool@1.0.0')).toBe(program);
});

test("a package of the working folder's project is left to npx", () => {
	const { home, programOf } = installed('tool@1.0.0');
	fs.mkdirSync(path.join(home, 'node_modules/tool'), { recursive: true });

	expect(programOf('tool@1.0.0')).toBe('npx');
});

test.each(['tool', 'tool@latest', 'tool@^1'])('%s is resolved again after an hour', (spec) => {
	const { start, programOf } = installed(spec);
	expect(programOf(spec)).toBe('npx');
	start(spec).onAnswer();
	expect(programOf(spec)).toBe('tool');

	const now = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_001);
	const later = programOf(spec);
	now.mockRestore();

	expect(later).toBe('npx');
});
