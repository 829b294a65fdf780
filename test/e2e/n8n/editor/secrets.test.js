// Entering, hiding, changing and removing a secret in the dialog of a credential.
const { credentialDialog } = require('../../../support/credentialDialog');
const { configCredential, withFields } = require('../../../support/credentials');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { startOddServer } = require('../../../support/oddServers');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let dialog;

beforeAll(async () => {
	editor = await openEditor(n8n);
	dialog = credentialDialog(editor, n8n);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

const lastStart = (server) => server.events('start').at(-1);
const lastHeaders = (server) => server.events('request').at(-1).headers;

test('a key in a pasted block is met with a warning, whose advice hides it', async () => {
	const server = await startOddServer();
	const block = (key) =>
		JSON.stringify(
			{ mcpServers: { notes: { ...server.entry, env: { NOTES_KEY: key } } } },
			null,
			2,
		);
	const credential = configCredential('{}');
	await dialog.open(credential);

	await dialog.fill({ config: block('secret-1') });
	expect(await dialog.saveAndTest()).toBe('OK');
	await dialog.expectInSight('WARNING: Configuration seems to hold a key');
	await editor.screenshot('credential-key-warning');

	await dialog.fill({ config: block('<YOUR_API_KEY>') });
	expect(await dialog.saveAndTest()).toMatch(/placeholder <YOUR_API_KEY>.*named NOTES_KEY/);
	await dialog.fill({ variableName1: 'NOTES_KEY', variableValue1: 'secret-2' });
	expect(await dialog.saveAndTest()).toBe('OK');

	await dialog.open(credential);
	expect(lastStart(server).env.NOTES_KEY).toBe('secret-2');
	expect(await dialog.warning.count()).toBe(0);
	expect(await dialog.readable(credential)).not.toContain('secret-');
});

test('a key in Arguments is met with a warning, and variables hold one value each', async () => {
	const server = await startOddServer();
	const args = (key) => `"${server.entry.args.join('" "')}" --api-key ${key}`;
	await dialog.open(server.credential);

	await dialog.fill({ args: args('sk-1') });
	expect(await dialog.saveAndTest()).toBe('OK');
	await dialog.expectInSight('WARNING: Arguments seems to hold a key');

	await dialog.fill({
		args: args('${API_KEY}'),
		environmentName1: '# Set READ_ONLY=false to allow writes\nAPI_KEY=abc',
	});
	await dialog.warning.getByText('Variable 1 Name holds more than a name').waitFor();
	expect(await dialog.saveAndTest()).toMatch(/^Variable 1 Name holds more than a name/);
	for (const environmentValue1 of ['API_KEY=nk-1\nnotes_region=eu', 'nk-1\nREGION=eu']) {
		await dialog.fill({ environmentName1: 'API_KEY', environmentValue1 });
		expect(await dialog.saveAndTest()).toMatch(/^Variable 1 Value holds a name as well/);
	}
	await dialog.fill({ environmentValue1: '{{NOTES_KEY}}' });
	expect(await dialog.saveAndTest()).toContain('placeholder {{NOTES_KEY}}');

	const pem = '-----BEGIN KEY-----\nsecret-2\n-----END KEY-----';
	await editor.choose('environmentCount', '2 Variables');
	await dialog.fill({
		environmentValue1: 'secret-1',
		environmentName2: 'PEM',
		environmentValue2: pem,
	});
	expect(await dialog.saveAndTest()).toBe('OK');
	await dialog.open(server.credential);
	expect(lastStart(server)).toMatchObject({ args: ['--api-key', 'secret-1'], env: { PEM: pem } });
	expect(await dialog.readable(server.credential)).not.toContain('secret-');
});

test('a token, a header and a key in the URL are each hidden, changed and removed alone', async () => {
	const server = await startOddServer({ transport: 'http' });
	await dialog.open(server.credential);

	await dialog.fill({ httpStreamUrl: `${server.url}?key=secret-0` });
	await dialog.expectInSight('WARNING: URL seems to hold a key');
	await dialog.fill({
		httpStreamUrl: `${server.url}?key=\${KEY}`,
		urlKey: 'secret-0',
		bearerToken: 'Authorization=Bearer secret-1\ntenant=acme',
	});
	expect(await dialog.saveAndTest()).toMatch(/^Bearer Token holds a space/);
	await editor.choose('headerCount', '2 Headers');
	await dialog.fill({
		bearerToken: 'Authorization: Bearer secret-1',
		headerName1: 'X-A',
		headerValue1: 'secret-a',
		headerName2: 'X-B',
		headerValue2: 'secret-b',
	});
	expect(await dialog.saveAndTest()).toBe('OK');
	expect(lastHeaders(server)).toMatchObject({
		authorization: 'Bearer secret-1',
		'x-a': 'secret-a',
	});

	await dialog.open(server.credential);
	expect(await dialog.readable(server.credential)).not.toContain('secret-');
	await editor.screenshot('credential-headers');
	await editor.input('bearerToken').click();
	await editor.page.keyboard.type('secret-2');
	await dialog.fill({ headerName1: '' });
	expect(await dialog.saveAndTest()).toBe('OK');
	expect(lastHeaders(server)).toMatchObject({
		authorization: 'Bearer secret-2',
		'x-b': 'secret-b',
	});
	expect(lastHeaders(server)).not.toHaveProperty('x-a');
});

test('of the headers that 0.1.0 saved, one is changed, one removed and the rest kept', async () => {
	const server = await startOddServer({ transport: 'http' });
	const credential = withFields(server.credential, {
		headers: 'Authorization: Bearer secret-1 X-A: secret-a X-B: secret-b',
		headerChanges: '{"Authorization": "Bearer secret-2",}',
	});
	await dialog.open(credential);
	expect(lastHeaders(server).authorization).toBe('Bearer secret-2');
	expect(await dialog.readable(credential)).not.toContain('secret-');
	await editor.screenshot('credential-text-list');

	await editor.choose('headerCount', '1 Header');
	await dialog.fill({ bearerToken: 'secret-3', headerName1: 'X-A' });
	expect(await dialog.saveAndTest()).toBe('OK');
	await dialog.open(credential);
	expect(lastHeaders(server)).toMatchObject({
		authorization: 'Bearer secret-3',
		'x-b': 'secret-b',
	});
	expect(lastHeaders(server)).not.toHaveProperty('x-a');

	// Each of these fields goes away once it is empty.
	for (const name of ['headers', 'headerChanges']) {
		await editor.input(name).fill('');
		await editor.parameter(name).waitFor({ state: 'hidden' });
	}
	await dialog.fill({ headerName1: '' });
	expect(await dialog.saveAndTest()).toBe('OK');
	await dialog.open(credential);
	expect(lastHeaders(server)).not.toHaveProperty('x-b');
	expect(await dialog.box.innerText()).not.toContain('as Text');
});
