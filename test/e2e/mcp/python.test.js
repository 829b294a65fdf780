const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { startPython } = require('../../support/realServers');
const { agent, chain, mcpClientTool, mcpToolkit } = require('../../support/workflows');
const { answerIn } = require('../McpToolkit/support');

const booking = { flat_id: 3, nights: 2, guests: [{ name: 'Kim' }] };
const booked = { flat: 'Studio in Ribeira', guests: ['Kim'], total: 131 };

test.each(['stdio', 'http', 'sse'])(
	"the README's two nodes and the MCP Toolkit use a Python server over %s",
	async (transport) => {
		const { credential } = await startPython({ transport });
		const twoNodes = await startModel([
			call('MCP_Client_Toolkit_'),
			call('MCP_Client_Toolkit_1', {
				tool_name: 'book_flat',
				tool_parameters: JSON.stringify({ booking }),
			}),
		]);
		const toolkit = await startModel([
			call('MCP_Toolkit_search_flats', { city: 'Porto' }),
			call('MCP_Toolkit_book_flat', { booking }),
			call('MCP_Toolkit_book_flat', { booking: { ...booking, flat_id: 9 } }),
		]);
		const tools = [
			mcpClientTool('MCP Client (Toolkit)', credential),
			mcpClientTool('MCP Client (Toolkit)1', credential, { operation: 'executeTool' }),
		];

		const execution = await sharedN8n().run(
			chain(
				agent('Two nodes', { model: twoNodes, tools }),
				agent('One node', { model: toolkit, tools: [mcpToolkit('MCP Toolkit', credential)] }),
			),
		);

		expect(execution.json('One node')).toEqual([{ output: 'Done' }]);
		const [[list], [{ result }]] = twoNodes.results().map((text) => JSON.parse(text));
		expect(list.tools.map(({ name }) => name)).toContain('book_flat');
		expect(JSON.parse(result.content[0].text)).toEqual(booked);

		const offered = toolkit.tools().find(({ name }) => name === 'MCP_Toolkit_book_flat');
		expect(offered.parameters.properties.booking).toMatchObject({
			properties: { nights: { type: 'integer' }, guests: { items: { required: ['name'] } } },
		});
		const [found, total, refusal] = toolkit.results().map(answerIn);
		expect(found).toContain('Studio in Ribeira');
		expect(JSON.parse(total)).toEqual(booked);
		expect(refusal).toContain('There is no flat 9');
	},
	120_000,
);
