const { parse } = require('csv-parse/sync');
const table = require('../../support/largeTable');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { agent, chain, mcpToolkit } = require('../../support/workflows');
const { chatTrigger, decide, gated, review } = require('../McpToolkit/reviewer');
const {
	answerIn,
	answers,
	resultNameIn,
	runAgent,
	startAgentServer,
} = require('../McpToolkit/support');
const { AGENTS, download, getFiles, ownerIn, runBetween } = require('./model/support');

const CALLING = { options: { scriptCalls: true } };
const script = (code) => call('Kit_run_script', { code });

let orders;
beforeAll(() => {
	orders = mcpToolkit('Kit', table.ordersServer().credential);
});

describe.each(AGENTS)('%s', (caller) => {
	test('sums 20,000 rows by group in 3 turns and under 30,000 characters', async () => {
		const { model } = await runAgent(caller, [orders], table.SUM_TURNS);

		expect(JSON.parse(answers(model)[1])).toEqual(table.REVENUE);
		expect(model.requests).toHaveLength(3);
		expect(table.charactersSent(model)).toBeLessThan(30_000);
	});

	test('saves a CSV of 3,000 rows, which comes out of Get Agent Files', async () => {
		const { execution } = await runBetween(caller, [orders], table.CSV_TURNS, {
			after: [getFiles()],
		});

		const { f1 } = execution.items('Files')[0].binary;
		expect(f1).toMatchObject({ fileName: 'orders.csv', mimeType: 'text/csv' });
		const rows = parse(await download(f1), { columns: true, cast: true });
		expect(rows).toEqual(table.ORDERS.slice(0, 3000));
	});

	test("a script's calls have the fixed argument and only the kept fields, and are in the log", async () => {
		const server = await startAgentServer();
		const toolkit = mcpToolkit('Kit', server.credential, {
			...CALLING,
			fixedArguments: { values: [{ tools: 'lend', name: 'tool', value: '={{ $json.owner }}' }] },
			toolNotes: { values: [{ tools: 'lend', keepFields: 'days' }] },
		});
		const turns = [
			call('Kit_lend', { days: 1 }),
			({ results }) =>
				script(
					`return [result("${resultNameIn(results[0])}"), await call("lend", { tool: "saw", days: 2 })]`,
				),
		];

		const { model, execution } = await runBetween(caller, [toolkit], turns, {
			items: [{ owner: 'rake' }],
		});

		expect(server.calls().map((one) => one.arguments)).toEqual(
			[1, 2].map((days) => ({ tool: 'rake', days })),
		);
		expect(answers(model)[1]).toContain('[{"days":1},{"days":2}]');
		expect(execution.runData.Kit[1].inputOverride.ai_tool[0][1].json).toEqual({
			sentToServer: { tool: 'lend', arguments: { tool: 'rake', days: 2 }, outcome: 'ok' },
		});
	});
});

test("a script gets nothing by the name of another item's result", async () => {
	const server = await startAgentServer();
	const names = {};
	const told = {};
	const turns = [
		(request) => call('Kit_read_note', { id: ownerIn(request) }),
		(request) => {
			names[ownerIn(request)] = resultNameIn(request.results[0]);
			return script('return 1');
		},
		() =>
			script(`return ${JSON.stringify(Object.values(names))}.flatMap((name) => {
				try { return result(name).id } catch { return [] }
			})`),
		(request) => (told[ownerIn(request)] = answerIn(request.results[2])),
	];
	const items = [{ owner: 'ana' }, { owner: 'bob' }];

	await runBetween('Agent 3', [mcpToolkit('Kit', server.credential)], turns, { items });

	expect(told).toEqual({ ana: '["ana"]', bob: '["bob"]' });
});

describe('beside human review', () => {
	async function runReviewed(toolsFor, turn, decisions) {
		const server = await startAgentServer();
		const model = await startModel([turn]);
		const workflow = chain(agent('Agent', { model, tools: toolsFor(server.credential) }));
		workflow.nodes.push(chatTrigger());
		await decide((await sharedN8n().start(workflow)).id, decisions);
		expect(server.calls()).toEqual([]);
		return model.results()[0];
	}

	test('an approved script calls no tool', async () => {
		const tools = (credential) => [review([mcpToolkit('Kit', credential, CALLING)])];
		const turn = gated('Kit_run_script', { code: 'await call("delete_note", { id: "x" })' });

		expect(await runReviewed(tools, turn, [true])).toContain('Scripts cannot call tools here');
	});

	test("a script outside it reaches none of the reviewed node's tools", async () => {
		const reading = { ...CALLING, include: 'selected', includeTools: ['read_note'] };
		const tools = (credential) => [
			mcpToolkit('Kit', credential, reading),
			review([mcpToolkit('Write', credential, CALLING)]),
		];
		const turn = script(`for (const name of ["delete_note", "Kit_delete_note", "Write_delete_note"])
			await call(name, { id: "x" }).catch(() => {})`);

		expect(await runReviewed(tools, turn, [])).toContain('0 of 3 ran');
	});
});

test('a loop, a flood, recursion and a slow pattern end with a message, and n8n answers meanwhile', async () => {
	const runaways = {
		'for (;;) {}': 'computed for more than 10 s',
		'/^(a+)+$/.test("a".repeat(50) + "b")': 'computed for more than 10 s',
		'const all = []; for (;;) all.push(new Uint8Array(1e6))': 'more than 256 MB',
		'const f = () => f() + 1; f()': 'stack overflow',
	};
	const server = await startAgentServer();
	const toolkit = mcpToolkit('Kit', server.credential);
	let hasEnded = false;
	let answered = 0;
	async function askMeanwhile() {
		for (; !hasEnded; answered++) {
			await (await fetch(`${sharedN8n().url}/healthz`)).text();
			await new Promise((resolve) => setTimeout(resolve, 100));
		}
	}
	const turn = () => {
		void askMeanwhile();
		return Object.keys(runaways).map(script);
	};

	const { model } = await runAgent('Agent 2', [toolkit], [turn]).finally(() => (hasEnded = true));

	expect(answers(model)).toEqual(Object.values(runaways).map(expect.stringContaining));
	// A script on n8n's own thread would let next to none through. The benchmark has the longest wait.
	expect(answered).toBeGreaterThan(10);
});
