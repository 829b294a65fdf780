const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { McpClient } = require('../../../nodes/McpClient/McpClient.node');
const { inTemporaryFolder } = require('../../../nodes/data/temporaryFolders');
const { processState } = require('../../../nodes/util');
const { tempFolder } = require('../../support/cleanup');

test('loading the node removes the copies of an n8n that was killed, and no others', async () => {
	const root = tempFolder();
	const tmpdir = jest.spyOn(os, 'tmpdir').mockReturnValue(root);
	const own = await inTemporaryFolder(os.tmpdir(), async (folder) => path.basename(folder));
	const of = (pid) => own.replace(`-${process.pid}-`, `-${pid}-`);
	const ended = spawnSync(process.execPath, ['-v']).pid;
	const gone = [of(ended), own, 'n8n-mcp-file-old'];
	const kept = [of(process.ppid), `n8n-mcp-file-otherhost-${ended}-a`, 'other-old'];
	for (const name of [...gone, ...kept]) {
		fs.mkdirSync(path.join(root, name, '1'), { recursive: true });
		if (name.endsWith('old')) fs.utimesSync(path.join(root, name), 0, 0);
	}
	delete processState().leftFoldersRemoved;

	new McpClient();
	await processState().leftFoldersRemoved;

	tmpdir.mockRestore();
	expect(fs.readdirSync(root).sort()).toEqual(kept.sort());
});
