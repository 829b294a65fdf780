// What was set for one tool must not reach the next.
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { tool } = require('../../../support/plainServer');
const { startScripted, text } = require('../../../support/scriptedServer');
const { callStep } = require('../../../support/workTool');
const { chain, node } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const takes = (name, properties, required) =>
	tool(name, { description: 'A tool', inputSchema: { type: 'object', properties, required } });
const content = { ...string, description: 'The words' };
const tools = [
	takes('export', {}),
	takes('find_similar', { content, offset: integer }),
	takes('send_message', { content, title: string }),
	takes('insert', { title: string, rows: { type: 'array' } }, ['title', 'rows']),
];
const FILE = Buffer.from('The contract').toString('base64');
const answers = {
	export: () => text({ fileName: 'contract.txt', file: FILE }),
	find_similar: ({ offset = 0 }) => text(offset < 2 ? [{ similar: offset }] : []),
};
let editor;
let server;

beforeAll(async () => {
	server = await startScripted({
		'tools/list': () => ({ tools }),
		'tools/call': ({ name, arguments: args }) =>
			answers[name]?.(args) ?? text(`${name} is done for ${args.title}`),
	});
	const credential = server.credential();
	const picked = { __rl: true, mode: 'list', value: 'find_similar' };
	const row = [
		node('Start', 'n8n-nodes-base.manualTrigger'),
		callStep(credential, 'export', { options: { fileField: 'file' } }, { name: 'File' }),
		callStep(credential, picked, { paging: 'offset' }),
	].map((step, index) => ({ ...step, position: [250 * index, 0] }));
	const { id } = await sharedN8n().createWorkflow(chain(...row));
	editor = await openEditor(sharedN8n());
	await editor.visit(`workflow/${id}`);
	await editor.openNode('Call');
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

/** Runs the step once it is saved with these words, and gives the arguments that the tool got. */
async function execute(name, saved, shown) {
	await editor.savedNodes(({ Call }) => saved.test(JSON.stringify(Call.parameters)));
	await editor.byId('node-execute-button').filter({ hasText: 'Execute step' }).first().click();
	await editor.byId('output-panel').getByText(shown).first().waitFor();
	const calls = server.received('tools/call').map(({ params }) => params);
	return calls.filter((call) => call.name === name).map((call) => call.arguments);
}

// Each test goes on from where the one before ended, as a user would.
test("a file's parameter is picked from a list, and the file goes with each page", async () => {
	await editor.page.getByText('Add File').click();
	await editor.pick('name', 'content');

	const sent = await execute('find_similar', /"value":"content"/, '2 items');

	expect(sent.map((args) => args.content)).toEqual([FILE, FILE, FILE]);
});

test('another tool gets neither, though it has a parameter of the same name', async () => {
	await editor.pick('toolName', 'send_message');
	await editor.input('title').fill('Hello');

	expect(await execute('send_message', /Hello/, 'has no Tool Parameter')).toEqual([]);

	await editor.byId('fixed-collection-delete').click({ force: true });

	expect(await execute('send_message', /"files":\{\}|^(?!.*"files")/, '"offset"')).toEqual([]);

	await editor.choose('paging', 'Off');

	expect(await execute('send_message', /^(?!.*"paging")/, 'is done')).toEqual([{ title: 'Hello' }]);
});

test('with Items Parameter, the form does not demand the list', async () => {
	await editor.pick('toolName', 'insert');
	await editor.parameter('rows').waitFor();
	await editor.input('title').fill('orders');
	await editor
		.byId('collection-parameter-add')
		.or(editor.page.getByText('Add Option'))
		.last()
		.click();
	await editor.page.getByText('Items Parameter', { exact: true }).click();
	await editor.input('itemsParameter').fill('rows');

	expect(await execute('insert', /"itemsParameter":"rows"/, 'insert is done')).toEqual([
		{ title: 'orders', rows: [{ fileName: 'contract.txt' }] },
	]);
});

test('Map Automatically shows Further Values', async () => {
	await editor.byId('mapping-mode-select').click();
	await editor.option('Map Automatically').click();
	await editor.page.getByText('Further Values').waitFor();
	await editor.parameter('toolParameters').locator('.cm-content').fill('{"title": "archive"}');

	const sent = await execute('insert', /archive/, 'done for archive');

	expect(sent.at(-1)).toEqual({ title: 'archive', rows: [{ fileName: 'contract.txt' }] });
});
