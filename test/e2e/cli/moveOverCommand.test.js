// The command as it is installed with the package.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { bin, name } = require('../../../package.json');
const { tempFolder } = require('../../support/cleanup');
const { sharedN8n } = require('../../support/n8n');

const installed = path.join(sharedN8n().userFolder, '.n8n/nodes/node_modules', name);
const OLD = { name: 'São Paulo', nodes: [{ name: 'Step', type: 'n8n-nodes-mcp.mcpClient' }] };
const OTHER = { name: 'Other', nodes: [{ name: 'Step', type: 'n8n-nodes-base.noOp' }] };
const MOVED = { name: 'São Paulo', nodes: [{ type: `${name}.mcpClient` }] };

function moveOver(files, ...args) {
	const cwd = tempFolder();
	for (const [file, content] of Object.entries(files)) {
		fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
		const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
		fs.writeFileSync(path.join(cwd, file), isRaw ? content : JSON.stringify(content), {
			mode: 0o600,
		});
	}
	const script = path.join(installed, bin['n8n-mcp-move-over']);
	return {
		...spawnSync(process.execPath, [script, ...args], { cwd, encoding: 'utf8' }),
		read: (file) => JSON.parse(fs.readFileSync(path.join(cwd, file), 'utf8')),
		list: (folder = '.') => fs.readdirSync(path.join(cwd, folder)).sort(),
		modeOf: (file) => fs.statSync(path.join(cwd, file)).mode & 0o777,
	};
}

test('one workflow with a byte-order mark goes to a new file, as private as the old', () => {
	const result = moveOver({ 'my flow.json': `\uFEFF${JSON.stringify(OLD)}\r\n` }, 'my flow.json');

	expect(result.status).toBe(0);
	expect(result.read('my flow.moved.json')).toMatchObject(MOVED);
	expect(result.modeOf('my flow.moved.json')).toBe(0o600);
});

test('of a list or a folder, only what was moved is written', () => {
	const list = moveOver({ 'all.json': [OTHER, OLD] }, 'all.json', 'out/new.json');
	const folder = moveOver({ 'all/1.json': OLD, 'all/2.json': OTHER, 'all/notes.txt': 'x' }, 'all/');

	expect(list.read('out/new.json')).toMatchObject([MOVED]);
	expect(list.read('all.json')).toEqual([OTHER, OLD]);
	expect(folder.list('all.moved')).toEqual(['1.json']);
	expect(folder.stdout).toContain('n8n import:workflow --separate');
});

test('an export with nothing to move says so', () => {
	const result = moveOver({ 'a.json': OTHER }, 'a.json');

	expect([result.status, result.list()]).toEqual([0, ['a.json']]);
	expect(result.stdout).toContain('nothing to move');
});

test.each(['a.json', 'b.json'])('%s is not overwritten', (output) => {
	const files = { 'a.json': OLD, 'b.json': OTHER };
	const result = moveOver(files, 'a.json', output);

	expect([result.status, result.read(output)]).toEqual([1, files[output]]);
	expect(result.stderr).toContain('exists already');
});

test.each([
	['is not valid JSON', '[{"data": hunter2'],
	['is not UTF-8', Buffer.from(`\uFEFF${JSON.stringify(OLD)}`, 'utf16le')],
	['is not an export', { mcpServers: {} }],
	['is nested deeper than the limit', `${'['.repeat(2000)}${']'.repeat(2000)}`],
])('a file that %s is named, not quoted, and nothing is written', (cause, content) => {
	const result = moveOver({ 'all/1.json': OLD, 'all/2.json': content }, 'all');

	expect([result.status, result.list()]).toEqual([1, ['all']]);
	expect(result.stderr).toContain(`2.json ${cause}`);
	expect(result.stderr).not.toContain('hunter2');
});
