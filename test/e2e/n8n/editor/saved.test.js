const { SAVED_RESULTS, resultsOf, savedWorkflow } = require('../../../saved');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { startServer } = require('../../../support/servers');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
const FIRST = 'Plain name, JSON text';
let editor;
let workflow;

beforeAll(async () => {
	const server = await startServer({ transport: 'http' });
	workflow = savedWorkflow(server.credential);
	const { id } = await n8n.createWorkflow(workflow);
	editor = await openEditor(n8n);
	await editor.visit(`workflow/${id}`);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

test('a saved workflow is the same after each node was opened, edited and saved', async () => {
	const headersOverride = 'X-Edited: yes';
	for (const { name } of workflow.nodes) {
		await editor.openNode(name);
		if (name === FIRST) expect(await editor.input('toolName').inputValue()).toBe('add');
		await editor.input('headersOverride').fill(headersOverride);
		await editor.closeNode();
	}

	const saved = await editor.savedNodes((nodes) =>
		Object.values(nodes).every(({ parameters }) => parameters.headersOverride),
	);
	for (const { name, parameters } of workflow.nodes) {
		expect(saved[name].parameters).toEqual({ ...parameters, headersOverride });
	}
	const execution = await n8n.run({ ...workflow, nodes: Object.values(saved) });
	expect(resultsOf(execution)).toEqual(SAVED_RESULTS);
});

test('a look at the form does not cost the JSON', async () => {
	await editor.openNode(FIRST);
	await editor.choose('inputMode', 'Form');
	await editor.savedNodes((nodes) => nodes[FIRST].parameters.toolForm?.schema?.length === 2);
	await editor.choose('inputMode', 'JSON');

	const saved = await editor.savedNodes((nodes) => !nodes[FIRST].parameters.toolForm);
	expect(saved[FIRST].parameters).toMatchObject({
		toolName: 'add',
		toolParameters: '{"a": 1, "b": 2}',
	});
});
