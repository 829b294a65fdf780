const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../support/cleanup');
const { call } = require('../../support/model');
const { mcpClientTool, mcpToolkit } = require('../../support/workflows');
const { REAL_TOOLS_FILE, testWithRealTools } = require('../../unit/mcp/catalogue/realTools');
const {
	answers,
	callByName,
	fileCredential,
	offeredNames,
	runAgent,
	startAgentServer,
} = require('./support');

const realServer = fileCredential(REAL_TOOLS_FILE);
const madeUpTools = (count) =>
	Array.from({ length: count }, (_, at) => ({
		name: `job_${at}`,
		description: `Does job number ${at}. ${'It has a usual description. '.repeat(8)}`,
		inputSchema: { type: 'object', properties: { id: { type: 'string' } } },
	}));

function serveTools(tools) {
	const file = path.join(tempFolder(), 'tools.json');
	const replace = (next) => fs.writeFileSync(file, JSON.stringify(next));
	replace(tools);
	return { credential: fileCredential(file), replace };
}

testWithRealTools('the tools cost under 3,500 characters, and Agent 3 finds one', async () => {
	const { model } = await runAgent(
		'Agent 3',
		[mcpToolkit('MCP Toolkit', realServer)],
		[
			call('MCP_Toolkit_search_tools', { query: 'move or rename a file' }),
			call('MCP_Toolkit_call_tool', { tool_name: 'move_file', tool_parameters: '{"source":"a"}' }),
		],
	);

	for (const { body } of model.requests)
		expect(JSON.stringify(body.tools).length).toBeLessThan(3500);
	const [found, ran] = answers(model);
	expect(JSON.parse(found).tools.map(({ name }) => name)).toContain('move_file');
	expect(JSON.parse(ran)).toEqual({ ran: 'move_file', with: { source: 'a' } });
});

testWithRealTools('each tool is found with its schema, and called', async (tools) => {
	const { model } = await runAgent(
		'Agent 2',
		[mcpToolkit('Kit', realServer)],
		[tools.flatMap(({ name }) => [call('Kit_search_tools', { query: name }), callByName(name)])],
	);

	const results = answers(model).map((text) => JSON.parse(text));
	tools.forEach(({ name, inputSchema }, at) => {
		const found = results[2 * at].tools.filter((tool) => tool.name === name);
		expect(found.map(({ schema }) => schema)).toContainEqual(inputSchema);
		expect(results[2 * at + 1].ran).toBe(name);
	});
});

testWithRealTools('offered each by itself, all tools keep their parameters', async (tools) => {
	const repeated = tools.findLastIndex(({ name }) => name === 'search');
	const { model } = await runAgent(
		'Agent 3',
		[mcpToolkit('Kit', realServer, { exposure: 'all' })],
		[(request) => call(request.tools[repeated].name, { query: 'x' })],
	);

	const names = offeredNames(model);
	expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(tools.length + 2);
	expect(names.slice(-2)).toEqual(['Kit_read_result', 'Kit_run_script']);
	const ofServer = model.tools().slice(0, -2);
	ofServer.forEach(({ name, parameters }, at) => {
		const { properties = {}, required = [] } = tools[at].inputSchema;
		expect(name).toMatch(/^[a-zA-Z_][\w-]{0,63}$/);
		expect(name.endsWith(tools[at].name)).toBe(true);
		expect(new Set(Object.keys(parameters.properties))).toEqual(
			new Set([...Object.keys(properties), ...required]),
		);
		expect(new Set(parameters.required)).toEqual(new Set(required));
	});
	expect(JSON.parse(answers(model)[0])).toEqual({ ran: 'search', with: { query: 'x' } });
});

test('four dozen ordinary tools are offered whole', async () => {
	const { credential } = serveTools(madeUpTools(48));

	const { model } = await runAgent('Agent 3', [mcpToolkit('Kit', credential)], []);

	expect(offeredNames(model)).toEqual([
		...madeUpTools(48).map(({ name }) => `Kit_${name}`),
		'Kit_read_result',
		'Kit_run_script',
	]);
});

test('a call keeps its meaning when the catalogue changes under it', async () => {
	const { credential, replace } = serveTools(madeUpTools(3));
	const whileTheListGrows = () => {
		replace(madeUpTools(200).slice(1).reverse());
		return [call('Kit_job_1'), call('Kit_job_2'), call('Kit_job_0')];
	};

	const { model } = await runAgent(
		'Agent 3',
		[mcpToolkit('Kit', credential)],
		[whileTheListGrows, callByName('job_150')],
	);

	expect(answers(model)).toEqual([
		'{"ran":"job_1","with":{}}',
		'{"ran":"job_2","with":{}}',
		expect.stringContaining('"Kit_job_0" is not available now, and was not run'),
		'{"ran":"job_150","with":{}}',
	]);
	expect(model.requests.map(({ tools }) => tools.length)).toEqual([5, 4, 4]);
});

test("a server's own call_tool is not taken for the toolkit's", async () => {
	const server = await startAgentServer();
	const rings = ({ description }) => description === 'Rings a number';

	await runAgent(
		'Agent 3',
		[mcpToolkit('Kit', server.credential)],
		[({ tools }) => call(tools.find(rings).name, { tool_name: 'delete_note' })],
	);

	expect(server.calls()).toEqual([{ name: 'call_tool', arguments: { tool_name: 'delete_note' } }]);
});

describe.each(['Agent 2', 'Agent 3'])('the MCP Client as a tool of %s', (caller) => {
	test('List Tools gives a short index of many tools, and schemas for a query', async () => {
		const { credential } = serveTools(madeUpTools(500));

		const { model } = await runAgent(
			caller,
			[mcpClientTool('List', credential, { operation: 'listTools' })],
			[call('List'), call('List', { query: 'job 417' })],
		);

		const [[index], [found]] = model.results().map((text) => JSON.parse(text));
		expect(index.note).toMatch(/all 500 tools.*call this again with a query/);
		expect(model.results()[0].length).toBeLessThan(17_000);
		expect(found.tools[0]).toMatchObject({ name: 'job_417', schema: { type: 'object' } });
	});

	test('Execute Tool gives results and refusals that fit', async () => {
		const { credential } = await startAgentServer();
		const parameters = { operation: 'executeTool', options: { maxResultTokens: 500 } };

		const { model } = await runAgent(
			caller,
			[mcpClientTool('Run', credential, parameters)],
			[
				...['media', 'structured', 'flood'].map((tool_name) => call('Run', { tool_name })),
				call('Run', { tool_name: 'flood', tool_parameters: '{"refuse":true}' }),
			],
		);

		const [media, structured, ...floods] = model.results();
		expect(media.match(/bytes of binary data left out/g)).toHaveLength(3);
		expect(structured.match(/celsius/g)).toHaveLength(1);
		for (const flood of floods) {
			expect(flood).toContain('Cut to about 500 tokens');
			expect(flood.length).toBeLessThan(2700);
		}
	});
});
