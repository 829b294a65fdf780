// run_script for an agent that invokes its tools itself, as AI Agent 2 does.
const { start } = require('../../support/engine');
const { Logger } = require('@n8n/backend-common');
const { Container } = require('@n8n/di');
const { AgentFiles } = require('../../../nodes/agent/agentFiles');
const { processState } = require('../../../nodes/util');
const { tool } = require('../../support/plainServer');
const { waitFor } = require('../../support/processes');
const { httpStatus, startScripted, text } = require('../../support/scriptedServer');
const { PACKAGE, chain, mcpToolkit, node } = require('../../support/workflows');

const CALLING = { options: { scriptCalls: true } };
const PICTURE = {
	type: 'image',
	mimeType: 'image/png',
	data: Buffer.from('png').toString('base64'),
};
const nameIn = (reply) => /n8n-result:\w+/.exec(reply)[0];

const properties = { id: { type: 'integer' }, owner: { type: 'string' }, rows: { type: 'array' } };
const ANSWERS = {
	work: (args) => (args.id === 13 ? { ...text('Unlucky'), isError: true } : text(args)),
	list: () => text({ rows: [{ id: 1, salary: 900 }] }),
	draw: () => ({ content: [PICTURE] }),
	run_script: () => text("The server's own"),
	hang: () => new Promise(() => {}),
};

async function startShop() {
	const inputSchema = { type: 'object', properties };
	const server = await startScripted({
		'tools/list': () => ({
			tools: Object.keys(ANSWERS).map((name) => tool(name, { inputSchema })),
		}),
		'tools/call': ({ name, arguments: args }) => ANSWERS[name](args),
	});
	const sent = () => server.received('tools/call').map(({ params }) => params.arguments);
	return { ...server, sent };
}

const supplying = (name, supply) => ({
	description: { name, version: 1, inputs: ['ai_tool'], outputs: ['ai_tool'], properties: [] },
	async supplyData() {
		return { response: await supply(this) };
	},
});

/** Only a real n8n can ask a reviewer. This is an approved call, from where its files are filled in. */
let sendApproved;
const REVIEWED_TYPES = {
	askHitlTool: supplying('askHitlTool', () => ({})),
	approved: supplying('approved', (context) => {
		sendApproved = (args) =>
			new AgentFiles(context, {}, {})
				.sending({ servers: [] }, { name: 'work', args }, async (sent) => sent)
				.catch(({ message }) => message);
		return { name: 'approved', schema: { type: 'object', properties: {} } };
	}),
};

/** `act` plays the model. It gets a function that calls a tool, and the tools. */
async function startAgent(toolkits, act, ...after) {
	let told;
	const caller = {
		description: {
			name: 'caller',
			version: 1,
			inputs: ['main', 'ai_tool'],
			outputs: ['main'],
			properties: [],
		},
		async execute() {
			const supplied = await this.getInputConnectionData('ai_tool', 0);
			const tools = supplied.flatMap((one) => one.tools ?? one);
			const use = (name, args = {}) => tools.find((one) => one.name === name).invoke(args);
			told = await act(use, tools);
			return [[{ json: {}, pairedItem: 0 }]];
		},
	};
	const agent = node('Agent', 'caller', {}, { subNodes: { ai_tool: toolkits } });
	const running = await start(chain(agent, ...after), { nodeTypes: { caller, ...REVIEWED_TYPES } });
	async function finished() {
		const execution = await running.finished();
		expect(execution.error?.message).toBeUndefined();
		return { told, execution };
	}
	return { ...running, finished };
}

const runAgent = async (...args) => (await startAgent(...args)).finished();

async function runScript(code, { parameters = CALLING, fields, after = [] } = {}) {
	const server = await startShop();
	const toolkit = mcpToolkit('Kit', server.credential(fields), parameters);
	const act = (use) => use('Kit_run_script', { code });
	return { ...(await runAgent([toolkit], act, ...after)), sent: server.sent() };
}

test("a script reads another toolkit's result, and what it returns is an argument by name", async () => {
	const server = await startShop();
	const toolkits = ['A', 'B'].map((name) => mcpToolkit(name, server.credential()));

	await runAgent(toolkits, async (use) => {
		const listed = nameIn(await use('B_list'));
		const code = `\`\`\`js\nreturn result("${listed}").rows.map(({ id }) => ({ id: id + 1 }));\n\`\`\``;
		await use('B_work', { rows: nameIn(await use('A_run_script', { code })) });
	});

	expect(server.sent().at(-1)).toEqual({ rows: [{ id: 2 }] });
});

