const { randomUUID } = require('node:crypto');
const { importExamples } = require('../../../scripts/lib/examples');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { decide, gated } = require('./reviewer');
const { answers, offeredNames } = require('./support');

const n8n = sharedN8n();
let ids;

beforeAll(async () => {
	ids = await importExamples(n8n);
});

/** Gives the imported example a model, and sends it a message as the editor's chat does. */
async function chatWith(file, script) {
	const model = await startModel(script);
	const route = `workflows/${ids[file]}`;
	const workflow = await n8n.rest('GET', route);
	const chatModel = workflow.nodes.find(({ name }) => name === 'Chat Model');
	chatModel.credentials = { openAiApi: await n8n.createCredential(model.credential) };
	await n8n.rest('PATCH', route, { nodes: workflow.nodes, versionId: workflow.versionId });

	const json = { action: 'sendMessage', sessionId: randomUUID(), chatInput: 'Book a flat' };
	const data = { startTime: 0, executionTime: 0, source: [], data: { main: [[{ json }]] } };
	const { executionId } = await n8n.rest('POST', `${route}/run`, {
		triggerToStartFrom: { name: 'Chat', data },
	});
	return { model, executionId };
}

test.each([
	'agent-with-toolkit.json',
	'approval-before-writing.json',
	'offer-a-server-over-http.json',
])('%s imports, with node types and versions that n8n has', async (file) => {
	const reply = await fetch(`${n8n.url}/types/nodes.json`, { headers: { cookie: n8n.cookie } });
	const known = (await reply.json()).flatMap(({ name, version }) =>
		[version].flat().map((one) => `${name} ${one}`),
	);

	const { nodes } = await n8n.rest('GET', `workflows/${ids[file]}`);

	const used = nodes.map(({ type, typeVersion }) => `${type} ${typeVersion}`);
	expect(used).toContain('n8n-nodes-mcp-toolkit.mcpToolkit 1');
	expect(used.filter((type) => !known.includes(type))).toEqual([]);
});

test('the agent with the toolkit searches flats', async () => {
	const { model, executionId } = await chatWith('agent-with-toolkit.json', [
		call('MCP_Toolkit_search_flats', { city: 'Lisbon' }),
	]);

	expect((await n8n.waitForExecution(executionId)).status).toBe('success');
	expect(answers(model)).toEqual([expect.stringContaining('Attic in Alfama')]);
});

test('reading is free, and booking waits for approval', async () => {
	const { model, executionId } = await chatWith('approval-before-writing.json', [
		call('Read_search_flats', { city: 'Lisbon' }),
		gated('Write_book_flat', { flatId: 3, guest: 'Refused' }),
		gated('Write_book_flat', { flatId: 4, guest: 'Approved' }),
	]);

	const { shown, execution } = await decide(executionId, [false, true]);

	expect(offeredNames(model).sort()).toEqual([
		'Read_list_cities',
		'Read_search_flats',
		'Write_book_flat',
	]);
	expect(shown[1]).toMatch(/Write_book_flat.*"flatId": 4.*"guest": "Approved"/s);
	expect(execution.json('Write')).toEqual([
		{ response: '{"booked":{"flatId":4,"guest":"Approved"}}' },
	]);
	expect(execution.items('Reply')[0].sendMessage).toBe('Done');
});
