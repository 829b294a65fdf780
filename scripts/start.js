// `npm start`: a throwaway n8n with this package, the sample server, a stand-in model and the examples.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { ensureN8n } = require('./lib/cache');
const { buildTarball, ensureDependencies, installCommunityPackage } = require('./lib/package');
const { runScript, step } = require('./lib/run');

const N8N_USUAL_PORT = 5678;

runScript(async () => {
	await ensureDependencies();
	await ensureN8n();
	// These need the dependencies that were just installed.
	const { importExamples, tryExamples } = require('./lib/examples');
	const { createApi } = require('./lib/n8n-api');
	const { launchN8n } = require('./lib/n8n-process');
	const { startStandInModel } = require('./lib/stand-in-model');

	const userFolder = fs.mkdtempSync(path.join(os.tmpdir(), 'n8n-mcp-toolkit-'));
	process.on('exit', () => fs.rmSync(userFolder, { recursive: true, force: true, maxRetries: 3 }));
	let stop = async () => {};
	let stopping = false;
	for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
		process.on(signal, () => {
			stopping = true;
			stop().then(() => process.exit());
		});
	}

	const installed = await step('Building the package', async () =>
		installCommunityPackage(await buildTarball(userFolder), userFolder),
	);
	const env = { EXTERNAL_HOOK_FILES: path.join(installed, 'hooks/oauthRegistration.js') };
	const n8n = await step('Starting n8n', () =>
		launchN8n({ userFolder, env, preferredPort: N8N_USUAL_PORT }),
	);
	stop = n8n.stop;

	const api = createApi(n8n);
	const model = await startStandInModel();
	const workflowIds = await importExamples(api, model.url);
	console.log(`
${await tryExamples(api, workflowIds)}

The ${Object.keys(workflowIds).length} example workflows need no key. A note on each says what to try.
The editor is at ${n8n.url}
Sign in as ${n8n.owner.email} with the password ${n8n.owner.password}
Press Ctrl-C to stop. This n8n is then deleted, so download any workflow that you want to keep.`);

	await n8n.exited;
	if (!stopping) throw new Error(`n8n has ended. Its log ends:\n${n8n.log().slice(-3000)}`);
});
