// AI Agent 3 with several items: each model has its own history, and each call runs once.
const fc = require('fast-check');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { startServer } = require('../../support/servers');
const {
	LANGCHAIN,
	agent,
	chain,
	connect,
	mcpClientTool,
	mcpToolkit,
	node,
} = require('../../support/workflows');
const { chatTrigger, decide, gated, review } = require('../McpToolkit/reviewer');

const ONE_AT_A_TIME = /agent was stopped.*Loop Over Items/;
const MARK = /mark-\d+-\d+-\d+/g;

let server;
let seen = 0;
beforeAll(async () => {
	server = await startServer({ transport: 'http' });
});
/** The marks that the server was sent since the last time. */
function sent() {
	const calls = server.calls().slice(seen);
	seen += calls.length;
	return calls.map((one) => one.arguments.mark);
}

const toolkit = () =>
	mcpToolkit('Kit', server.credential, { include: 'selected', includeTools: ['echo'] });
const toolNode = () => mcpClientTool('Run', server.credential, { operation: 'executeTool' });
const otherNode = () =>
	node('Other', `${LANGCHAIN}.toolThink`, { description: 'Think' }, { typeVersion: 1.1 });

/** Each way to make a call whose result holds the mark. */
const CALLS = {
	toolkit: (mark) => call('Kit_echo', { mark }),
	toolNode: (mark) => call('Run', { tool_name: 'echo', tool_parameters: JSON.stringify({ mark }) }),
	subAgent: (mark) => call('Helper', { mark }),
	otherNode: (mark) => call('Other', { input: mark }),
};

const promptOf = ({ body }) => JSON.stringify(body.messages.find(({ role }) => role === 'user'));
const itemOf = (request) => Number(/Item (\d+)/.exec(promptOf(request))[1]);
const marksIn = (text) => [...new Set(text.match(MARK))];

async function subAgent() {
	const mark = (request) => marksIn(promptOf(request))[0];
	const model = await startModel([(request) => CALLS.toolkit(mark(request)), mark]);
	const parameters = { text: "={{ $fromAI('mark') }}" };
	return agent('Helper', { model, tools: [toolkit()], type: 'agentTool', version: 3, parameters });
}

/** A plan is an item's turns, and a turn lists ways to call. Gives a function that runs plans. */
async function agentWith(tools) {
	let turnsByItem;
	const nextTurn = (request) => {
		const known = marksIn(request.results.join());
		const turn = turnsByItem[itemOf(request)].find(([{ mark }]) => !known.includes(mark));
		return turn?.map(({ way, mark }) => CALLS[way](mark)) ?? `Done: ${known}`;
	};
	const model = await startModel(Array(12).fill(nextTurn));
	const options = { maxIterations: 8, batching: { batchSize: '={{ $json.batchSize }}' } };
	const parameters = { text: '=Item {{ $json.item }}', options };
	const workflow = await sharedN8n().activate(chain(agent('Agent', { model, tools, parameters })));
	return async (plans, batchSize = 1) => {
		turnsByItem = plans.map((plan, item) =>
			plan.map((ways, turn) =>
				ways.map((way, at) => ({ way, mark: `mark-${item}-${turn}-${at}` })),
			),
		);
		model.requests.length = 0;
		sent();
		const execution = await workflow.run(plans.map((_, item) => ({ item, batchSize })));
		return { execution, requests: model.requests, calls: turnsByItem.map((turns) => turns.flat()) };
	};
}

function expectOwnHistories({ execution, requests, calls }) {
	for (const request of requests) {
		const marks = marksIn(JSON.stringify(request.body.messages));
		expect(marks.filter((mark) => !mark.startsWith(`mark-${itemOf(request)}-`))).toEqual([]);
	}
	const marksOf = (some) => some.map(({ mark }) => mark);
	expect(sent().sort()).toEqual(marksOf(calls.flat().filter(({ way }) => way !== 'otherNode')));
	expect(execution.json('Agent')).toEqual(
		calls.map((own) => ({ output: `Done: ${marksOf(own)}` })),
	);
}

