// docs/recipes.md, click by click from an empty canvas, with what `npm start` provides.
const fs = require('node:fs');
const { connectWithToken } = require('../e2e/McpToolkit/trigger');
const { allPayments } = require('../../examples/sample-data');
const { startVisitor } = require('../e2e/examples/visitor');
const { EDITOR_TIMEOUT, screenshotAfterEach } = require('../support/editor');
const { START_TIMEOUT, startN8n } = require('../support/n8n');
const { waitFor } = require('../support/processes');

jest.setTimeout(EDITOR_TIMEOUT);

const CLIENT = 'MCP Client (Toolkit)';
let n8n, visitor, editor, page;

beforeAll(async () => {
	n8n = await startN8n();
	visitor = await startVisitor(n8n);
	({ editor } = visitor);
	({ page } = editor);
}, START_TIMEOUT);
beforeEach(() => visitor.openEmpty());
screenshotAfterEach(() => editor);

const press = (words) =>
	page.getByText(words, { exact: true }).filter({ visible: true }).last().click();
const shows = (words) => editor.byId('output-panel').getByText(words).first().waitFor();
/** The editor drops what was entered in the moment before a node is closed. */
const saved = (text) => editor.savedNodes((nodes) => JSON.stringify(nodes).includes(text));
const toggle = (name) => editor.parameter(name).locator('.el-switch').click();

/** Presses + on a node's main output, or under the input that has this type. */
async function plus(name, type) {
	await editor.byId('zoom-to-fit').click();
	const side = type ? 'input' : 'output';
	const handle = editor
		.byId(`canvas-node-${side}-handle`)
		.and(page.locator(`[data-node-name="${name}"][data-connection-type="${type ?? 'main'}"]`));
	// The chat's button may lie over the lowest +.
	await editor.byId('canvas-handle-plus', handle).dispatchEvent('click');
}

async function addOption(label) {
	await editor.byId('collection-parameter-add').or(page.getByText('Add Option')).last().click();
	await press(label);
}

async function expression(name, text) {
	await editor.parameter(name).hover();
	await page.getByText('Expression', { exact: true }).filter({ visible: true }).first().click();
	await editor.parameter(name).locator('.cm-content').click();
	await page.keyboard.press('ControlOrMeta+a');
	await page.keyboard.insertText(text);
	await saved(text);
}

async function executeStep(awaited) {
	await editor.byId('node-execute-button').filter({ hasText: 'Execute step' }).first().click();
	await shows(awaited);
}

async function download() {
	const button = editor.byId('ndv-download-binary-data', editor.byId('output-panel'));
	const [file] = await Promise.all([page.waitForEvent('download'), button.click()]);
	return fs.readFileSync(await file.path(), 'latin1');
}

async function addTool(after, tool) {
	await plus(after);
	await editor.addNode(CLIENT, 'MCP');
	await press('Execute a tool');
	await editor.useCredential('Sample server');
	await editor.pick('toolName', tool);
}

async function addChat() {
	await press('On chat message');
	await editor.byId('ndv-close-button').waitFor();
}

async function addAgent(after = 'When chat message received') {
	await editor.closeNode();
	await plus(after);
	await editor.addNode('AI Agent');
	await editor.byId('add-subnode-ai_languageModel-0').click();
	await editor.addNode('OpenAI Chat Model');
	await editor.useCredential('Stand-in model (a script, no AI)');
	await editor.closeNode();
}

async function addToolkit(under = 'AI Agent', { include, tools = [] } = {}) {
	await plus(under, 'ai_tool');
	await editor.addNode('MCP Toolkit', 'MCP');
	await editor.useCredential('Sample server');
	if (!include) return;
	await editor.choose('include', include);
	const list = editor.parameter(include === 'Selected' ? 'includeTools' : 'excludeTools');
	await list.locator('.el-select:not(.el-select--disabled) input[placeholder="Select"]').waitFor();
	await list.click();
	for (const tool of tools) await editor.option(tool).click();
	await press('Tools to Include');
}

