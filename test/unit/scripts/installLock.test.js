const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { makeOnce } = require('../../../scripts/lib/lock');
const { tempFolder } = require('../../support/cleanup');

function install() {
	const folder = path.join(tempFolder(), 'program');
	const make = jest.fn(() => fs.promises.mkdir(folder));
	const ask = (how = make) => makeOnce(folder, () => fs.existsSync(folder), how);
	return { folder, make, ask };
}

test('of several that ask at once, one installs', async () => {
	const { make, ask } = install();

	await Promise.all([ask(), ask(), ask()]);

	expect(make).toHaveBeenCalledTimes(1);
});

test('an install that failed or was killed does not block the next', async () => {
	const { folder, make, ask } = install();
	await expect(ask(() => Promise.reject(new Error('No network')))).rejects.toThrow('No network');
	const { pid: ended } = spawnSync(process.execPath, ['-e', '0']);
	fs.symlinkSync(String(ended), `${folder}.lock`);

	await ask();

	expect(make).toHaveBeenCalledTimes(1);
});
