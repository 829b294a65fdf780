const { credentialDialog } = require('../../../support/credentialDialog');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { oauthCredential, pressConnect } = require('../../../support/oauthConnect');
const { listen } = require('../../../support/plainServer');
const { waitFor } = require('../../../support/processes');
const { chain, executeTool } = require('../../../support/workflows');
const { startProtectedServer } = require('./protectedServer');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
screenshotAfterEach(() => editor);

test('a user connects in the dialog, and narrows the scopes as the docs say', async () => {
	const site = await startProtectedServer();
	const credential = oauthCredential(site.server.url);
	const { id } = await n8n.createCredential(credential);
	editor ??= await openEditor(n8n);
	const dialog = editor.byId('editCredential-modal');
	const granted = () => [...site.scopesByToken.values()];
	async function connect(button) {
		const before = granted().length;
		await dialog.getByRole('button', { name: button }).first().click();
		await waitFor('a token', () => granted().length > before);
		await waitFor('the window to close', () => editor.page.context().pages().length === 1);
	}

	await editor.visit(`home/credentials/${id}`);
	await connect(/connect/i);
	await editor.visit(`home/credentials/${id}`);
	await editor.parameter('useDynamicClientRegistration').locator('.el-switch').click();

	expect(await editor.input('clientId').inputValue()).toBe('registered');
	expect(await editor.input('serverUrl').inputValue()).toBe(site.server.url);
	expect(await editor.input('scope').inputValue()).toBe('read write');

	await editor.input('scope').fill('read');
	await editor.input('scope').blur();
	await connect('Switch account');

	expect(granted()).toEqual([['read', 'write'], ['read']]);
	const execution = await n8n.run(chain(executeTool('MCP', credential, 'read')));
	expect(execution.json('MCP')[0].result.content[0].text).toBe('Ran read');
});

test('what the errors advise is on the screen, in the same words', async () => {
	const site = await startProtectedServer({ iss: () => 'https://other.example' });
	const credential = oauthCredential(site.server.url);
	const { id } = await n8n.createCredential(credential);
	const step = { ...executeTool('MCP', credential, 'read'), onError: 'continueRegularOutput' };
	const workflow = await n8n.activate(chain(step));
	const call = async () => (await workflow.run()).json('MCP')[0];
	editor ??= await openEditor(n8n);
	async function press(name, within = editor.byId('editCredential-modal')) {
		await within.getByRole('button', { name, exact: true }).first().click();
	}
	async function signIn(button) {
		const before = site.scopesByToken.size;
		await press(button);
		await waitFor('a token', () => site.scopesByToken.size > before);
		await waitFor('the window to close', () => editor.page.context().pages().length === 1);
	}

	await pressConnect(n8n, credential);
	expect((await call()).error).toContain('press Disconnect, then Connect');
	site.iss = undefined;
	await editor.visit(`home/credentials/${id}`);
	await press('Disconnect');
	await press('Disconnect', editor.page.locator('.el-message-box'));
	await signIn('Connect');
	expect(await call()).toHaveProperty('result');

	site.expire();
	site.authority.revoke();
	expect((await call()).error).toContain('press Switch account');
	await editor.visit(`home/credentials/${id}`);
	await signIn('Switch account');
	expect(await call()).toHaveProperty('result');
});

test("with a wrong Server URL, the dialog explains n8n's error", async () => {
	const { origin } = await listen((_, response) => response.writeHead(404).end());
	const { id } = await n8n.createCredential(oauthCredential(`${origin}/wrong`));
	editor ??= await openEditor(n8n);
	const dialog = editor.byId('editCredential-modal');

	await editor.visit(`home/credentials/${id}`);
	await dialog.getByRole('button', { name: 'Connect', exact: true }).click();

	await editor.page.locator('.el-notification').getByText('Failed to discover').waitFor();
	await credentialDialog(editor, n8n).expectInSight(
		'"Failed to discover", no sign-in was found at Server URL',
	);
});
