// Results by name across toolkits, items and human review, and a review of many tools.
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { tool } = require('../../../support/plainServer');
const { startScripted, text } = require('../../../support/scriptedServer');
const { agent, chain } = require('../../../support/workflows');
const { chatTrigger, decide, gated, review } = require('../../McpToolkit/reviewer');
const { answerIn, answers, offeredNames, resultNameIn } = require('../../McpToolkit/support');
const { AGENTS, ownerIn, runBetween, startModelServer, toolkit } = require('./support');

test.each(AGENTS)(
	"under %s a name serves its own item in any toolkit, and no other's",
	async (caller) => {
		const [from, to] = [await startModelServer(), await startModelServer()];
		const names = new Set();
		const tools = [toolkit('From', from.credential), toolkit('To', to.credential)];
		const useAll = ({ results }) =>
			[...names.add(resultNameIn(results[0]))].map((name) => call('To_echo', { message: name }));
		const script = [(request) => call('From_echo', { message: `of ${ownerIn(request)}` }), useAll];

		const { model } = await runBetween(caller, tools, script, {
			items: [{ owner: 'ann' }, { owner: 'bob' }],
		});

		const seenBy = (owner) =>
			model.requests.findLast((one) => ownerIn(one) === owner).results.map(answerIn);
		expect(to.calls().map((one) => one.arguments.message)).toEqual([
			'{"message":"of ann"}',
			'{"message":"of bob"}',
		]);
		expect(seenBy('bob')[1]).toContain('There is no result');
		expect(seenBy('bob').join()).not.toContain('of ann');
	},
);

describe('beside human review', () => {
	const inputSchema = { type: 'object', properties: { body: { type: 'string' } } };
	const tools = Array.from({ length: 200 }, (_, at) => tool(`write_${at}`, { inputSchema }));
	const reading = { include: 'selected', includeTools: ['read'] };
	const writing = { include: 'except', excludeTools: ['read'] };
	const write = (body) =>
		gated('Ask_call_tool', { tool_name: 'write_7', tool_parameters: JSON.stringify({ body }) });

	async function runReviewed(order, script, decisions) {
		const server = await startScripted({
			'tools/list': () => ({ tools: [tool('read'), ...tools] }),
			'tools/call': ({ name }) => text(`Result of ${name}`),
		});
		const model = await startModel(script);
		const nodes = [
			toolkit('Free', server.credential(), reading),
			review([toolkit('Ask', server.credential(), writing)]),
		];
		const workflow = chain(agent('Agent', { model, tools: order.map((at) => nodes[at]) }));
		workflow.nodes.push(chatTrigger());
		const { execution } = await decide((await sharedN8n().start(workflow)).id, decisions);
		expect([execution.status, execution.error?.message]).toEqual(['success', undefined]);
		return { model, ran: server.received('tools/call').map(({ params }) => params.name) };
	}

	test.each([[[0, 1]], [[1, 0]]])(
		'of 200 tools only the call needs approval, in the order %j',
		async (order) => {
			const script = [
				call('Free_search_reviewed_Ask', { query: 'write_7' }),
				write('Hello'),
				({ results }) => call('Free_read_result', { result_id: resultNameIn(results[1]) }),
			];

			const { model, ran } = await runReviewed(order, script, [true]);

			expect(offeredNames(model).sort()).toEqual([
				'Ask_call_tool',
				'Free_read',
				'Free_read_result',
				'Free_run_script',
				'Free_search_reviewed_Ask',
			]);
			const [found, ...replies] = answers(model);
			expect(JSON.parse(found).tools[0]).toMatchObject({ name: 'write_7', schema: inputSchema });
			expect(replies).toEqual(['Result of write_7', 'Result of write_7']);
			expect(ran).toEqual(['write_7']);
		},
	);

	test('a name hides no value from the reviewer', async () => {
		const script = [call('Free_read'), ({ results }) => write(`See ${resultNameIn(results[0])}`)];

		const { model, ran } = await runReviewed([0, 1], script, [true]);

		expect(answers(model)[1]).toContain('the reviewer saw the name');
		expect(ran).toEqual(['read']);
	});
});
