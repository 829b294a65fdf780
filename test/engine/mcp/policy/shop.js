// A server whose tools a test chooses, and an agent that makes given calls through MCP Toolkit.
const { run } = require('../../../support/engine');
const { startScripted } = require('../../../support/scriptedServer');
const { chain, mcpToolkit, node } = require('../../../support/workflows');

const object = (properties, more) => ({ type: 'object', properties, ...more });

/** `tools` has each tool's parameters by its name, and may be replaced. `sent()` gives the new calls. */
async function startShop(tools) {
	const shop = { tools };
	const server = await startScripted({
		'tools/list': () => ({
			tools: Object.entries(shop.tools).map(([name, one]) => ({ name, inputSchema: object(one) })),
		}),
	});
	let seen = 0;
	const sent = () => {
		const calls = server.received('tools/call').slice(seen);
		seen += calls.length;
		return calls.map(({ params }) => [params.name, params.arguments]);
	};
	return Object.assign(shop, server, { sent, url: server.credential().data.httpStreamUrl });
}

const fixed = (...rows) => ({
	fixedArguments: { values: rows.map(([name, value, tools = '']) => ({ tools, name, value })) },
});

/** Gives the `replies` to the `[tool, arguments]` of `calls`, or the `error` that stopped the agent. */
async function ask(credential, parameters, calls, { type = 'caller', items, exposure } = {}) {
	const description = { name: type, version: 1, inputs: ['main', 'ai_tool'], outputs: ['main'] };
	const caller = {
		description: { ...description, properties: [] },
		async execute() {
			const [supplied] = await this.getInputConnectionData('ai_tool', 0);
			const tools = [supplied.tools ?? supplied].flat();
			const call = tools.find(({ name }) => /^Kit_(?:call_tool|unavailable)$/.test(name));
			const replies = [];
			for (const [name, args] of calls)
				replies.push(await call.invoke({ tool_name: name, tool_parameters: JSON.stringify(args) }));
			return [[{ json: { replies } }]];
		},
	};
	const kit = mcpToolkit('Kit', credential, { exposure: exposure ?? 'search', ...parameters });
	const workflow = chain(node('Agent', type, {}, { subNodes: { ai_tool: [kit] } }));
	const execution = await run(workflow, { nodeTypes: { [type]: caller }, items });
	if (execution.error) return { error: execution.error.message };
	return { ...execution.json('Agent')[0], shown: execution.runData.Kit?.[0].data?.ai_tool[0] };
}

module.exports = { ask, fixed, object, startShop };
