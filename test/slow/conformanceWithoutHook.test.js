// The OAuth scenarios of the official suite, in an n8n without the registration hook.
const { requiredScenarios, testScenarios, usesOAuth } = require('../e2e/mcp/conformance/scenarios');
const { START_TIMEOUT, startN8n } = require('../support/n8n');

beforeAll(async () => {
	const { url, cookie } = await startN8n();
	process.env.E2E_N8N = JSON.stringify({ url, cookie });
}, START_TIMEOUT);

describe.each(['2026-07-28', '2025-11-25'])('conformance to %s', (revision) => {
	testScenarios(requiredScenarios(revision).filter(usesOAuth), revision, { hasHook: false });
});
