// Checks that each docker-compose file in examples/ is valid. Nothing is built or run.
const fs = require('node:fs');
const path = require('node:path');
const { ensureCondaProgram } = require('./lib/cache');
const { ROOT, run, runScript } = require('./lib/run');

runScript(async () => {
	const examples = path.join(ROOT, 'examples');
	const files = fs
		.readdirSync(examples, { recursive: true, encoding: 'utf8' })
		.filter((file) => /compose.*\.ya?ml$/.test(file));
	if (files.length === 0) throw new Error('examples/ holds no docker-compose file.');

	const compose = await ensureCondaProgram({
		folder: 'docker-compose',
		spec: 'docker-compose',
		program: 'docker-compose',
		advice: 'Run `docker compose -f <file> config` on each compose file in examples/.',
	});
	for (const file of files) {
		await run(compose, ['--file', path.join(examples, file), 'config', '--quiet']);
		console.log(`examples/${file} is valid`);
	}
});
