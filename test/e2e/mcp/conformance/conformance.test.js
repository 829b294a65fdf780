// The official suite, against the installed package in a real n8n that has the registration hook.
// test/slow/conformanceWithoutHook.test.js runs its OAuth part in one that has not.
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../../../../scripts/lib/run');
const { expectedFailure } = require('./expectedFailures');
const { requiredScenarios, runScenario, testScenarios, usesOAuth } = require('./scenarios');

test('a client that sends nothing does not pass', async () => {
	const idle = `"${process.execPath}" -e 0`;

	expect(await runScenario('initialize', '2025-11-25', idle)).toMatchObject({ passed: false });
});

describe.each([
	['2026-07-28', ['7 of 7', '0 of 25', '13 of 25']],
	['2025-11-25', ['4 of 4', '9 of 14', '9 of 14']],
])('conformance to %s', (revision, counts) => {
	const required = requiredScenarios(revision);

	test('docs/security.md gives the counts', () => {
		const docs = fs.readFileSync(path.join(ROOT, 'docs/security.md'), 'utf8').replace(/ +/g, ' ');
		const count = (scenarios, hasHook) =>
			`${scenarios.filter((one) => !expectedFailure(one, revision, { hasHook })).length} of ${scenarios.length}`;
		const oauth = required.filter(usesOAuth);
		const plain = required.filter((scenario) => !usesOAuth(scenario));

		expect([count(plain), count(oauth, false), count(oauth, true)]).toEqual(counts);
		expect(docs).toContain(`| ${revision} | ${counts.join(' | ')} |`);
	});

	testScenarios(required, revision, { hasHook: true });
});
