const path = require('node:path');
const { ROOT } = require('../../../../scripts/lib/run');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');

jest.setTimeout(EDITOR_TIMEOUT);

const SAMPLE_SERVER = path.join(ROOT, 'examples/sample-server.js');
let editor;

beforeAll(async () => {
	editor = await openEditor(sharedN8n());
});
screenshotAfterEach(() => editor);

async function openToolPanel() {
	await editor.byId('zoom-to-fit').click();
	const handle = editor
		.byId('canvas-node-input-handle')
		.and(editor.page.locator('[data-connection-type="ai_tool"]'));
	await editor.byId('canvas-handle-plus', handle).click();
}

async function iconOf(name) {
	// n8n lists MCP Toolkit Trigger as "MCP Toolkit" too, above the tools.
	await editor.creatorItem(name).last().waitFor();
	const item = editor.byId('item-iterator-item').filter({ has: editor.creatorItem(name) });
	const source = await item.last().locator('img').first().getAttribute('src');
	const response = await editor.page.request.get(new URL(source, editor.page.url()).href);
	expect(await response.text()).toMatch(/^<svg/);
	return path.basename(source);
}

// Each test goes on from where the one before ended, as a user would.
test('from an empty canvas to a working agent, typing only in the credential', async () => {
	const model = await startModel([
		({ tools }) =>
			call(tools.find(({ name }) => name.endsWith('search_flats')).name, { city: 'Lisbon' }),
		({ results }) => `I found one: ${/Attic in \w+/.exec(results[0])}.`,
	]);
	await sharedN8n().createCredential({ ...model.credential, name: 'Scripted model' });

	await editor.visit('workflow/new');
	await editor.byId('canvas-plus-button').click();
	await editor.addNode('AI Agent');
	await editor.byId('add-subnode-ai_languageModel-0').click();
	await editor.addNode('OpenAI Chat Model');
	await editor.useCredential('Scripted model');
	await editor.parameter('responsesApiEnabled').locator('.el-switch').click();
	await editor.closeNode();

	await openToolPanel();
	await editor.addNode('MCP Toolkit', 'MCP');
	await editor.chooseConnection('Pasted Configuration');
	await editor.newCredential();
	const mcpServers = { flats: { command: process.execPath, args: [SAMPLE_SERVER] } };
	await editor.input('config').fill(JSON.stringify({ mcpServers }, null, 2));
	await editor.saveCredential();
	await editor.byId('editCredential-modal').waitFor({ state: 'hidden' });
	await editor.screenshot('toolkit-node');
	await editor.closeNode();

	await editor.byId('workflow-chat-button').click();
	await editor.byId('chat-input').fill('Find me a flat in Lisbon');
	await editor.page.keyboard.press('Enter');
	await editor.byId('canvas-chat').getByText('I found one: Attic in Alfama.').waitFor();
	await editor.byId('logs-overview').getByText('MCP Toolkit').first().waitFor();
	await editor.byId('tidy-up-button').click();
	await editor.page.mouse.move(0, 0);

	const nodes = await editor.savedNodes((saved) => saved['MCP Toolkit']?.credentials);
	expect(nodes['MCP Toolkit'].parameters).toEqual({ connectionType: 'config', options: {} });
	expect(await editor.byId('logs-panel').innerText()).not.toContain('filled by AI');
	await editor.screenshot('agent');
});

test('a search for MCP finds both nodes, each with a light and a dark icon', async () => {
	await editor.byId('node-creator-plus-button').click();
	await editor.byId('node-creator-search-bar').fill('MCP');
	expect(await iconOf('MCP Client (Toolkit)')).toBe('mcpClient.svg');
	expect(await iconOf('MCP Toolkit')).toBe('mcpToolkit.svg');
	await editor.page.keyboard.press('Escape');

	await editor.page.emulateMedia({ colorScheme: 'dark' });
	await openToolPanel();
	await editor.byId('node-creator-search-bar').fill('MCP');
	expect(await iconOf('MCP Client (Toolkit) Tool')).toBe('mcpClient.dark.svg');
	expect(await iconOf('MCP Toolkit')).toBe('mcpToolkit.dark.svg');
	await editor.screenshot('tool-panel-dark');
});

test('as a tool, each operation keeps its own description and lets the model fill its fields', async () => {
	await editor.creatorItem('MCP Client (Toolkit) Tool').click();

	for (const [operation, description, field, key] of [
		['Execute Tool', /^Runs one tool/, 'toolName', 'tool_name'],
		['Read Resource', /^Reads one resource/, 'resourceUri', 'resource_uri'],
		['Get Prompt', /^Gets one prompt/, 'promptArguments', 'prompt_arguments'],
		['List Tools', /^Lists the tools/, 'query', 'query'],
		['Execute Tool', /^Runs one tool/, 'toolParameters', 'tool_parameters'],
	]) {
		await editor.choose('operation', operation);
		await editor.parameter(field).getByText(`$fromAI('${key}'`).waitFor();
		expect(await editor.input('toolDescription').inputValue()).toMatch(description);
	}

	const nodes = await editor.savedNodes(
		(saved) => saved['MCP Client (Toolkit)']?.parameters.operation === 'executeTool',
	);
	const { connectionType, ...parameters } = nodes['MCP Client (Toolkit)'].parameters;
	expect(parameters).toEqual({ operation: 'executeTool', options: {} });
});
