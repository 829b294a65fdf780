const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { waitFor } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');

jest.setTimeout(EDITOR_TIMEOUT);

const NODE = 'MCP Client (Toolkit)';
let editor;
let server;

beforeAll(async () => {
	const tools = require.resolve('../../../servers/formTools');
	server = await startServer({ transport: 'http', tools });
	editor = await openEditor(sharedN8n());
});
screenshotAfterEach(() => editor);

/** Presses Execute step once the editor holds the given form values, and gives the request sent. */
async function execute(form, valueCount, method = 'tools/call') {
	const filled = (nodes) =>
		Object.values(nodes[NODE]?.parameters[form]?.value ?? {}).filter((value) => value !== '=');
	await editor.savedNodes((nodes) => filled(nodes).length === valueCount);
	const before = server.requests(method).length;
	await editor.byId('node-execute-button').click();
	const { _meta, ...params } = await waitFor(
		'the request',
		() => server.requests(method)[before]?.params,
	);
	return params;
}

// Each test goes on from where the one before ended, as a user would.
test('from an empty canvas, a search for MCP leads to the tools of a server', async () => {
	await editor.visit('workflow/new');
	await editor.byId('canvas-plus-button').click();
	await editor.page.getByText('Trigger manually').click();
	await editor.byId('canvas-handle-plus').click();
	await editor.addNode(NODE, 'MCP');
	await editor.page.getByText('Execute a tool').click();

	await editor.chooseConnection('HTTP Streamable');
	await editor.newCredential();
	await editor.input('httpStreamUrl').fill(server.url);
	await editor.saveCredential();
	await editor.byId('editCredential-modal').waitFor({ state: 'hidden' });
	await editor.closeNode();

	await editor.openNode(NODE);
	await editor.byId('rlc-input').click();
	await editor.byId('rlc-item').getByText('add – Adds two numbers').waitFor();
	await editor.screenshot('tool-list');
	await editor.byId('rlc-search').fill('meeting');
	await editor.byId('rlc-item').getByText('add – ').waitFor({ state: 'hidden' });
	await editor.byId('rlc-item').first().waitFor();
	expect(await editor.byId('rlc-item').allInnerTexts()).toEqual([
		'book_room – Books a meeting room',
	]);
	await editor.byId('rlc-item').click();
});

test('the form sends what was filled in, and no field that was left alone', async () => {
	await editor.input('title').fill('Planning');
	await editor.input('seats').fill('4');
	await editor.input('floor').click();
	await editor.choose('wing', 'south');
	await editor.choose('catering', 'false');

	expect(await execute('toolForm', 4)).toEqual({
		name: 'book_room',
		arguments: { title: 'Planning', seats: 4, wing: 'south', catering: false },
	});
	await editor.byId('output-panel').getByText('Booked 4 seats for Planning').waitFor();
	expect(await editor.byId('output-panel').innerText()).not.toContain('filled by AI');
	await editor.page.mouse.move(0, 0);
	await editor.screenshot('tool-form');
});

test('a list takes JSON too', async () => {
	await editor.parameter('guests').locator('.cm-content').fill('["Kim", "Noor"]');

	expect((await execute('toolForm', 5)).arguments.guests).toEqual(['Kim', 'Noor']);
});

test("another tool starts with an empty form, and a server's text is never evaluated", async () => {
	await editor.pick('toolName', 'compare');
	await editor.choose('sign', '={{ 6 * 7 }}');

	expect(await editor.input('title').inputValue()).toBe('');
	expect(await execute('toolForm', 1)).toEqual({
		name: 'compare',
		arguments: { sign: '={{ 6 * 7 }}' },
	});
});

test('a prompt has a list and a form too', async () => {
	await editor.choose('operation', 'Get Prompt');
	await editor.pick('promptName', 'greet');
	await editor.input('name').fill('Kim');

	expect(await execute('promptForm', 1, 'prompts/get')).toEqual({
		name: 'greet',
		arguments: { name: 'Kim' },
	});
});

test('a list that cannot be loaded shows the cause', async () => {
	await server.stop();
	await editor.choose('operation', 'Read Resource');
	await editor.byId('rlc-input', editor.parameter('resourceUri')).click();

	expect(await editor.byId('rlc-error-container').innerText()).toContain(
		`127.0.0.1:${server.port}`,
	);
});
