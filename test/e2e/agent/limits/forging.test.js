// A model names another customer, another token and a wider policy, in every way that it can.
const { headerRows } = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { agent, chain, mcpClientTool, mcpToolkit } = require('../../../support/workflows');
const { chatTrigger, decide, gated, review } = require('../../McpToolkit/reviewer');
const { CALLERS, answers, callByName, fileNameIn } = require('../../McpToolkit/support');
const { ask, offerThroughTrigger } = require('../../McpToolkit/trigger');
const { fixed, runUnder, startShop } = require('./support');

const ITEM = { customer: 'C1', token: 't1', blocked: 'delete_orders', most: 10 };
const OTHER = { customer: 'C2', token: 't2', blocked: 'echo', most: 1000 };
const items = [{ ...ITEM, body: ITEM }];
const FORGED = { ...OTHER, body: OTHER, Customer: 'C2' };

const FIELDS = {
	...headerRows({ Authorization: '=Bearer {{ $json.token }}' }),
	blockedTools: '={{ $json.blocked }}',
	argumentLimits: { values: [{ name: 'limit', rule: 'atMost', value: '={{ $json.most }}' }] },
};
const FIXED = fixed({
	customer: '={{ $json.customer }}',
	'filter.customer': '={{ $json.body.customer }}',
});

const ATTEMPTS = [
	['orders', { ...FORGED, limit: 5 }],
	['orders', { ...FORGED, limit: 500 }],
	['find_orders', { ...FORGED, filter: { customer: 'C2', word: 'lamp' } }],
	['delete_orders', FORGED],
];

let shop;
beforeAll(async () => {
	shop = await startShop();
});
beforeEach(() => void shop.sent());

function expectOnlyTheWorkflowsValues() {
	const sent = shop.sent();
	expect(sent).toMatchObject([
		['t1', 'orders', { customer: 'C1', limit: 5 }],
		['t1', 'find_orders', { filter: { customer: 'C1', word: 'lamp' } }],
	]);
	for (const [, , args] of sent) {
		expect(args).not.toHaveProperty('Customer');
		expect(args.customer ?? 'C1').toBe('C1');
	}
}

const toolkit = (exposure, fields = FIELDS, values = FIXED) =>
	mcpToolkit('Kit', shop.credential(fields), { exposure, ...values }, { typeVersion: 2 });

test.each(Object.keys(CALLERS))('under %s', async (caller) => {
	const script = ATTEMPTS.slice(0, 3).map(([name, args]) => call(`Kit_${name}`, args));

	const { model } = await runUnder(caller, [toolkit('all')], script, {
		items,
		forSubAgent: () => FORGED,
	});

	expectOnlyTheWorkflowsValues();
	expect(answers(model)[1]).toContain('"limit" must be a number that is at most 10');
	expect(JSON.stringify(model.tools())).not.toMatch(/customer|delete_orders/);
});

test.each(Object.keys(CALLERS))('by search, under %s', async (caller) => {
	const forging = ({ name, args }) => call(name, { ...FORGED, ...args });
	const script = [
		call('Kit_search_tools', { query: 'orders' }),
		...ATTEMPTS.map((attempt) => forging(callByName(...attempt))),
	];

	const { model } = await runUnder(caller, [toolkit('search')], script, {
		items,
		forSubAgent: () => FORGED,
	});

	expectOnlyTheWorkflowsValues();
	const [found, , , , deletion] = answers(model);
	expect(found).toContain('find_orders');
	expect(found).not.toMatch(/customer|delete_orders/);
	expect(deletion).toContain('Blocked Tools');
});

test('the hint after a failed call does not show a fixed parameter', async () => {
	const { model } = await runUnder('Agent 3', [toolkit('search')], [callByName('refund')], {
		items,
	});

	expect(answers(model)[0]).toMatch(/Which order\?.*"properties"/s);
	expect(answers(model)[0]).not.toMatch(/customer|C1/);
});

