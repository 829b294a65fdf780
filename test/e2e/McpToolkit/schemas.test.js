// What a model is offered of schemas that providers do not take as they are.
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { startScripted } = require('../../support/scriptedServer');
const { AGENT_VERSIONS, agent, chain, mcpToolkit } = require('../../support/workflows');

const object = (properties, more) => ({ type: 'object', properties, ...more });

async function runAgent(tools, script, { version, modelName } = {}) {
	const server = await startScripted({ 'tools/list': () => ({ tools }) });
	const model = await startModel(script);
	const step = agent('Agent', {
		version,
		model,
		tools: [mcpToolkit('Sheet', server.credential())],
	});
	if (modelName) step.subNodes.ai_languageModel[0].parameters.model.value = modelName;
	await sharedN8n().run(chain(step));
	return { model, sent: server.received('tools/call').map(({ params }) => params.arguments) };
}

describe.each(AGENT_VERSIONS)('under AI Agent %s', (version) => {
	test.each([
		['gpt', ['string', 'number', 'boolean'], [12, '12']],
		['gemini-flash', 'string', ['12', '"12"']],
	])('%s can give a cell a number, and digits as text', async (modelName, type, row) => {
		const cells = { type: 'array', items: { type: ['string', 'number', 'boolean'] } };
		const tools = [{ name: 'write', inputSchema: object({ row: cells }) }];
		const script = [call('Sheet_write', { row })];
		const { model, sent } = await runAgent(tools, script, { version, modelName });

		expect(model.tools()[0].parameters.properties.row.items.type).toEqual(type);
		expect(sent).toEqual([{ row: [12, '12'] }]);
	});
});

test('Automatic counts shared definitions as they would be offered', async () => {
	const refs = (at) =>
		Object.fromEntries([...'abcde'].map((name) => [name, { $ref: `#/$defs/d${at}` }]));
	const $defs = Object.fromEntries([0, 1, 2, 3].map((at) => [`d${at}`, object(refs(at + 1))]));
	const inputSchema = object(refs(0), { $defs: { ...$defs, d4: { type: 'string' } } });
	const tools = Array.from({ length: 20 }, (_, n) => ({ name: `tool_${n}`, inputSchema }));
	const { model } = await runAgent(tools, []);

	expect(model.tools().map(({ name }) => name)).toEqual([
		'Sheet_search_tools',
		'Sheet_call_tool',
		'Sheet_read_result',
		'Sheet_run_script',
	]);
	expect(JSON.stringify(model.tools()).length).toBeLessThan(4500);
});