test.each([
	['MCP Toolkit', () => [toolkit(), otherNode()], ['toolkit', 'otherNode']],
	['the tool node', () => [toolNode(), otherNode()], ['toolNode', 'otherNode']],
	[
		'the tool node beside a sub-agent',
		async () => [toolNode(), await subAgent()],
		['toolNode', 'subAgent'],
	],
])(
	"with %s, no model reads another item's result, and no call runs twice",
	async (_, tools, ways) => {
		const run = await agentWith(await tools());
		const turn = fc.array(fc.constantFrom(...ways), { minLength: 1, maxLength: 2 });
		const plans = fc.array(fc.array(turn, { maxLength: 4 }), { minLength: 2, maxLength: 3 });
		const [ours, other] = ways;
		// The first item ends at once, and in two turns in a row only the other tool runs.
		const uneven = [[], [[ours], [other], [other], [ours]], [[ours, ours], [other]]];

		await fc.assert(
			fc.asyncProperty(plans, fc.integer({ min: 1, max: 3 }), async (...input) =>
				expectOwnHistories(await run(...input)),
			),
			{ seed: 19, numRuns: 5, examples: [[uneven, 2]], endOnFailure: true },
		);
	},
	120_000,
);

test("a sub-agent keeps its lead's histories apart, or stops a lead that has mixed them", async () => {
	const run = await agentWith([await subAgent(), otherNode()]);
	const inTime = [['subAgent'], ['otherNode'], ['subAgent']];
	const tooLate = [['otherNode'], ['subAgent']];

	expectOwnHistories(await run([inTime, inTime]));

	const { execution } = await run([tooLate, tooLate]);
	expect(execution.error.message).toMatch(ONE_AT_A_TIME);
	expect(sent()).toEqual([]);
});

test('a turn in which the only call names no tool costs nobody their history', async () => {
	let slips = 1;
	const model = await startModel([
		(request) => CALLS.toolkit(`mark-${itemOf(request)}-0-0`),
		({ results }) => (slips-- > 0 ? call('no_such_tool') : marksIn(results.join()).join()),
	]);
	const parameters = { text: '=Item {{ $json.item }}' };
	const workflow = chain(agent('Agent', { model, tools: [toolkit()], parameters }));

	const execution = await sharedN8n().run(workflow, { items: [{ item: 0 }, { item: 1 }] });

	expect(execution.json('Agent')).toEqual([{ output: 'mark-0-0-0' }, { output: 'mark-1-0-0' }]);
	expect(sent()).toEqual(['mark-0-0-0', 'mark-1-0-0']);
});

test('histories stay apart over a wait', async () => {
	// It has the review's name and buttons, but is a plain tool that asks in the chat.
	const { parameters: buttons, ...asking } = { ...review([]), type: `${LANGCHAIN}.chatTool` };
	const question = { operation: 'sendAndWait', responseType: 'approval', message: 'Go on?' };
	const tools = [toolkit(), { ...asking, parameters: { ...buttons, ...question } }];
	const echo = (turn) => (request) => CALLS.toolkit(`mark-${itemOf(request)}-${turn}-0`);
	const model = await startModel([
		echo(0),
		(request) => (itemOf(request) === 1 ? call('Review') : echo(1)(request)),
		echo(2),
		({ results }) => marksIn(results.join()).join(),
	]);
	const parameters = { text: '=Item {{ $json.item }}' };
	const workflow = chain(agent('Agent', { model, tools, parameters }));
	workflow.nodes.push(chatTrigger());
	sent();

	const { id } = await sharedN8n().start(workflow, { items: [{ item: 0 }, { item: 1 }] });
	const { execution } = await decide(id, [true]);

	const own = ['mark-0-0-0,mark-0-1-0,mark-0-2-0', 'mark-1-0-0,mark-1-2-0'];
	expect(execution.json('Agent')).toEqual(own.map((output) => ({ output })));
	expect(sent().sort().join()).toBe(own.join());
});