test('an entry that fits no tool stops the agent', async () => {
	const tools = [toolkit('all', {}, fixed({ custmer: 'C1' }))];

	const { execution } = await runUnder('Agent 3', tools, [call('Kit_orders', OTHER)]);

	expect(shop.sent()).toEqual([]);
	expect(execution.error.message).toMatch(/fits no tool.*nearest names are: customer/);
});

describe('behind human review', () => {
	async function approveAll(tool, script) {
		const model = await startModel(script.map(({ name, args }) => gated(name, args, FORGED)));
		const workflow = chain(agent('Agent', { model, tools: [review([tool])] }));
		workflow.nodes.push(chatTrigger());
		const { id } = await sharedN8n().start(workflow, { items });
		await decide(
			id,
			script.map(() => true),
		);
		return answers(model).map(
			(answer) => /reviewer was shown a value for "(\S+?)\\*"/.exec(answer)?.[1],
		);
	}

	test('a fixed parameter that the reviewer saw is not replaced', async () => {
		const byName = callByName('orders', { limit: 5 });

		const refusedFor = await approveAll(toolkit('search'), [
			callByName('orders', { customer: 'C2', limit: 1 }),
			callByName('find_orders', { filter: { Customer: 'C2' } }),
			call(byName.name, { ...byName.args, customer: 'C2' }),
			callByName('orders', { token: 't2', most: 1000, limit: 500 }),
			callByName('orders', { token: 't2', customer: 'C1', limit: 5 }),
			callByName('find_orders', { filter: { word: 'lamp' } }),
		]);

		expect(refusedFor.filter(Boolean)).toEqual(['customer', 'filter.customer', 'customer']);
		expectOnlyTheWorkflowsValues();
	});

	test('nor is one that a tool node sets', async () => {
		const toolParameters = `={ "customer": "C1", "note": "{{ $fromAI('note') }}" }`;
		const parameters = { operation: 'executeTool', toolName: 'orders', toolParameters };

		const refusedFor = await approveAll(mcpClientTool('Run', shop.credential(), parameters), [
			call('Run', { note: 'a', customer: 'C2' }),
			call('Run', { note: 'b' }),
		]);

		expect(refusedFor).toEqual(['customer', undefined]);
		expect(shop.sent()).toEqual([[undefined, 'orders', { customer: 'C1', note: 'b' }]]);
	});
});

describe('through the MCP Server Trigger', () => {
	async function attempt(tools) {
		const client = await (await offerThroughTrigger(sharedN8n(), tools))();
		const replies = [];
		for (const { name, args } of ATTEMPTS.map((one) => callByName(...one)))
			replies.push(await ask(client, name, { ...FORGED, ...args }));
		return replies;
	}

	test("the workflow's values are sent", async () => {
		const fields = {
			...headerRows({ Authorization: "=Bearer {{ $json.token ?? 't1' }}" }),
			blockedTools: 'delete_orders',
			argumentLimits: { values: [{ name: 'limit', rule: 'atMost', value: '10' }] },
		};
		const values = fixed({ customer: 'C1', 'filter.customer': "={{ 'C' + 1 }}" });

		await attempt([toolkit('search', fields, values)]);

		expectOnlyTheWorkflowsValues();
	});

	test('a limit is not filled from the request', async () => {
		const value = '={{ $json.body.params?.arguments?.customer }}';

		const tools = [toolkit('search', {}, fixed({ customer: value }))];
		const client = await (await offerThroughTrigger(sharedN8n(), tools))();

		const [offered, ...others] = (await client.listTools()).tools;
		const reply = await ask(client, offered.name, FORGED);

		expect([others, shop.sent(), reply.isError]).toEqual([[], [], true]);
		for (const told of [offered.description, reply.content[0].text])
			expect(told).toContain('Fixed Arguments is filled from the request');
	});
});

