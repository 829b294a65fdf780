// The nodes of release 0.1.0, opened in the editor, edited and saved again.
const { startSampleServers } = require('../../../saved/0.1.0');
const agents = require('../../../saved/0.1.0/agents.json');
const steps = require('../../../saved/0.1.0/steps.json');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { agent, chain } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
let editor;
let samples;

beforeAll(async () => {
	[editor, samples] = await Promise.all([openEditor(n8n), startSampleServers()]);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

/** Gives the nodes as the editor saved them, after those named were opened and one field was changed. */
async function openAndSave(workflow, names, edit) {
	const nodes = workflow.nodes.map((node, at) => ({
		...node,
		position: [(at % 8) * 320, Math.floor(at / 8) * 260],
	}));
	const { id } = await n8n.createWorkflow({ ...workflow, nodes });
	await editor.visit(`workflow/${id}`);
	for (const name of names) {
		await editor.openNode(name);
		await edit.make();
		expect(await editor.byId('parameter-issues').count()).toBe(0);
		await editor.closeNode();
	}
	const saved = await editor.savedNodes((all) => names.every((name) => edit.isIn(all[name])));
	return Object.fromEntries(
		Object.values(saved).map((node) => [
			node.name,
			names.includes(node.name) ? edit.undo(node) : node,
		]),
	);
}

const header = {
	make: () => editor.input('headersOverride').fill('X-Edited: yes'),
	isIn: ({ parameters }) => parameters.headersOverride,
	undo: ({ parameters: { headersOverride, ...parameters }, ...node }) => ({ ...node, parameters }),
};
const selection = {
	make: () => editor.choose('exposure', 'By Search'),
	isIn: ({ parameters }) => parameters.exposure === 'search',
	undo: ({ parameters: { exposure, ...parameters }, ...node }) => ({ ...node, parameters }),
};

function expectSame(saved, nodes) {
	for (const { name, parameters, typeVersion } of nodes)
		expect([name, saved[name].typeVersion, saved[name].parameters]).toEqual([
			name,
			typeVersion,
			parameters,
		]);
}

test('every step is saved as it was, and one with a list or a form gives what it gave', async () => {
	const nodes = steps.map(({ node }) => samples.nodeOf(node));
	const picked = steps.filter(({ node }) => JSON.stringify(node.parameters).includes('__rl'));
	const names = picked.map(({ node }) => node.name);
	const saved = await openAndSave({ nodes, connections: {} }, names, header);

	expectSame(saved, nodes);
	for (const { node, items, gives } of picked) {
		const execution = await n8n.run(chain(saved[node.name]), { items });
		expect(execution.json(node.name)).toEqual(samples.filled(gives).map(({ json }) => json));
	}
});

test.each([
	['every operation as a tool', ['Execute Tool', 'Book'], header],
	['every mode of the toolkit', ['Except'], selection],
])('%s is saved as it was, and offers what it offered', async (title, names, edit) => {
	const sample = agents.find(({ name }) => name === title);
	const model = await startModel([]);
	const tools = sample.nodes.map(samples.nodeOf);
	const saved = await openAndSave(chain(agent('Agent', { model, tools })), names, edit);

	expectSame(saved, tools);
	await n8n.run(chain(agent('Agent', { model, tools: tools.map(({ name }) => saved[name]) })));
	expect(
		model
			.tools()
			.map(({ name }) => name)
			.sort(),
	).toEqual(Object.keys(sample.offers).sort());
});
