const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../support/editor');
const { sharedN8n } = require('../../support/n8n');
const { startServer } = require('../../support/servers');
const { chain, executeTool, node, PACKAGE } = require('../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let dialog;

beforeAll(async () => {
	editor = await openEditor(n8n);
	dialog = editor.byId('editCredential-modal');
	const { id } = await n8n.createWorkflow(chain(node('Client', `${PACKAGE}.mcpClient`)));
	await editor.visit(`workflow/${id}`);
	await editor.openNode('Client');
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

test.each([
	['HTTP Streamable', 'httpStreamUrl', 'URL'],
	['Server-Sent Events', 'sseUrl', 'URL'],
	['Pasted Configuration', 'config', 'Configuration'],
	['OAuth2', 'serverUrl', 'Server URL'],
	['Command Line', 'command', 'Command'],
])('the %s dialog requires one field, which starts empty', async (type, field, label) => {
	await editor.chooseConnection(type);
	await editor.newCredential();

	expect(await editor.input(field).inputValue()).toBe('');
	expect((await dialog.innerText()).match(/^.*\*$/gm)).toEqual([`${label} *`]);
	await editor.screenshot(`credential-${field}`);
	await dialog.getByRole('button', { name: /close/i }).first().click();
	if (type === 'OAuth2') {
		const question = editor.page.getByRole('dialog', { name: 'Close without connecting?' });
		await question.getByText('Close', { exact: true }).click();
	}
	await dialog.waitFor({ state: 'hidden' });
});

test('a failed test shows its cause in the dialog', async () => {
	await editor.newCredential();
	await editor.input('command').fill('no-such-mcp-server --flag');
	await editor.saveCredential();
	await dialog.getByText('More details').click();

	await dialog.getByText(/no-such-mcp-server.*Docker/s).waitFor();
	await editor.screenshot('credential-failure');
	expect(await dialog.innerText()).toContain('Command line: no-such-mcp-server --flag');
});

test('changing one saved variable in the dialog keeps the others', async () => {
	const server = await startServer({ fields: { environments: 'KEPT=first\nCHANGED=second' } });
	const { id, name } = await n8n.createCredential(server.credential);
	await editor.visit(`home/credentials/${id}`);
	await dialog.getByText('Connection tested successfully').waitFor();
	await editor.screenshot('credential-success');

	await editor.parameter('environmentChanges').locator('.cm-content').fill('{"CHANGED": "third"}');
	const saved = editor.page.waitForResponse((reply) => reply.request().method() === 'PATCH');
	await editor.saveCredential();
	await saved;

	const credentials = { mcpToolkitStdioApi: { id, name } };
	const run = await n8n.run(
		chain(executeTool('Who', server.credential, 'whoami', {}, { credentials })),
	);
	const { env } = JSON.parse(run.json('Who')[0].result.content[0].text);
	expect(env).toMatchObject({ KEPT: 'first', CHANGED: 'third' });
});