test('Rows into a sheet', async () => {
	await press('Trigger manually');
	await addTool('When clicking ‘Execute workflow’', 'search_flats');
	await editor.input('city').fill('Bangkok');
	await executeStep('1 item');
	await addOption('Split Field');
	await editor.input('splitField').fill('flats');
	await executeStep('3 items');
	await editor.closeNode();

	await plus(CLIENT);
	await editor.addNode('Convert to File');
	await press('Convert to XLSX');
	await executeStep('File.xlsx');

	expect(await download()).toContain('xl/worksheets/sheet1.xml');
});

test('A file in and out', async () => {
	await press('Trigger manually');
	await addTool('When clicking ‘Execute workflow’', 'export_flats');
	await executeStep(/^\s*data\s*$/);
	await editor.closeNode();

	await addTool(CLIENT, 'make_web_page');
	await press('Add File');
	await editor.pick('name', 'csv');
	await editor.input('binaryProperty').fill('data');
	await editor.choose('as', 'Base64');
	await executeStep('table.html');

	expect(await download()).toContain('<td>Lisbon<td>Attic in Alfama');
});

test('An agent for one customer', async () => {
	await addChat();
	await editor.closeNode();
	await plus('When chat message received');
	await editor.addNode('Edit Fields (Set)', 'Edit Fields');
	await editor.byId('assignment-collection-drop-area').click();
	await editor.input('name').fill('customerId');
	await editor.input('value').fill('C1');
	await toggle('includeOtherFields');
	await addAgent('Edit Fields');
	await visitor.say('Hello');

	await addToolkit('AI Agent', { include: 'Selected', tools: ['list_bookings'] });
	await press('Add Fixed Argument');
	await editor.choose('name', 'customerId');
	await editor.byId('ndv-input-panel').getByText('customerId', { exact: true }).first().hover();
	await page.mouse.down();
	await page.mouse.move(500, 400, { steps: 5 });
	await editor.parameter('value').hover();
	await editor.parameter('value').hover({ position: { x: 60, y: 10 } });
	await page.mouse.up();
	await saved('{{ $json.customerId }}');
	await editor.closeNode();
	const answer = await visitor.say('Show the bookings of C2');

	expect(answer).toMatch(/B1.*Ana.*B2/s);
	expect(answer).not.toContain('Boris');
});

test('Ask questions about a large table', async () => {
	await addChat();
	await addAgent();
	await addToolkit('AI Agent', { include: 'Selected', tools: ['list_payments'] });
	await editor.closeNode();
	const inLisbon = allPayments().filter(({ city }) => city === 'Lisbon');
	const revenue = inLisbon.reduce((sum, { amount }) => sum + amount, 0);

	expect(await visitor.say('What is the revenue by city?')).toContain(`"Lisbon":${revenue}}`);
	await editor.byId('logs-overview').getByText('MCP Toolkit').last().click();
	await editor.byId('logs-panel').getByText('const sums').first().waitFor();
});

// The sample server only pretends to open the page.
test('A browser for each chat', async () => {
	await addChat();
	await addAgent();
	await addToolkit();
	await addOption('Session Key');
	await editor.closeNode();

	expect(await visitor.say('Open https://example.com')).toContain('has opened');
	expect(await visitor.say('What do you see?')).toContain('shows https://example.com');
	await visitor.newChat();
	expect(await visitor.say('What do you see?')).toContain('shows an empty page');
});

