// What a person types, pastes and switches in a form, and what the server then gets.
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { waitFor } = require('../../../support/processes');
const { startScripted, text } = require('../../../support/scriptedServer');
const { chain, connect, mcpClient, node } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const string = { type: 'string' };
const object = (properties, required) => ({ type: 'object', properties, required });
const LONG = (subject) => `${subject} is described here at length. `.repeat(8) + 'The end.';
const LONG_ID = '7310582946120573441';

const saveNote = {
	name: 'save_note',
	description: LONG('The tool'),
	inputSchema: object(
		{
			body: { ...string, description: LONG('The body') },
			order: { type: 'integer' },
			tags: { type: 'array', items: string },
			city: string,
			entities: { type: 'array', items: object({ name: string, kind: string }, ['name']) },
			style: object({ colour: string }),
		},
		['body'],
	),
};
const others = Array.from({ length: 30 }, (_, at) => ({ name: `t${at}`, inputSchema: object({}) }));
const resources = [{ uri: `notes://${'archive/'.repeat(12)}7`, name: 'Budget 2026' }];

const n8n = sharedN8n();
let editor;
let notes;
let rival;

beforeAll(async () => {
	const serve = (tools) =>
		startScripted(
			{
				'tools/list': () => ({ tools }),
				'tools/call': () => text('Saved'),
				'resources/list': () => ({ resources }),
			},
			{ capabilities: { tools: {}, resources: {} } },
		);
	notes = await serve([saveNote, ...others]);
	rival = await serve([{ name: 'save_note', inputSchema: object({ title: string }) }]);
	await n8n.createCredential({ ...rival.credential(), name: 'Rival notes' });
	const credential = notes.credential();
	const step = (name, operation, position) =>
		mcpClient(name, credential, { operation }, { typeVersion: 2, position });
	const row = { mode: 'raw', jsonOutput: '{"city": ""}' };
	const workflow = chain(
		node('Start', 'n8n-nodes-base.manualTrigger'),
		node('Row', 'n8n-nodes-base.set', row, { typeVersion: 3.4, position: [220, 0] }),
		step('Inspect', 'inspectServer', [440, 0]),
		step('Read', 'readResource', [880, 0]),
	);
	workflow.nodes.push(step('Save', 'executeTool', [440, 220]));
	connect(workflow, 'Row', 'Save');
	const { id } = await n8n.createWorkflow(workflow);
	editor = await openEditor(n8n);
	await editor.visit(`workflow/${id}`);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

const saved = (isReady, name = 'Save') =>
	editor.savedNodes((nodes) => nodes[name] && isReady(nodes[name].parameters, nodes[name]));
const formHolds = (id, part, name) =>
	saved(({ toolForm }) => String(toolForm?.value?.[id]).includes(part), name);
const box = (name) => editor.parameter(name).locator('.cm-content').first();
const output = () => editor.byId('output-panel');

async function execute(server = notes) {
	const before = server.received('tools/call').length;
	await editor.byId('node-execute-button').click();
	const request = await waitFor('the call', () => server.received('tools/call')[before], 60_000);
	await output().getByText('Saved').waitFor();
	return request;
}

async function refusal(words) {
	const calls = () => [notes, rival].map((server) => server.received('tools/call').length);
	const before = calls();
	await editor.byId('node-execute-button').click();
	await output().getByText(words).first().waitFor();
	expect(calls()).toEqual(before);
}

// Each test goes on from where the one before ended, as a user would.
test('pasted lines, a long ID and words with commas arrive as meant, and a blank cell is left out', async () => {
	await editor.openNode('Save');
	await editor.pick('toolName', 'save_note');
	await editor.paste(box('body'), 'Dear Kim,\n\nsee \\\\files\\new');
	await editor.input('order').fill(LONG_ID);
	await editor.paste(box('tags'), 'red, blue');
	await editor.input('city').fill('{{ $json.city }}');
	await formHolds('city', '={{');

	const { params, body } = await execute();
	expect(body).toContain(`"order":${LONG_ID}`);
	expect(params.arguments).toEqual({
		body: 'Dear Kim,\n\nsee \\\\files\\new',
		order: Number(LONG_ID),
		tags: ['red', 'blue'],
	});
});

test('a number with a comma is refused', async () => {
	await editor.input('order').fill('1,5');
	await formHolds('order', '1,5');
	await refusal('"order" is not a number');

	await editor.input('order').fill('15');
	await formHolds('order', '15');
});

test('the descriptions of the tool and its parameters can be read whole', async () => {
	await editor.parameter('about').locator('input').first().click();

	for (const subject of ['The tool', 'The body']) {
		const description = editor.page.getByRole('option').getByText(LONG(subject));
		await description.waitFor();
		expect(await description.evaluate((at) => at.scrollHeight <= at.clientHeight + 1)).toBe(true);
		expect(await description.evaluate((at) => at.scrollWidth <= at.clientWidth + 1)).toBe(true);
	}
	await editor.screenshot('descriptions');
	await editor.option('Open to Read the Descriptions').click();
});

test('By Name keeps the form and its values', async () => {
	await editor.byId('rlc-mode-selector').click();
	await editor.option('By Name').click();
	await saved(({ toolName }) => toolName.mode === 'name');

	expect((await execute()).params.arguments).toMatchObject({ order: 15, tags: ['red', 'blue'] });
});

test('in a copy of the node, an added list shows the shape of an entry, and an added object is not sent', async () => {
	await editor.closeNode();
	await editor.canvasNode('Save').click();
	await editor.page.keyboard.press('ControlOrMeta+d');
	await editor.canvasNode('Save1').waitFor();
	await editor.openNode('Save1');
	await editor.byId('add-fields-select').getByRole('button').click();
	await editor.page.getByText('entities: JSON list').click();
	await formHolds('entities', 'name', 'Save1');

	expect(JSON.parse(await box('entities').innerText())).toEqual([
		{ name: '‹text›', kind: '‹text, optional›' },
	]);
	await editor.screenshot('list-outline');
	await editor.byId('add-fields-select').getByRole('button').click();
	const { Save1 } = await formHolds('style', 'colour', 'Save1');
	expect(await editor.byId('resource-mapper-container').innerText()).not.toContain('[object');
	await editor.closeNode();

	await n8n.run(chain(Save1), { items: [{ city: '' }] });
	const { params } = notes.received('tools/call').at(-1);
	expect(params.arguments).toEqual(notes.received('tools/call').at(-2).params.arguments);
	expect(notes.received('tools/call')).toHaveLength(3);
});

test("a form that another server's tool does not take is refused, until it is refreshed", async () => {
	await editor.openNode('Save');
	await editor.useCredential('Rival notes');
	await saved((_, { credentials }) => credentials.mcpToolkitHttpApi.name === 'Rival notes');
	await refusal('the form is out of date');
	await editor.screenshot('stale-form');

	const form = editor.byId('resource-mapper-container');
	await form.getByText('Tool Parameters').hover();
	await editor
		.byId('columns-parameter-input-options-container', form)
		.getByRole('button')
		.last()
		.click();
	await editor.page.getByText('Refresh Parameter List', { exact: true }).click();
	await editor.input('title').fill('Plan');
	await formHolds('title', 'Plan');

	expect((await execute(rival)).params.arguments).toEqual({ title: 'Plan' });
	await editor.closeNode();
});

test('the list of resources shows the name first, and the canvas a label and the name', async () => {
	await editor.openNode('Read');
	await editor.byId('rlc-input').click();
	expect(await editor.byId('rlc-item').innerText()).toMatch(/^Budget 2026 – notes:/);
	await editor.byId('rlc-item').click();
	await editor.closeNode();

	await editor.canvasNode('Save').getByText('Execute Tool: save_note').waitFor();
	await editor.canvasNode('Inspect').getByText('Inspect Server').waitFor();
});

test('pinnedTools is copied whole by the steps that the node gives', async () => {
	await editor.openNode('Inspect');
	await editor.page.getByText('Copy Selection').waitFor();
	await editor.byId('node-execute-button').click();
	await output().getByText('JSON', { exact: true }).click();
	await output().getByText('"pinnedTools"').click();
	await editor.byId('ndv-json-actions', output()).getByRole('button').last().click();
	await editor.page.getByRole('menuitem', { name: 'Copy Selection' }).click();

	const copied = await editor.page.evaluate(() => navigator.clipboard.readText());
	expect(copied.length).toBeGreaterThan(600);
	expect(copied.match(/v1:/g)).toHaveLength(others.length + 1);
});
