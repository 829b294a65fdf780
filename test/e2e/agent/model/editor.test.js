const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { agent, chain, node } = require('../../../support/workflows');
const { getFiles, startModelServer, toolNode, toolkit } = require('./support');

jest.setTimeout(EDITOR_TIMEOUT);

const PLACES = {
	Start: [0, 0],
	Agent: [240, 0],
	Files: [640, 0],
	'Agent Model': [160, 240],
	Kit: [360, 240],
	Run: [520, 240],
};
let editor;
let id;

beforeAll(async () => {
	const server = await startModelServer();
	const model = await startModel([
		[call('Kit_draw', { owner: 'ann' }), call('Kit_fail', { message: 'Sold out' })],
	]);
	const tools = [toolkit('Kit', server.credential), toolNode('Run', server.credential)];
	const workflow = chain(
		node('Start', 'n8n-nodes-base.manualTrigger'),
		agent('Agent', { model, tools }),
		getFiles(),
	);
	for (const one of workflow.nodes) one.position = PLACES[one.name];
	({ id } = await sharedN8n().createWorkflow(workflow));
	editor = await openEditor(sharedN8n());
});
beforeEach(() => editor.visit(`workflow/${id}`));
screenshotAfterEach(() => editor);

/** For some tool nodes, the editor first asks for the values that a model would give. */
async function executeStep(name, shows) {
	await editor.openNode(name);
	await editor.byId('node-execute-button').first().click();
	const confirm = editor.byId('execute-workflow-button', editor.page.locator('.el-dialog'));
	const shown = editor.byId('output-panel').getByText(shows).first();
	await confirm.or(shown).first().waitFor();
	if (await confirm.isVisible()) await confirm.click();
	await shown.waitFor();
}

test('Execute step on the toolkit shows what the model is offered', async () => {
	await executeStep('Kit', 'Kit_echo');

	const output = editor.byId('output-panel');
	await editor.screenshot('toolkit-execute-step');
	expect(await output.innerText()).toContain('Returns its arguments as JSON text');
});

test('Execute step on the tool node runs it', async () => {
	await executeStep('Run', 'Returns its arguments');

	expect(await editor.byId('output-panel').innerText()).toContain('schema');
});

test('Get Agent Files asks for no credential, and shows the file', async () => {
	await executeStep('Files', 'Binary');

	await editor.byId('output-panel').getByText('Binary', { exact: true }).click();
	await editor.byId('output-panel').getByText('image.png').waitFor();
	await editor.screenshot('get-agent-files');
	expect(await editor.byId('node-parameters').innerText()).not.toMatch(/Credential|Connection/);
});

test('the log shows a failed call with its tool', async () => {
	await editor.byId('execute-workflow-button').first().click();
	await editor.byId('logs-overview-header').click();

	const details = editor.byId('log-details');
	await details.getByText('The tool "fail" failed: Sold out').first().waitFor();
	expect(await details.innerText()).toMatch(/Error in.*Kit_fail/s);
	await editor.screenshot('failed-call-in-log');
});
