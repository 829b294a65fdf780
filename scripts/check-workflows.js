// Checks the GitHub workflows with actionlint. Nothing is run.
const fs = require('node:fs');
const path = require('node:path');
const { ensureCondaProgram } = require('./lib/cache');
const { ROOT, run, runScript } = require('./lib/run');

runScript(async () => {
	const folder = path.join(ROOT, '.github/workflows');
	const files = fs.readdirSync(folder).map((file) => path.join(folder, file));
	const actionlint = await ensureCondaProgram({
		folder: 'actionlint-1.7.12',
		spec: 'actionlint=1.7.12',
		program: 'actionlint',
		advice: 'Run actionlint in the checkout.',
	});
	await run(actionlint, files, { cwd: ROOT });
	console.log(`${files.length} GitHub workflows are valid`);
});
