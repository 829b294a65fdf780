// n8n's Agents take one tool from a node, and run each call outside any execution.
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { runN8nAgent } = require('../../support/n8nAgents');
const { tool } = require('../../support/plainServer');
const { httpStatus, startScripted } = require('../../support/scriptedServer');
const { mcpClientTool, mcpToolkit } = require('../../support/workflows');

const properties = { customer: { type: 'string' }, amount: { type: 'number' } };
const tools = [
	tool('pay_invoice', { inputSchema: { type: 'object', properties } }),
	tool('delete_customer'),
	tool('export_customers'),
];
const startShop = (methods) => startScripted({ 'tools/list': () => ({ tools }), ...methods });
const sentTo = (server) => server.received('tools/call').map(({ params }) => params.arguments);
const fixed = (value) => ({ fixedArguments: { values: [{ tools: '', name: 'customer', value }] } });
const byName = (tool_name, args) => ({ tool_name, tool_parameters: JSON.stringify(args) });
const run = (name, args = {}, more = {}) =>
	call('Kit', { action: 'call', ...byName(name, args), ...more });

async function chat(nodes, script) {
	const model = await startModel(script);
	await runN8nAgent(sharedN8n(), { model, tools: nodes });
	return model;
}

test('MCP Toolkit is one tool that searches and calls, within every limit', async () => {
	const server = await startShop({
		initialize: ({ protocolVersion }) => ({
			protocolVersion,
			capabilities: { tools: {} },
			instructions: 'Amounts are in euros.',
		}),
	});
	const credential = server.credential({
		blockedTools: 'delete_*',
		argumentLimits: { values: [{ tools: '', name: 'amount', rule: 'atMost', value: '100' }] },
	});
	const parameters = { ...fixed('C-1'), include: 'except', excludeTools: ['export_customers'] };

	const model = await chat(
		[mcpToolkit('Kit', credential, parameters, { typeVersion: 2 })],
		[
			call('Kit', { action: 'search', query: 'pay' }),
			run('pay_invoice', { amount: 20, customer: 'C-2' }, { query: '' }),
			run('pay_invoice', { amount: 101 }),
			run('delete_customer'),
			run('export_customers'),
			call('Kit', { action: 'call', tool_name: 'pay_invoice', amount: 5 }),
			call('Kit', { action: 'pay_invoice' }),
		],
	);

	const offered = model.tools().find(({ name }) => name === 'Kit').parameters.properties;
	expect(Object.keys(offered)).toEqual(['action', 'query', 'tool_name', 'tool_parameters']);
	expect(offered.action.description).toMatch(/include: pay_invoice\n.*Amounts are in euros/s);
	const [found, ...replies] = model.results();
	expect(found).toContain('amount');
	expect(found).not.toContain('customer');
	expect(replies).toEqual([
		expect.stringContaining('done'),
		expect.stringMatching(/amount.*100/),
		expect.stringContaining('Blocked Tools'),
		expect.stringMatching(/no tool.*export_customers/i),
		expect.stringContaining('all its arguments in tool_parameters'),
		expect.stringMatching(/Give action as/),
	]);
	expect(sentTo(server)).toEqual([{ amount: 20, customer: 'C-1' }]);
});

test('what needs an execution or an item is refused by name', async () => {
	const server = await startShop();
	const limited = server.credential({ maxCalls: 1 });
	const session = (sessionKey) => ({ options: { sessionKey } });
	const pay = { action: 'call', ...byName('pay_invoice', {}), customer: 'C-2', sessionId: 'other' };
	const cases = [
		['Max Calls', mcpToolkit('Kit', limited)],
		['Max Calls', mcpClientTool('Node', limited, { operation: 'executeTool' })],
		['Fixed Arguments', mcpToolkit('Fixed', server.credential(), fixed('={{ $json.customer }}'))],
		['Session Key', mcpToolkit('Keyed', server.credential(), session('={{ $json.sessionId }}'))],
		['Session Key', mcpToolkit('ByRun', server.credential(), session('={{ $execution.id }}'))],
	];

	const model = await chat(
		cases.map(([, node]) => node),
		cases.map(([, { name }]) => call(name, name === 'Node' ? byName('pay_invoice', {}) : pay)),
	);

	expect(model.results()).toEqual(cases.map(([setting]) => expect.stringContaining(setting)));
	expect(sentTo(server)).toEqual([]);
});

test('a server that is down when the agent loads its tools can be used once it is up', async () => {
	let isUp = false;
	const server = await startShop({ 'tools/list': () => (isUp ? { tools } : httpStatus(500)) });
	const recover = () => {
		isUp = true;
		return run('pay_invoice', { amount: 1 });
	};

	const model = await chat([mcpToolkit('Kit', server.credential())], [run('pay_invoice'), recover]);

	expect(JSON.stringify(model.tools())).toContain('tool_parameters');
	expect(model.results()).toEqual([
		expect.stringContaining('500'),
		expect.stringContaining('done'),
	]);
	expect(sentTo(server)).toEqual([{ amount: 1 }]);
});
