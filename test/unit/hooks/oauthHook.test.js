const fs = require('node:fs');
const path = require('node:path');
const { oauth2 } = require('../../../hooks/oauthRegistration');
const { ROOT } = require('../../../scripts/lib/run');

test.each([
	['http://localhost:5678', 'native'],
	['http://127.0.0.1:5678', 'native'],
	['http://[::1]:5678', 'native'],
	['https://n8n.example.com', 'web'],
	['https://localhost.example.com', 'web'],
])('an n8n at %s registers as a %s application', (origin, type) => {
	const registration = { redirect_uris: [`${origin}/rest/oauth2-credential/callback`] };

	oauth2.dynamicClientRegistration[0](registration);

	expect(registration.application_type).toBe(type);
});

test.each(['docker-compose.yml', 'docker-compose.queue.yml'])(
	'%s mounts the hook where n8n is told to find it',
	(file) => {
		const yaml = fs.readFileSync(path.join(ROOT, 'examples', file), 'utf8');
		const [, source, target] = /source: (.+)\n +target: (.+)/.exec(yaml);

		expect(require(path.join(ROOT, 'examples', source)).oauth2).toBe(oauth2);
		expect(yaml).toContain(`EXTERNAL_HOOK_FILES: ${target}\n`);
	},
);
