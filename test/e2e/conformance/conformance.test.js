// The official suite, against the installed package in a real n8n.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ensureN8n } = require('../../../scripts/lib/cache');
const { ROOT } = require('../../../scripts/lib/run');
const { tempFolder } = require('../../support/cleanup');
const { LOOPBACK_ONLY } = require('../../support/servers');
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

test('a client that sends nothing does not pass', async () => {
	const idle = `"${process.execPath}" -e 0`;

	expect(await runScenario('initialize', '2025-11-25', idle)).toMatchObject({ passed: false });
});

describe.each([
	['2026-07-28', 7, 25],
	['2025-11-25', 4, 14],
])('conformance to %s', (revision, plainCount, oauthCount) => {
	const required = requiredScenarios(revision);
	const oauth = required.filter((scenario) => scenario.startsWith('auth/'));
	const plain = required.filter((scenario) => !oauth.includes(scenario));
	const failing = oauth.filter((scenario) => expectedFailure(scenario, revision));

	test('docs/security.md gives the counts', () => {
		const docs = fs.readFileSync(path.join(ROOT, 'docs/security.md'), 'utf8').replace(/ +/g, ' ');

		expect([plain.length, oauth.length]).toEqual([plainCount, oauthCount]);
		expect(docs).toContain(
			`| ${revision} | ${plainCount} of ${plainCount} | ${oauthCount - failing.length} of ${oauthCount} |`,
		);
	});

	test.each(required.filter((scenario) => !failing.includes(scenario)))('%s', async (scenario) => {
		// This one times a reconnection to within 200 ms, which a busy machine can miss.
		let triesLeft = scenario === 'sse-retry' ? 3 : 1;
		let outcome;
		do outcome = await runScenario(scenario, revision);
		while (!outcome.passed && --triesLeft > 0);

		const { passed, failedChecks, error } = outcome;
		expect(passed ? 'passed' : { failedChecks, error }).toBe('passed');
	});

	test.each(failing.map((scenario) => [scenario, expectedFailure(scenario, revision).reason]))(
		'%s fails as expected: %s',
		async (scenario) => {
			const { failedChecks } = await runScenario(scenario, revision);

			expect(failedChecks).toEqual(expectedFailure(scenario, revision).checks.toSorted());
		},
	);
});
