// Several customers in one execution: each call carries its own item's values, or does not run.
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { waitFor } = require('../../../support/processes');
const { dbhubServer } = require('../../../support/realServers');
const { agent, chain, executeTool, mcpToolkit, node } = require('../../../support/workflows');
const { answers } = require('../../McpToolkit/support');
const { fixed, runUnder, startShop } = require('./support');

const items = [1, 2, 3].map((number) => ({ number, token: `t${number}`, customer: `C${number}` }));
const OWN_CALLS = items.map(({ number, token, customer }) => [
	token,
	'orders',
	{ customer, limit: number },
]);
const ONE_AT_A_TIME = /differs between the 3 items.*Loop Over Items/;

/** The model passes on its item's number, which shows whose call it is. */
const parameters = { text: '=Item {{ $json.number }}' };
const numberIn = (body) => Number(/Item (\d)/.exec(JSON.stringify(body.messages))[1]);
const askOrders = ({ body }) => call('Kit_orders', { limit: numberIn(body) });

let shop;
beforeAll(async () => {
	shop = await startShop();
});
beforeEach(() => void shop.sent());

function toolkit(item = '$json', more = {}) {
	const credential = shop.credential({ bearerToken: `={{ ${item}.token }}` });
	const values = { exposure: 'all', ...fixed({ customer: `={{ ${item}.customer }}` }), ...more };
	return mcpToolkit('Kit', credential, values, { typeVersion: 2 });
}

test.each(['$json', "$('Input').item.json"])('Agent 3 gives each item its own %s', async (item) => {
	await runUnder('Agent 3', [toolkit(item)], [askOrders, askOrders], { items, parameters });

	expect(shop.sent().sort()).toEqual([...OWN_CALLS, ...OWN_CALLS].sort());
});

test("a sub-agent of version 3 works for its lead's item", async () => {
	await runUnder('sub-agent 3', [toolkit()], [askOrders], {
		items,
		parameters: { text: "=Item {{ $fromAI('n') }}" },
		forSubAgent: ({ body }) => ({ n: String(numberIn(body)) }),
	});

	expect(shop.sent().sort()).toEqual(OWN_CALLS);
});

test.each(['$json', "$('Input').item.json"])('Agent 2 refuses a %s that differs', async (item) => {
	const { execution } = await runUnder('Agent 2', [toolkit(item)], [askOrders], {
		items,
		parameters,
	});

	expect(shop.sent()).toEqual([]);
	expect(execution.error.message).toMatch(ONE_AT_A_TIME);
});

test('Agent 2 takes a value that is the same for all items', async () => {
	const same = items.map(({ number }) => ({ ...items[0], number }));

	await runUnder('Agent 2', [toolkit()], [askOrders], { items: same, parameters });

	expect(shop.sent().map(([token, , { customer }]) => token + customer)).toEqual(
		Array(3).fill('t1C1'),
	);
});

test.each([2.2, 3.1])(
	'in the loop that the refusal advises, Agent %d serves each',
	async (version) => {
		const model = await startModel([askOrders]);
		const loop = node(
			'Loop',
			'n8n-nodes-base.splitInBatches',
			{ batchSize: 1 },
			{ typeVersion: 3 },
		);
		const tools = [toolkit("$('Loop').item.json")];
		const workflow = chain(loop, agent('Agent', { model, version, tools, parameters }));
		workflow.connections.Loop.main.unshift([]);
		workflow.connections.Agent = { main: [[{ node: 'Loop', type: 'main', index: 0 }]] };

		await sharedN8n().run(workflow, { items });

		expect(shop.sent()).toEqual(OWN_CALLS);
	},
);

const customersSeenBy = (model, number) => {
	const own = model.requests.filter(({ body }) => numberIn(body) === number);
	const texts = own.flatMap(({ results }) => results);
	return [...new Set(texts.join().match(/(?<=Paid by )C\d/g))];
};

test("no item's model gets another's results, from n8n's history or by their id", async () => {
	const names = new Set();
	const read = (result_id) => call('Kit_read_result', { result_id, search: 'Paid' });
	const readAll = ({ results }) => [...names.add(/n8n-result:\w+/.exec(results[0])[0])].map(read);
	const script = [call('Kit_statement'), readAll, readAll];

	const { model } = await runUnder('Agent 3', [toolkit()], script, {
		items,
		parameters,
	});

	expect(names.size).toBe(3);
	expect([1, 2, 3].map((number) => customersSeenBy(model, number))).toEqual([
		['C1'],
		['C2'],
		['C3'],
	]);
});

test('the call budget holds across nodes, an agent and a wait', async () => {
	const credential = shop.credential({ maxCalls: 3 });
	const model = await startModel([call('Kit_echo'), call('Kit_echo')]);
	const wait = node('Wait', 'n8n-nodes-base.wait', { resume: 'webhook' }, { typeVersion: 1.1 });
	const n8n = sharedN8n();
	const workflow = await n8n.activate(
		chain(
			executeTool('First', credential, 'echo', '={{ { url: $execution.resumeUrl } }}'),
			{ ...wait, webhookId: 'budget' },
			executeTool('Second', credential, 'echo'),
			agent('Agent', { model, tools: [mcpToolkit('Kit', credential)] }),
		),
	);

	for (let execution = 1; execution <= 2; execution++) {
		const { id } = await workflow.run();
		const [[, , { url }]] = shop.sent();
		const { pathname, search } = new URL(url);
		await fetch(n8n.url + pathname + search);
		await waitFor('the end', async () => (await n8n.waitForExecution(id)).status === 'success');

		expect(shop.sent()).toHaveLength(2);
		expect(answers(model)).toEqual(['{}', expect.stringContaining('Max Calls per Execution is 3')]);
	}
});

test.each([2.2, 3.1])(
	"a SQL server answers Agent %d only for the webhook's customer",
	async (version) => {
		const { credential } = dbhubServer({ fields: { allowedTools: 'orders_of' } });
		const model = await startModel([
			call('Kit_call_tool', {
				tool_name: 'orders_of',
				tool_parameters: '{"customer":"C2"}',
				customer: 'C2',
			}),
			call('Kit_call_tool', {
				tool_name: 'execute_sql',
				tool_parameters: '{"sql":"SELECT * FROM orders"}',
			}),
		]);
		const values = fixed({ customer: "={{ $('Webhook').item.json.body.items[0].customer }}" });
		const tools = [mcpToolkit('Kit', credential, { exposure: 'search', ...values })];
		const support = await sharedN8n().activate(chain(agent('Agent', { model, version, tools })));
		const goodsFor = async (item) => {
			const { runData } = await support.run([item]);
			return {
				goods: model
					.results()
					.join()
					.match(/Lamp|Desk|Chair/g),
				log: runData.Kit,
			};
		};

		const first = await goodsFor({ customer: 'C1' });
		expect(first.goods).toEqual(['Lamp', 'Desk']);
		expect(first.log[0].inputOverride.ai_tool[0][1].json).toEqual({
			sentToServer: { tool: 'orders_of', arguments: { customer: 'C1' } },
		});
		expect((await goodsFor({})).goods).toBeNull();
		expect(answers(model)[0]).toContain('"customer" in Fixed Arguments is empty');
	},
);