describe('three items and human review', () => {
	const items = [0, 1, 2].map((item) => ({ item }));
	const parameters = { text: '=Item {{ $json.item }}' };
	const script = [(request) => gated('Kit_echo', { mark: `mark-${itemOf(request)}-0-0` })];

	test.each([
		['behind it', () => [review([toolkit()])]],
		['beside it', () => [toolNode(), review([otherNode()])]],
	])('with our node %s, the run fails before any model is asked', async (_, tools) => {
		const model = await startModel(script);
		const workflow = chain(agent('Agent', { model, tools: tools(), parameters }));
		workflow.nodes.push(chatTrigger());

		const execution = await sharedN8n().run(workflow, { items });

		expect(execution.error.message).toMatch(ONE_AT_A_TIME);
		expect(model.requests).toEqual([]);
	});

	test('in a sub-agent, which has one item, each call runs on its own approval', async () => {
		const mark = (request) => marksIn(promptOf(request))[0];
		const helper = agent('Helper', {
			model: await startModel([(request) => gated('Kit_echo', { mark: mark(request) }), mark]),
			tools: [review([toolkit()])],
			type: 'agentTool',
			version: 3,
			parameters: { text: "={{ $fromAI('mark') }}" },
		});
		const model = await startModel([
			(request) => CALLS.subAgent(`mark-${itemOf(request)}-0-0`),
			({ results }) => marksIn(results.join()).join(),
		]);
		const workflow = chain(agent('Agent', { model, tools: [helper], parameters }));
		workflow.nodes.push(chatTrigger());
		sent();

		const { id } = await sharedN8n().start(workflow, { items });
		const { shown, execution } = await decide(id, [true, false, true]);

		const marks = ['mark-0-0-0', 'mark-1-0-0', 'mark-2-0-0'];
		expect(shown.flatMap(marksIn)).toEqual(marks);
		expect(execution.json('Agent')).toEqual(marks.map((output) => ({ output })));
		expect(sent()).toEqual(['mark-0-0-0', 'mark-2-0-0']);
	});

	test('in the loop that the error advises, each call runs on its own approval', async () => {
		const model = await startModel(script);
		const workflow = chain(
			node('Loop', 'n8n-nodes-base.splitInBatches', { batchSize: 1 }, { typeVersion: 3 }),
			agent('Agent', { model, tools: [review([toolkit()])], parameters }),
		);
		workflow.connections.Loop.main.unshift([]);
		connect(workflow, 'Agent', 'Loop');
		workflow.nodes.push(chatTrigger());
		sent();

		const { id } = await sharedN8n().start(workflow, { items });
		const { shown, execution } = await decide(id, [true, false, true]);

		expect(execution.status).toBe('success');
		expect(shown.flatMap(marksIn)).toEqual(['mark-0-0-0', 'mark-1-0-0', 'mark-2-0-0']);
		expect(sent()).toEqual(['mark-0-0-0', 'mark-2-0-0']);
	});
});

test('a model still sees the argument `id` of its earlier calls', async () => {
	const parameters = { operation: 'executeTool', toolName: 'echo' };
	const toolParameters = "={{ { id: $fromAI('id') } }}";
	const tool = mcpClientTool('Run', server.credential, { ...parameters, toolParameters });
	const model = await startModel([call('Kit_echo', { id: 'A-17' }), call('Run', { id: 'B-18' })]);

	await sharedN8n().run(chain(agent('Agent', { model, tools: [toolkit(), tool] })));

	const remembered = model.requests.map(({ body }) =>
		JSON.stringify(body.messages.map(({ tool_calls }) => tool_calls)).match(/[AB]-1[78]/g),
	);
	expect(remembered).toEqual([null, ['A-17'], ['A-17', 'B-18']]);
	expect(server.calls().slice(-2)).toMatchObject([
		{ arguments: { id: 'A-17' } },
		{ arguments: { id: 'B-18' } },
	]);
});

test('a call that copies the remembered shape of an `id` is sent back', async () => {
	const model = await startModel([call('Kit_echo', { id: 'call_1', 'id (as sent)': 'B-18' })]);
	sent();

	await sharedN8n().run(chain(agent('Agent', { model, tools: [toolkit()] })));

	expect(sent()).toEqual([]);
	expect(model.results()).toEqual([expect.stringMatching(/Nothing was run.*Give that value as/)]);
});
