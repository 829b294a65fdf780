const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { URI, startFollowed } = require('../../../support/followedServer');
const { sharedN8n } = require('../../../support/n8n');

jest.setTimeout(EDITOR_TIMEOUT);

const NODE = 'MCP Toolkit Trigger';
let editor;
let server;

beforeAll(async () => {
	const state = { status: 'All flats are free', rows: [{ id: 7, guest: 'Noor' }] };
	server = await startFollowed(state, { transport: 'http' });
	editor = await openEditor(sharedN8n());
});
screenshotAfterEach(() => editor);

async function fetchTestEvent(isReady, expected) {
	await editor.savedNodes((nodes) => nodes[NODE] && isReady(nodes[NODE].parameters));
	await editor.page.getByRole('button', { name: 'Fetch Test Event' }).first().click();
	await editor.byId('output-panel').getByText(expected).first().waitFor();
	expect(await editor.byId('output-panel').innerText()).not.toContain('filled by AI');
}

// Each test goes on from where the one before ended, as a user would.
test('from an empty canvas, a search for MCP leads to a real entry', async () => {
	const { name } = await sharedN8n().createCredential(server.credential);
	await editor.visit('workflow/new');
	await editor.byId('canvas-plus-button').click();
	await editor.addNode(NODE, 'MCP');
	await editor.page.getByText('Add to workflow').click();

	await editor.chooseConnection('HTTP Streamable');
	await editor.useCredential(name);
	await editor.pick('toolName', 'rows');
	await editor.input('idField').fill('id');

	await fetchTestEvent(({ idField }) => idField === 'id', 'Noor');
});

test('Resource Changed lists the resources, and shows the content', async () => {
	await editor.choose('event', 'Resource Changed');
	await editor.byId('rlc-input', editor.parameter('resourceUri')).click();
	await editor.byId('rlc-item').getByText(URI).click();

	await fetchTestEvent(({ resourceUri }) => resourceUri?.value === URI, 'All flats are free');
});

test('Tools Changed shows the tools as added', async () => {
	await editor.choose('event', 'Tools Changed');

	await fetchTestEvent(({ event }) => event === 'toolsChanged', 'removed');
	expect(await editor.byId('output-panel').innerText()).toContain('rows');
});
