const { commandCredential } = require('../../../support/credentials');
const { call } = require('../../../support/model');
const { mcpClientTool } = require('../../../support/workflows');
const { answers, runAgent } = require('../../McpToolkit/support');
const { AGENTS, startModelServer, toolNode, toolkit } = require('./support');

const EXECUTE = { operation: 'executeTool' };
const byName = (model) => Object.fromEntries(model.tools().map((tool) => [tool.name, tool]));
const ordered = (args) => ({ name: 'create_order', arguments: args });

/** As the editor's button writes it. */
const byModel = (key, about = '') =>
	`={{ /*n8n-auto-generated-fromAI-override*/ $fromAI('${key}', \`${about}\`, 'string') }}`;

const withForm = (value) => ({
	...EXECUTE,
	pickTool: true,
	toolName: { __rl: true, mode: 'list', value: 'create_order' },
	toolForm: { mappingMode: 'defineBelow', value, schema: [] },
});

test('descriptions name only tools that exist, and of the same server', async () => {
	const [one, other] = await Promise.all([startModelServer(), startModelServer()]);

	const { model } = await runAgent(
		'Agent 3',
		[
			mcpClientTool('MCP Client (Toolkit)', one.credential),
			mcpClientTool('MCP Client (Toolkit)1', one.credential, EXECUTE),
			mcpClientTool('Alone', other.credential, EXECUTE),
			mcpClientTool('Own', one.credential, { toolDescription: '=Shop {{ 1 + 1 }}' }),
		],
		[],
	);

	const tools = byName(model);
	expect(tools.MCP_Client_Toolkit_.description).toMatch(/with MCP_Client_Toolkit_1\.$/);
	expect(tools.MCP_Client_Toolkit_1.description).toMatch(/from MCP_Client_Toolkit_\.$/);
	expect(tools.Alone.description).not.toMatch(/MCP_Client|First/);
	expect(tools.Own.description).toBe('Shop 2');
	expect(JSON.stringify(tools)).not.toMatch(/List Tools|Execute Tool/);
	expect([...one.requests(), ...other.requests()]).toEqual([]);
});