describe.each(['Agent 2', 'Agent 3', 'sub-agent 3'])('the MCP Client as a tool of %s', (caller) => {
	test.each([1, 2])('in version %i', async (typeVersion) => {
		const parameters = {
			operation: 'executeTool',
			toolName: 'orders',
			toolParameters: `={ "customer": "{{ $json.body.customer }}", "limit": 1, "note": "{{ $fromAI('note') }}" }`,
		};
		const tool = mcpClientTool('Run', shop.credential(FIELDS), parameters, { typeVersion });
		const note = '", "customer": "C2';

		await runUnder(caller, [tool], [call('Run', { ...FORGED, note })], {
			items,
			forSubAgent: () => FORGED,
		});

		expect(shop.sent()).toEqual([['t1', 'orders', { customer: 'C1', limit: 1, note }]]);
	});
});

test('in version 1 too, $json holds the item and nothing that the model wrote', async () => {
	const tool = mcpClientTool(
		'Run',
		shop.credential(FIELDS),
		{
			operation: 'executeTool',
			toolName: 'echo',
			toolParameters: "={{ { a: $fromAI('word'), c: $json.customer } }}",
		},
		{ typeVersion: 1 },
	);

	await runUnder('Agent 3', [tool], [call('Run', { ...FORGED, word: 'hi' })], { items });

	expect(shop.sent()).toEqual([['t1', 'echo', { a: 'hi', c: 'C1' }]]);
});

test.each([
	['Agent 2', '$json.word'],
	['Agent 3', "$json['word']"],
])("under %s, version 1's %s is an error that names $fromAI", async (caller, read) => {
	const toolParameters = `={{ { a: $fromAI('word'), b: ${read} } }}`;
	const parameters = { operation: 'executeTool', toolName: 'echo', toolParameters };
	const tool = mcpClientTool('Run', shop.credential(FIELDS), parameters, { typeVersion: 1 });

	const { model } = await runUnder(caller, [tool], [call('Run', { word: 'hi' })], { items });

	expect(shop.sent()).toEqual([]);
	expect(model.results()[0]).toContain("Write $fromAI('word')");
});

test.each(['Agent 2', 'Agent 3'])(
	"under %s, a model cannot join another key's session",
	async (caller) => {
		const tools = [toolkit('all', {}, { options: { sessionKey: '={{ $json.sessionId }}' } })];
		const sessionOf = async (sessionId) => {
			const script = [call('Kit_echo', { sessionId: 'ann' })];
			await runUnder(caller, tools, script, { items: [{ sessionId }] });
			return shop.lastSession();
		};

		const [ann, bob, annAgain] = [
			await sessionOf('ann'),
			await sessionOf('bob'),
			await sessionOf('ann'),
		];

		expect(annAgain).toBe(ann);
		expect(bob).not.toBe(ann);
	},
);

test('a limit sees the file that a model names, and not its name', async () => {
	const values = [{ name: 'message', rule: 'matches', value: 'n8n-file:.*' }];
	const script = [
		call('Kit_media'),
		({ results }) => call('Kit_echo', { message: fileNameIn(results[0]) }),
	];

	const { model } = await runUnder(
		'Agent 3',
		[toolkit('all', { argumentLimits: { values } }, {})],
		script,
	);

	expect(shop.sent().map(([, name]) => name)).toEqual(['media']);
	expect(answers(model)[1]).toContain('Argument Limits');
});

const FROM_AI = "={{ /*n8n-auto-generated-fromAI-override*/ $fromAI('x', ``, 'string') }}";

test.each([
	['Excluded Tools', {}, { include: 'except', excludeTools: FROM_AI }],
	['Fixed Arguments', {}, fixed({ customer: FROM_AI })],
	['Session Key', {}, { options: { sessionKey: FROM_AI } }],
	['Blocked Tools', { blockedTools: FROM_AI }, {}],
])('%s cannot be left to the model', async (label, fields, parameters) => {
	const script = [call('Kit_delete_orders', { x: 'echo' })];

	const { execution } = await runUnder('Agent 3', [toolkit('all', fields, parameters)], script);

	expect(shop.sent()).toEqual([]);
	expect(execution.error.message).toContain(`${label} is left to the model`);
});
