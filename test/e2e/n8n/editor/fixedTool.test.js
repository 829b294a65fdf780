// A tool node that always runs one tool, set up with the list and the form.
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { startServer } = require('../../../support/servers');
const { AGENT_VERSIONS, agent, chain, mcpClientTool } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let server;

beforeAll(async () => {
	server = await startServer({
		transport: 'http',
		tools: require.resolve('../../../servers/formTools'),
	});
	const parameters = { operation: 'executeTool' };
	const settings = { typeVersion: 2, position: [300, 240] };
	const tools = [mcpClientTool('Book', server.credential, parameters, settings)];
	const step = agent('Agent', { model: await startModel([]), tools });
	const { id } = await n8n.createWorkflow(chain({ ...step, position: [0, -240] }));
	editor = await openEditor(n8n);
	await editor.visit(`workflow/${id}`);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

const flip = () => editor.parameter('pickTool').locator('.el-switch').click();

async function leaveToModel(name) {
	const field = editor.page.locator('.parameter-item').filter({ has: editor.parameter(name) });
	await editor.byId('from-ai-override-button', field.last()).click();
	await editor.savedNodes(({ Book }) => Book.parameters.toolForm?.value[name]?.includes('$fromAI'));
}

// Each test goes on from where the one before ended, as a user would.
test('the model fills the fields that are left to it, and no other', async () => {
	await editor.openNode('Book');
	await flip();
	await editor.pick('toolName', 'book_room');
	await editor.input('floor').fill('3');
	for (const name of ['title', 'seats', 'wing', 'guests']) await leaveToModel(name);
	await editor.screenshot('fixed-tool');
	const { Book } = await editor.savedNodes((nodes) => nodes.Book.parameters.toolForm.value.floor);

	const meant = { title: 'Plan', seats: 4, guests: ['Lee, Kim'] };
	for (const version of AGENT_VERSIONS) {
		const model = await startModel([call('Book', { ...meant, floor: 9 })]);
		await n8n.run(chain(agent('Agent', { version, model, tools: [Book] })));

		const [{ description, parameters }] = model.tools();
		expect(description).toContain('Books a meeting room');
		expect(Object.keys(parameters.properties).sort()).toEqual(['guests', 'seats', 'title', 'wing']);
		expect(parameters.required.sort()).toEqual(['seats', 'title']);
	}
	const expected = { name: 'book_room', arguments: { ...meant, floor: 3 } };
	expect(server.calls()).toEqual([expected, expected]);
});

test('with the switch off again, the model names the tool', async () => {
	await flip();
	await editor.parameter('toolName').getByText("$fromAI('tool_name'").waitFor();
	await editor.parameter('toolParameters').getByText("$fromAI('tool_parameters'").waitFor();

	const { Book } = await editor.savedNodes((nodes) => !nodes.Book.parameters.pickTool);
	expect(Book.parameters).toEqual({
		connectionType: 'http',
		operation: 'executeTool',
		options: {},
	});
});
