const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../support/editor');
const { sharedN8n } = require('../../support/n8n');
const { oauthCredential } = require('../../support/oauthConnect');
const { waitFor } = require('../../support/processes');
const { chain, executeTool } = require('../../support/workflows');
const { startProtectedServer } = require('./protectedServer');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
screenshotAfterEach(() => editor);

test('a user connects in the dialog, and narrows the scopes as the docs say', async () => {
	const site = await startProtectedServer();
	const credential = oauthCredential(site.server.url);
	const { id } = await n8n.createCredential(credential);
	editor = await openEditor(n8n);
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
	await connect(/reconnect|switch account/i);

	expect(granted()).toEqual([['read', 'write'], ['read']]);
	const execution = await n8n.run(chain(executeTool('MCP', credential, 'read')));
	expect(execution.json('MCP')[0].result.content[0].text).toBe('Ran read');
});