test.each([
	['one toolkit', [{}, {}, {}], ['A']],
	['the toolkit whose scripts may call', [{}, CALLING, {}], ['B']],
	['each toolkit whose scripts may call', [{}, CALLING, CALLING], ['B', 'C']],
	['no toolkit that does not read on', [{ options: { readLongResults: false } }], []],
])('run_script is offered by %s', async (_, parameters, expected) => {
	const credential = (await startScripted()).credential();
	const toolkits = parameters.map((one, at) => mcpToolkit('ABC'[at], credential, one));

	const { told } = await runAgent(toolkits, (_, tools) => tools.map(({ name }) => name));

	expect(told.flatMap((name) => /^(\w)_run_script$/.exec(name)?.[1] ?? []).sort()).toEqual(
		expected,
	);
});

test('a name from another execution gives a script nothing', async () => {
	const toolkit = mcpToolkit('Kit', (await startShop()).credential());

	const { told } = await runAgent([toolkit], async (use) => {
		const code = `return result("${nameIn(await use('Kit_list'))}")`;
		const other = await runAgent([toolkit], (useThere) => useThere('Kit_run_script', { code }));
		return [await use('Kit_run_script', { code }), other.told];
	});

	expect(told).toEqual([expect.stringContaining('900'), expect.stringContaining('no result')]);
});

test('saved files come out under their own names, and what is printed is shown', async () => {
	const code = `
		console.log('Saving', { n: 2 });
		for (const name of ['north.csv', '../south.csv']) saveFile(name, 'id,städte\\n');
		saveFile('rows.json', [1]);`;
	const getFiles = node(
		'Files',
		`${PACKAGE}.mcpClient`,
		{ operation: 'getAgentFiles' },
		{ typeVersion: 2 },
	);

	const { told, execution } = await runScript(code, { after: [getFiles] });

	expect(told).toMatch(/line 4 .*takes a file name and a text.*Saved: n8n-file:.*Saving {"n":2}/s);
	const files = Object.values(execution.items('Files')[0].binary);
	expect(files.map(({ fileName, mimeType, data }) => [fileName, mimeType, atob(data)])).toEqual(
		['north.csv', 'south.csv'].map((name) => [name, 'text/csv', 'id,st\xc3\xa4dte\n']),
	);
});

test("a script's file hides no words from a reviewer, and a tool's file may be named", async () => {
	const toolkit = mcpToolkit('Kit', (await startShop()).credential());
	const review = node(
		'Ask',
		'askHitlTool',
		{},
		{ subNodes: { ai_tool: [node('Run', 'approved')] } },
	);

	const { told } = await runAgent([toolkit, review], async (use) => {
		const send = (reply) => sendApproved({ body: /n8n-file:\w+/.exec(reply)[0] });
		const code = 'saveFile("letter.txt", "Unseen words")';
		return [await send(await use('Kit_run_script', { code })), await send(await use('Kit_draw'))];
	});

	expect(told).toEqual([
		expect.stringContaining('the reviewer saw the name'),
		{ body: PICTURE.data },
	]);
});

