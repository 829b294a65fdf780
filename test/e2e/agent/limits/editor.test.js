const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { agent, chain, mcpToolkit } = require('../../../support/workflows');
const { startShop } = require('./support');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let shop;

beforeAll(async () => {
	[editor, shop] = await Promise.all([openEditor(n8n), startShop()]);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

test("a fixed argument's tool and parameter are picked from lists", async () => {
	const tools = [
		mcpToolkit('Kit', shop.credential(), {}, { typeVersion: 2, position: [200, 200] }),
	];
	const model = await startModel([]);
	const { id } = await n8n.createWorkflow(chain(agent('Agent', { model, tools })));
	await editor.visit(`workflow/${id}`);
	await editor.openNode('Kit');

	await editor.page.getByText('Add Fixed Argument').click();
	await editor.choose('tools', 'find_orders');
	await editor.choose('name', 'filter.customer');
	expect(await editor.option('limit').count()).toBe(0);
	await editor.input('value').fill('C1');

	const entry = ({ Kit }) => Kit.parameters.fixedArguments?.values?.[0];
	const saved = await editor.savedNodes((nodes) => entry(nodes)?.value === 'C1');
	expect(entry(saved)).toEqual({ tools: 'find_orders', name: 'filter.customer', value: 'C1' });
	await editor.screenshot('fixed-arguments');
});

test('a limit is entered in the credential, which says when it fits no tool', async () => {
	const { id } = await n8n.createCredential(shop.credential());
	await editor.visit(`home/credentials/${id}`);
	const dialog = editor.byId('editCredential-modal');
	await dialog.getByText('Connection tested successfully').waitFor();

	await editor.choose('moreSettings', 'Show All');
	await editor.input('blockedTools').fill('delete');
	await dialog.getByText('Add Limit').click();
	await editor.input('name').fill('limit');
	await editor.choose('rule', 'Is at Most');
	await editor.input('value').fill('10');
	await editor.screenshot('argument-limits');
	await editor.saveCredential();
	await dialog.getByText('More details').click();

	await dialog.getByText(/none named "delete"\..*delete_orders/s).waitFor();
	const { data } = await n8n.rest('GET', `credentials/${id}?includeData=true`);
	expect(data.argumentLimits.values).toMatchObject([
		{ name: 'limit', rule: 'atMost', value: '10' },
	]);
});
