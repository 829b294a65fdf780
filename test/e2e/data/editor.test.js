// What a step says beside its items counts only if the editor shows it.
const fs = require('node:fs');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../support/editor');
const { sharedN8n } = require('../../support/n8n');
const { echartsServer } = require('../../support/realServers');
const { httpStatus, text } = require('../../support/scriptedServer');
const { AUTO_MAP, callStep, fivePages, startWorkTool } = require('../../support/workTool');
const { chain, node } = require('../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;

// The steps stand in a row, so the rows of Pages are the items of Batch.
beforeAll(async () => {
	const pages = await startWorkTool(fivePages, { properties: { cursor: {} } });
	const limits = [httpStatus(429, { 'retry-after': '1' })];
	const failure = { ...text('No such order'), isError: true };
	const answer = ({ id }) => (id === 2 && limits.pop()) || (id === 5 ? failure : text({ id }));
	const batch = await startWorkTool(answer, { properties: { id: { type: 'integer' } } });
	const options = { splitField: 'data.rows', keepPartialPages: true };
	const toolParameters = JSON.stringify({ data: [{ category: 'Lamps', value: 3 }] });
	const steps = [
		{
			...callStep(echartsServer().credential, 'generate_bar_chart', { toolParameters }),
			name: 'Picture',
		},
		{ ...pages.step({ paging: 'cursor', maxPages: 3, options }), name: 'Pages' },
		{ ...batch.step(AUTO_MAP), name: 'Batch' },
	];
	const start = node('Start', 'n8n-nodes-base.manualTrigger');
	const row = [start, ...steps].map((step, index) => ({ ...step, position: [250 * index, 0] }));
	const { id } = await n8n.createWorkflow(chain(...row));
	editor = await openEditor(n8n);
	await editor.visit(`workflow/${id}`);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);
afterEach(() => editor.closeNode());

/** Gives the text of the output pane, once it holds these words. */
async function executeStep(name, awaited) {
	await editor.openNode(name);
	await editor.byId('node-execute-button').filter({ hasText: 'Execute step' }).first().click();
	const pane = editor.byId('output-panel');
	await pane.getByText(awaited).first().waitFor();
	return pane.innerText();
}

test('the Download button gives an echarts picture', async () => {
	await executeStep('Picture', 'image.png');
	const downloading = editor.page.waitForEvent('download');
	await editor.byId('ndv-download-binary-data').click();
	const download = await downloading;

	expect(download.suggestedFilename()).toBe('image.png');
	expect(fs.readFileSync(await download.path(), 'latin1').slice(1, 4)).toBe('PNG');
});

test('rows that end at Max Pages come with a warning', async () => {
	const shown = await executeStep('Pages', 'Rows may be missing');

	expect(shown).toContain('after 3, which is Max Pages');
	expect(shown).toContain('8 items');
});

test("a batch shows its wait in the browser's console, and says which items ran", async () => {
	const logged = [];
	editor.page.on('console', (message) => logged.push(message.text()));

	const shown = await executeStep('Batch', 'No such order');

	expect(shown).toContain(
		'No such order. 5 of 8 items ran (counted from 0). Ran: 0-4. Failed: 5. Did not run: 6-7.',
	);
	expect(logged.join()).toContain("Waiting 1 s for the server's rate limit. 2 of 8 items done");
});
