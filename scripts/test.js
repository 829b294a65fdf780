// `npm test`: installs what is missing, then runs jest with the given arguments.
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { ensureDependencies } = require('./lib/package');
const { ROOT, runScript } = require('./lib/run');

runScript(async () => {
	await ensureDependencies();
	const jest = path.join(ROOT, 'node_modules/jest/bin/jest.js');
	const { status } = spawnSync(process.execPath, [jest, ...process.argv.slice(2)], {
		cwd: ROOT,
		stdio: 'inherit',
	});
	process.exitCode = status ?? 1;
});
