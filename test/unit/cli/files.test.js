// n8n imports credentials from a list, or with --separate from a folder of one kind, one to a file.
const fs = require('node:fs');
const path = require('node:path');
const { moveExport } = require('../../../cli/moveExport');
const { tempFolder } = require('../../support/cleanup');

const WORKFLOW = { name: 'Flow', nodes: [{ name: 'Step', type: 'n8n-nodes-mcp.mcpClient' }] };
const CREDENTIAL = { id: '7', name: 'Mine', type: 'mcpClientApi', data: { command: 'npx' } };
const MOVED_WORKFLOW = { nodes: [{ type: 'n8n-nodes-mcp-toolkit.mcpClient' }] };
const MOVED_CREDENTIAL = { type: 'mcpToolkitStdioApi' };

function move(files, input = 'all') {
	const root = tempFolder();
	const at = (file) => path.join(root, file);
	fs.mkdirSync(at('all'), { mode: 0o700 });
	for (const [name, content] of Object.entries(files)) {
		fs.writeFileSync(at(`all/${name}`), JSON.stringify(content));
	}
	const printed = moveExport(at(input), undefined, false).join('\n');
	return {
		commands: printed.replaceAll(`${root}/`, '').match(/n8n import:.*/g),
		read: (file) => JSON.parse(fs.readFileSync(at(file), 'utf8')),
		modeOf: (file) => fs.statSync(at(file)).mode & 0o777,
	};
}

test('one credential on its own is written as a list', () => {
	const { commands, read } = move({ '7.json': CREDENTIAL }, 'all/7.json');

	expect(commands).toEqual(['n8n import:credentials --input="all/7.moved.json"']);
	expect(read('all/7.moved.json')).toMatchObject([MOVED_CREDENTIAL]);
});

test('one workflow on its own stays as the editor imports it', () => {
	const { read } = move({ 'a.json': WORKFLOW }, 'all/a.json');

	expect(read('all/a.moved.json')).toMatchObject(MOVED_WORKFLOW);
});

test.each([
	['credentials', CREDENTIAL, MOVED_CREDENTIAL],
	['workflow', WORKFLOW, MOVED_WORKFLOW],
])('a folder from export:%s --separate is imported whole', (kind, entry, moved) => {
	const { commands, read } = move({ '1.json': entry, '2.json': entry });

	expect(commands).toEqual([`n8n import:${kind} --separate --input="all.moved"`]);
	expect(read('all.moved/2.json')).toMatchObject(moved);
});

test.each([
	['lists', { 'a.json': [WORKFLOW], 'b.json': [CREDENTIAL] }],
	['both kinds', { 'a.json': WORKFLOW, 'b.json': CREDENTIAL }],
])('a folder of %s is imported file by file, credentials first', (_, files) => {
	const { commands, read } = move(files);

	expect(commands).toEqual([
		'n8n import:credentials --input="all.moved/b.json"',
		'n8n import:workflow --input="all.moved/a.json"',
	]);
	expect(read('all.moved/b.json')).toMatchObject([MOVED_CREDENTIAL]);
});

test('a folder with one list of workflows is not imported with --separate', () => {
	expect(move({ 'a.json': [WORKFLOW] }).commands).toEqual([
		'n8n import:workflow --input="all.moved/a.json"',
	]);
});

test('the new folder is as private as the old', () => {
	expect(move({ '7.json': CREDENTIAL }).modeOf('all.moved')).toBe(0o700);
});
