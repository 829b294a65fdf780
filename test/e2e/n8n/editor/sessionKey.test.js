const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { startServer } = require('../../../support/servers');
const { LANGCHAIN, agent, chain, mcpToolkit, node } = require('../../../support/workflows');
const { answerIn } = require('../../McpToolkit/support');

jest.setTimeout(EDITOR_TIMEOUT);

let editor;
screenshotAfterEach(() => editor);

test('adding Session Key, and typing nothing, keeps the server from one chat message to the next', async () => {
	const n8n = sharedN8n();
	const { credential } = await startServer({ transport: 'http' });
	const model = await startModel([
		call('Kit_counter'),
		({ results }) => `The count is ${answerIn(results[0])}.`,
	]);
	const workflow = chain(
		node('Chat', `${LANGCHAIN}.chatTrigger`, {}, { typeVersion: 1.4 }),
		agent('Agent', { model, tools: [mcpToolkit('Kit', credential, {}, { typeVersion: 2 })] }),
	);
	workflow.nodes.forEach((step, at) => (step.position = [at * 320, at > 1 ? 240 : 0]));
	const { id } = await n8n.createWorkflow(workflow);
	editor = await openEditor(n8n);
	await editor.visit(`workflow/${id}`);

	await editor.openNode('Kit');
	await editor
		.byId('collection-parameter-add')
		.or(editor.page.getByText('Add Option'))
		.last()
		.click();
	await editor.page.getByText('Session Key', { exact: true }).click();
	await editor.closeNode();
	const { Kit } = await editor.savedNodes((nodes) => nodes.Kit.parameters.options?.sessionKey);
	expect(Kit.parameters.options.sessionKey).toBe('={{ $json.sessionId }}');

	await editor.byId('workflow-chat-button').click();
	for (const count of [1, 2]) {
		await editor.byId('chat-input').fill('Count');
		await editor.page.keyboard.press('Enter');
		await editor.byId('canvas-chat').getByText(`The count is ${count}.`).waitFor();
	}
	await editor.byId('zoom-to-fit').click();
	await editor.openNode('Kit');
	// In place of the hint, n8n shows what the expression gave: this chat's ID.
	await editor
		.byId('node-parameters')
		.getByText(/^\s*[0-9a-f]{32}\s*$/)
		.waitFor();
});
