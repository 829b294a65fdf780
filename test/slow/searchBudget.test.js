const { toolListing } = require('../../nodes/agent/toolListing');
const { run } = require('../support/engine');
const { ms365Server } = require('../support/realServers');
const { chain, mcpClient } = require('../support/workflows');

test('of 344 real tools, each is found by its name and its words, within the budget', async () => {
	const list = mcpClient('List', ms365Server().credential, {
		operation: 'listTools',
		output: 'result',
	});
	const [listed] = (await run(chain(list))).json('List');
	const tools = listed.tools.map(({ schema, ...tool }) => ({ ...tool, inputSchema: schema }));
	const search = (query) => {
		const reply = toolListing(tools, query, 25_000);
		expect(JSON.stringify(reply).length).toBeLessThan(19_000);
		return reply;
	};

	expect(tools).toHaveLength(344);
	for (const { name, inputSchema } of tools) {
		search(name.replaceAll('-', ' '));
		const [best] = search(name).tools;
		const parts = Array.from(
			{ length: best.shortened ? search(`${name} part 1`).parts : 0 },
			(_, at) => search(`${name} part ${at + 1}`).text,
		);
		const whole = parts.length > 0 ? JSON.parse(parts.join('')) : best;
		expect([whole.name, JSON.stringify(whole.schema)]).toEqual([name, JSON.stringify(inputSchema)]);
	}
}, 120_000);