describe('a call from a script', () => {
	test('tells of lost state, however many files came before', async () => {
		const picture = (id) => ({ ...PICTURE, data: btoa(`png ${id}`) });
		let session = 0;
		const ended = () => httpStatus(404);
		const server = await startScripted({
			initialize: (_, { response }) => void response.setHeader('mcp-session-id', `s${++session}`),
			ping: ended,
			'tools/list': (_, { count }) => (count === 2 ? ended() : undefined),
			'tools/call': ({ arguments: { id } }, { count }) =>
				count === 12 ? ended() : { content: [...text({ id }).content, picture(id)] },
		});
		const code = 'for (let id = 0; id < 12; id++) await call("work", { id })';

		const { told } = await runAgent([mcpToolkit('Kit', server.credential(), CALLING)], (use) =>
			use('Kit_run_script', { code }),
		);

		expect(told).toMatch(/12 of 12 ran.*Its state is gone.*n8n-file:/s);
	});

	test('is refused unless the workflow allows it', async () => {
		const { told, sent } = await runScript('await call("work", {})', { parameters: {} });

		expect(told).toContain('Scripts cannot call tools here');
		expect(sent).toEqual([]);
	});

	test("takes either name of a tool, and gives data or a file's name", async () => {
		const { told } = await runScript(`return [
			await call('work', { id: '1' }), await call('Kit_work', '{"id": 2}'),
			await call('run_script'), await call('draw')]`);

		expect(told).toMatch(/^\[{"id":1},{"id":2},{"text":"The server's own"},\[.*n8n-file:.*4 of 4/s);
	});

	test('cannot pass the choice of tools, a block, a fixed argument or a limit', async () => {
		const fixedArguments = { values: [{ tools: '', name: 'owner', value: 'ana' }] };
		const parameters = { ...CALLING, fixedArguments, include: 'except', excludeTools: ['list'] };
		const argumentLimits = { values: [{ tools: '', name: 'id', rule: 'atMost', value: '5' }] };
		const code = `
			for (const name of ['list', 'Kit_list', ' list ', 'draw', 'Kit_draw'])
				await call(name, { id: 1 }).catch(() => {});
			for (const args of [{ id: 6 }, { id: '6' }, {}, { id: 5, owner: 'bob' }])
				await call('work', args).catch(() => {});
			return 'Done';`;

		const { told, sent } = await runScript(code, {
			parameters,
			fields: { argumentLimits, blockedTools: 'draw' },
		});

		expect(sent).toEqual([{ id: 5, owner: 'ana' }]);
		expect(told).toMatch(/^Done.*1 of 9 ran/s);
	});

	test('is in the audit and in the log, as is a refused one', async () => {
		const info = jest.spyOn(Container.get(Logger), 'info');
		process.env.N8N_NODES_MCP_AUDIT = 'calls';
		const parameters = { ...CALLING, include: 'except', excludeTools: ['list'] };
		const code = 'await call("work"); await call("work", { id: 2 }); await call("list");';

		const { execution } = await runScript(code, { parameters });

		delete process.env.N8N_NODES_MCP_AUDIT;
		const lines = info.mock.calls.map(([line]) => JSON.parse(line.replace('mcp-call ', '')));
		info.mockRestore();
		expect(lines.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
			'work ok',
			'work ok',
			'list refused',
		]);
		const [, ...logged] = execution.runData.Kit[0].inputOverride.ai_tool[0];
		expect(logged.map(({ json }) => json.sentToServer.arguments)).toEqual([{}, { id: 2 }]);
	});

	test('that fails half-way leaves the model knowing which ran', async () => {
		const toolkit = mcpToolkit('Kit', (await startShop()).credential(), CALLING);

		const { told } = await runAgent([toolkit], async (use) => {
			const loop = 'for (let id = 10; id < 20; id++)\n  await call("work", { id });';
			const failure = await use('Kit_run_script', { code: loop });
			const code = `return result("${nameIn(failure)}").map((one) => one.args.id + one.outcome)`;
			return [failure, await use('Kit_run_script', { code })];
		});

		expect(told[0]).toContain('Calls 1 to 3, work from {"id":10} to {"id":12}: ran.');
		expect(told[0]).toMatch(/Call 4, work with {"id":13}: failed.*line 2 .*Unlucky/s);
		expect(told[1]).toContain('["10ran","11ran","12ran","13failed"]');
	});

	test('that is never awaited still runs, and its failure is told', async () => {
		const { told, sent } = await runScript(
			'[12, 13, 14].forEach(async (id) => { await null; await call("work", { id }) }); return "All done"',
		);

		expect(sent).toHaveLength(3);
		expect(told).toMatch(/2 of 3 ran.*Unlucky/s);
	});

	test.each([
		[3, 3, 'Max Calls per Execution is 3'],
		[0, 500, 'limit of 500 tool calls'],
		[510, 510, 'limit of 510 tool calls'],
	])('with Max Calls at %d, runs %d times', async (maxCalls, count, message) => {
		const code = 'for (;;) try { await call("work") } catch {}';

		const { told, sent } = await runScript(code, { fields: { maxCalls } });

		expect(sent).toHaveLength(count);
		expect(told).toContain(message);
	});
});

test.each(['await call("work"); for (;;) {}', 'for (;;) try { await call("hang") } catch {}'])(
	'stopping the execution stops %j',
	async (code) => {
		const server = await startShop();
		const toolkit = mcpToolkit('Kit', server.credential(), CALLING);
		const running = await startAgent([toolkit], (use) => use('Kit_run_script', { code }));
		await waitFor('the call', () => server.sent().length > 0);

		await running.stop();

		const ends = await Promise.allSettled(processState().scripts);
		expect(ends.map(({ reason }) => reason.code)).toEqual(['cancelled']);
		expect([process.report.getReport().workers, server.sent()]).toEqual([[], [{}]]);
	},
);
