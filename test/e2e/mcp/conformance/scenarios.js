// Runs the official suite against the n8n that E2E_N8N names.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ensureN8n } = require('../../../../scripts/lib/cache');
const { ROOT } = require('../../../../scripts/lib/run');
const { tempFolder } = require('../../../support/cleanup');
const { LOOPBACK_ONLY } = require('../../../support/servers');
const { expectedFailure } = require('./expectedFailures');

const SUITE = path.join(ROOT, 'node_modules/@modelcontextprotocol/conformance');
const USER = `"${process.execPath}" "${require.resolve('./user')}"`;

function requiredScenarios(revision) {
	const yaml = fs.readFileSync(path.join(SUITE, `requirements/${revision}.yaml`), 'utf8');
	return /^client:\n((?: +[-#].*\n)+)/m.exec(yaml)[1].match(/(?<=^ +- )\S+/gm);
}

/** Whether the scenario passed, with the ids of the checks that failed. */
async function runScenario(scenario, revision, client = USER) {
	// The suite needs Node 22 or later, as n8n does.
	const { node } = await ensureN8n();
	const folder = tempFolder();
	const args = ['-r', LOOPBACK_ONLY, path.join(SUITE, 'dist/index.js'), 'client'];
	args.push('--command', client, '--scenario', scenario, '--spec-version', revision);
	args.push('--timeout', '50000', '--output-dir', folder);
	const isAccepted = await new Promise((resolve) => {
		execFile(node, args, { env: process.env, maxBuffer: 2 ** 26 }, (error) => resolve(!error));
	});
	const files = fs.readdirSync(folder, { recursive: true });
	const read = (name) =>
		fs.readFileSync(
			path.join(
				folder,
				files.find((file) => file.endsWith(name)),
			),
			'utf8',
		);
	const checks = JSON.parse(read('checks.json'));
	const idsOf = (...statuses) => [
		...new Set(checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id)),
	];
	const failedChecks = idsOf('FAILURE', 'WARNING').sort();
	// In some scenarios the suite accepts a client that sends nothing.
	const passed = isAccepted && failedChecks.length === 0 && idsOf('SUCCESS').length > 0;
	return { passed, failedChecks, error: read('stderr.txt') };
}

/** One test for each scenario: it passes, or fails in just the checks that are listed for it. */
function testScenarios(scenarios, revision, setUp) {
	const failureOf = (scenario) => expectedFailure(scenario, revision, setUp);
	for (const scenario of scenarios.filter((one) => !failureOf(one))) {
		test(
			scenario,
			async () => {
				// This one times a reconnection to within 200 ms, which the files that run beside it can delay.
				let triesLeft = scenario === 'sse-retry' ? 10 : 1;
				let outcome;
				do outcome = await runScenario(scenario, revision);
				while (!outcome.passed && --triesLeft > 0);

				const { passed, failedChecks, error } = outcome;
				expect(passed ? 'passed' : { failedChecks, error }).toBe('passed');
			},
			300_000,
		);
	}
	for (const scenario of scenarios.filter(failureOf)) {
		test(`${scenario} fails as expected: ${failureOf(scenario).reason}`, async () => {
			const { failedChecks } = await runScenario(scenario, revision);

			expect(failedChecks).toEqual(failureOf(scenario).checks.toSorted());
		});
	}
}

const usesOAuth = (scenario) => scenario.startsWith('auth/');

module.exports = { requiredScenarios, runScenario, testScenarios, usesOAuth };
