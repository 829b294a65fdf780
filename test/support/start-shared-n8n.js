// Jest's globalSetup for the e2e project: one build and one n8n for the whole run.
const { ensureN8n } = require('../../scripts/lib/cache');
const { buildTarball, installCommunityPackage } = require('../../scripts/lib/package');
const { step } = require('../../scripts/lib/run');
const { cleanUp, tempFolder } = require('./cleanup');
const { startN8n } = require('./n8n');

module.exports = async () => {
	await ensureN8n();
	await step('\nBuilding the package and starting n8n', async () => {
		try {
			process.env.E2E_TARBALL = await buildTarball(tempFolder());
			const userFolder = tempFolder();
			const installed = await installCommunityPackage(process.env.E2E_TARBALL, userFolder);
			const env = {
				// As the compose files set it up.
				EXTERNAL_HOOK_FILES: `${installed}/hooks/oauthRegistration.js`,
				// It talks to loopback alone, and its servers start sooner without them.
				NODE_EXTRA_CA_CERTS: undefined,
				// Else each publication makes isolates that it never uses, a third of a short test's time.
				N8N_EXPRESSION_ENGINE_LAZY_ACQUIRE: 'true',
			};
			const { url, cookie, owner, pid, logFile } = await startN8n({ userFolder, env });
			process.env.E2E_N8N = JSON.stringify({ url, cookie, owner, pid, logFile, userFolder });
		} catch (error) {
			await cleanUp();
			throw error;
		}
	});
	// Jest does not promise that its teardown gets the same instance of a module.
	globalThis.stopSharedN8n = cleanUp;
};