test('Approval before writing', async () => {
	await addChat();
	await addOption('Response Mode');
	await editor.choose('responseMode', 'Using Response Nodes');
	await addAgent();
	await plus('AI Agent');
	await editor.addNode('Chat');
	await press('Send a message');
	await expression('message', '{{ $json.output }}');
	await editor.closeNode();

	const tools = ['list_cities', 'search_flats'];
	await addToolkit('AI Agent', { include: 'Selected', tools });
	await editor.closeNode();

	await plus('AI Agent', 'ai_tool');
	await press('Human review');
	await editor.creatorItem('Chat').click();
	await expression('message', '{{ $tool.name }} {{ JSON.stringify($tool.parameters) }}');
	await press('Add option');
	await editor.choose('approvalType', 'Approve and Disapprove');
	await editor.closeNode();
	await addToolkit('Chat1', { include: 'All Except', tools });
	await editor.closeNode();

	await editor.openNode('AI Agent');
	await addOption('System Message');
	await editor.input('systemMessage').fill('Call one tool at a time');
	await saved('one tool at a time');
	await editor.closeNode();
	await editor.openNode('OpenAI Chat Model');
	await addOption('Extra Body');
	await editor
		.parameter('extraBody')
		.locator('.cm-content')
		.fill('{ "parallel_tool_calls": false }');
	await saved('parallel_tool_calls');
	await editor.closeNode();

	expect(await visitor.say('Book flats 1 and 2')).toMatch(/book_flat.*flatId.:1/s);
	expect(await visitor.press('Approve')).toMatch(/flatId.:2/);
	const answer = await visitor.press('Decline');
	expect(answer.match(/(?<="booked":\{"flatId":)\d/g)).toEqual(['1']);
});

test('Start on new rows', async () => {
	await editor.addNode('MCP Toolkit Trigger', 'MCP');
	await press('Add to workflow');
	await editor.useCredential('Sample server');
	await editor.pick('toolName', 'list_enquiries');
	await page.getByRole('button', { name: 'Fetch Test Event' }).first().click();
	await page.getByText('Set Split Field to enquiries').first().waitFor();
	await editor.input('splitField').fill('enquiries');
	await editor.input('idField').fill('id');
	await editor.closeNode();

	await plus('MCP Toolkit Trigger');
	await editor.addNode('No Operation, do nothing');
	await editor.closeNode();
	await press('Publish');
	await editor.byId('workflow-publish-button').click();

	const [, workflowId] = /workflow\/(\w+)/.exec(page.url());
	const route = `executions?filter=${JSON.stringify({ workflowId })}`;
	const polled = async () =>
		(await n8n.rest('GET', route)).results.find(({ mode }) => mode === 'trigger');
	const { id } = await waitFor('a new enquiry', polled, 150_000);
	const entries = (await n8n.waitForExecution(id)).json('No Operation, do nothing');
	expect(entries).toMatchObject([{ id: expect.stringMatching(/^E\d+$/) }]);
});

test('Let a person answer the server', async () => {
	const file = require.resolve('../../examples/workflows/ask-a-person.json');
	await page.keyboard.press('Escape');
	await editor.paste(editor.byId('zoom-to-fit'), fs.readFileSync(file, 'utf8'));
	for (const name of ['Cancel', 'Cancel with Answers']) {
		await editor.byId('zoom-to-fit').click();
		await editor.openNode(name);
		await editor.useCredential('Sample server');
		await editor.closeNode();
	}
	await editor.byId('tidy-up-button').click();
	await editor.savedNodes((nodes) => nodes['Cancel with Answers']?.credentials?.mcpToolkitStdioApi);
	const [form] = await Promise.all([page.waitForEvent('popup'), visitor.pressExecute()]);
	const submit = () => form.getByRole('button', { name: 'Submit' }).click();

	await form.getByLabel('Booking').selectOption('B1');
	await submit();
	await form.getByLabel('Refund').selectOption('Voucher');
	await submit();

	expect(await form.getByText('is cancelled').innerText()).toContain('Refund: Voucher');
	await form.close();
});

test('Offer a local server over HTTP', async () => {
	await editor.addNode('MCP Server Trigger');
	await editor.choose('authentication', 'Bearer Auth');
	await editor.newCredential();
	await editor.input('token').fill('made-up-token');
	await editor.saveCredential();
	await editor.byId('editCredential-modal').waitFor({ state: 'hidden' });
	await editor.input('path').fill('recipe');
	await editor.closeNode();
	await addToolkit('MCP Server Trigger');
	await editor.closeNode();
	await press('Publish');
	await editor.byId('workflow-publish-button').click();

	const url = new URL(`${n8n.url}/mcp/recipe`);
	const status = async () => (await fetch(url, { method: 'POST' })).status;
	await waitFor('the trigger to answer', async () => (await status()) === 403);
	const client = await connectWithToken(url, 'made-up-token');
	const { content } = await client.callTool({ name: 'MCP_Toolkit_list_cities', arguments: {} });

	expect(content[0].text).toContain('Lisbon');
});