describe.each(AGENTS)('%s', (caller) => {
	test("a value that the workflow was to fix stops the call if the agent's item lacks it", async () => {
		const server = await startModelServer();
		const inJson = (toolParameters) => ({ ...EXECUTE, toolName: 'create_order', toolParameters });
		const customer = (expression) => withForm({ customer: expression, item: 'lamp' });
		const lacking = [
			customer('={{ $json.body.customer }}'),
			customer("={{ $('Input').item.json.blank }}"),
			customer('={{ $json.customer.replace("-", "") ?? $json.client }}'),
			customer('={{ $json.blank.replace("-", "") }}'),
			customer('={{ $json.id !== undefined ? $json.customer : $json.guest }}'),
			customer('=C-{{ $json.customer }}'),
			inJson('={"customer": ["{{ $json.customer }}"], "item": "lamp"}'),
			inJson(`={{ { customer: $json.customer, item: $fromAI('item', '', 'string', 'lamp') } }}`),
		];
		const working = [
			customer('={{ $json.id ? $json.id : $json.guest }}'),
			withForm({ customer: 'C1', item: 'lamp', count: '={{ $json.count ?? "" }}' }),
			inJson('={{ { customer: $json.id, item: "lamp", count: $json.count ?? undefined } }}'),
		];
		const tools = [...lacking, ...working].map((way, at) =>
			toolNode(`T${at}`, server.credential, way),
		);
		const items = [{ id: 'C1', body: {}, blank: ' ' }];

		const { model } = await runAgent(caller, tools, [tools.map(({ name }) => call(name))], {
			items,
		});

		expect(server.calls()).toEqual(working.map(() => ordered({ customer: 'C1', item: 'lamp' })));
		expect(answers(model).slice(0, lacking.length)).toEqual(
			lacking.map(() => expect.stringMatching(/in Tool Parameters.* found no value/)),
		);
	});

	test('a node that is fixed to a tool reads as that tool', async () => {
		const server = await startModelServer();
		const order = { customer: 'C1', item: 'lamp', count: 2 };

		const { model } = await runAgent(
			caller,
			[mcpClientTool('Order', server.credential, { ...EXECUTE, toolName: 'create_order' })],
			[
				call('Order', { ...order, tool_: 'saw' }),
				call('Order', { tool_parameters: JSON.stringify(order) }),
			],
		);

		const [{ description, parameters }] = model.tools();
		expect(description).toBe('Places an order in the shop');
		expect(parameters).toMatchObject({
			properties: { item: { enum: ['lamp', 'desk'] }, count: { type: 'integer' } },
			required: ['customer', 'item'],
		});
		expect(server.calls()).toEqual([ordered({ ...order, tool: 'saw' }), ordered(order)]);
	});

	test('of a form, the model sees and sets only the fields that are left to it', async () => {
		const server = await startModelServer();
		const form = withForm({
			customer: '={{ $json.customer }}',
			item: byModel('item___What_to_send'),
			count: byModel('count', 'At most five (5)'),
		});

		const { model } = await runAgent(
			caller,
			[toolNode('Order', server.credential, form)],
			[
				call('Order', { item: 'desk', count: 3, customer: 'C2', tool_: 'saw' }),
				call('Order', { item: 'lamp' }),
			],
			{ items: [{ customer: 'C1' }] },
		);

		expect(model.tools()[0].parameters).toMatchObject({ required: ['item'] });
		expect(model.tools()[0].parameters.properties).toEqual({
			item: { type: 'string', enum: ['lamp', 'desk'], description: 'What to send' },
			count: { type: 'integer', description: 'At most five (5)' },
		});
		expect(server.calls()).toEqual([
			ordered({ customer: 'C1', item: 'desk', count: 3 }),
			ordered({ customer: 'C1', item: 'lamp' }),
		]);
	});

	test('tool_parameters may be an object, and any other slip is told to the model', async () => {
		const server = await startModelServer();

		const { model } = await runAgent(
			caller,
			[mcpClientTool('Run', server.credential, EXECUTE)],
			[
				call('Run', { tool_name: 'add', tool_parameters: { a: 1, b: 2 } }),
				[
					call('Run', { tool_name: 'add', a: 1, b: 2 }),
					call('Run', { tool_name: 'add', tool_parameters: [1, 2] }),
					call('Run', {}),
				],
			],
		);

		expect(server.calls()).toEqual([{ name: 'add', arguments: { a: 1, b: 2 } }]);
		expect(model.results().slice(1)).toEqual(
			['in tool_parameters', 'a list, not an object', 'Tool Name is empty'].map((text) =>
				expect.stringContaining(text),
			),
		);
	});

	test('the log shows each failure with its tool, and the model is still told', async () => {
		const { credential } = await startModelServer({ fields: { blockedTools: 'echo' } });
		const missing = commandCredential('no-such-program', []);
		const tools = [
			toolkit('Kit', credential, { exposure: 'search' }),
			toolNode('Run', credential, EXECUTE),
			toolNode('List', missing),
			toolNode('Fixed', missing, { ...EXECUTE, toolName: 'create_order' }),
		];
		const failing = { tool_name: 'fail', tool_parameters: '{"message":"Sold out"}' };
		const working = { tool_name: 'counter', tool_parameters: '{}' };
		const both = (args) => [call('Kit_call_tool', args), call('Run', args)];

		const { model, execution } = await runAgent(caller, tools, [
			both(failing),
			both({ ...working, tool_name: 'echo' }),
			both(working),
			[call('List'), call('Fixed')],
		]);

		const logOf = (name) =>
			execution.runData[name].map(({ executionStatus, error }) => [
				executionStatus,
				error?.message,
			]);
		const failed = (pattern) => ['error', expect.stringMatching(pattern)];
		for (const name of ['Kit', 'Run'])
			expect(logOf(name)).toEqual([
				failed(/fail.*Sold out/s),
				failed(/echo/),
				['success', undefined],
			]);
		expect(logOf('List')).toEqual([failed(/no-such-program/)]);
		expect(logOf('Fixed')).toEqual([failed(/create_order.*no-such-program/s)]);
		expect(byName(model).Fixed.description).toBe('Runs the tool create_order.');
		expect(model.results().filter((text) => /Sold out|no-such-program/.test(text))).toHaveLength(4);
		expect(execution.status).toBe('success');
	});
});
