const { CHINESE, DNA, logOf } = require('../../../servers/modelTools');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { waitFor } = require('../../../support/processes');
const { agent, chain } = require('../../../support/workflows');
const {
	CALLERS,
	answerIn,
	answers,
	fileNameIn,
	resultNameIn,
	runAgent,
} = require('../../McpToolkit/support');
const { AGENTS, BY_OWNER, ownerIn, startModelServer, toolNode, toolkit } = require('./support');

const read = (result_id, args) => call('Kit_read_result', { result_id, ...args });

test.each(Object.keys(CALLERS))(
	'%s finds one line in the middle of 2 MB, with one call to the server',
	async (caller) => {
		const server = await startModelServer();
		const log = logOf('4711');
		const offsetIn = (results) => Number(/with offset (\d+)/.exec(results[0])[1]);

		const { model } = await runAgent(
			caller,
			[toolkit('Kit', server.credential)],
			[
				call('Kit_get_log', { secret: '4711' }),
				({ results }) => [
					read(resultNameIn(results[0]), { search: 'fatal' }),
					read(resultNameIn(results[0]), { search: 'INFO' }),
					read(resultNameIn(results[0]), { offset: offsetIn(results) }),
					read('r2'),
				],
			],
		);

		const [first, found, many, further, unknown] = answers(model);
		const offset = offsetIn([first]);
		expect(log.length).toBeGreaterThan(2e6);
		expect(first.startsWith(log.slice(0, offset))).toBe(true);
		expect(first.endsWith(log.slice(-1000))).toBe(true);
		expect(first).toContain(`${log.length} characters are left out`);
		expect(first.length).toBeLessThan(8500);
		expect(first).not.toContain('FATAL');
		expect(found).toContain('\nFATAL the vault code is 4711\n');
		expect(many).toMatch(/^\[More than 10000 matches.*search again with offset \d+/s);
		expect(further.startsWith(log.slice(offset, offset + 5000))).toBe(true);
		expect(unknown).toContain('There is no result "r2"');
		for (const reply of model.results().slice(1)) expect(reply.length).toBeLessThan(10_000);
		expect(server.calls()).toHaveLength(1);
	},
);

describe.each(AGENTS)('%s', (caller) => {
	test('reads a link that a result gave, and no other URI', async () => {
		const server = await startModelServer();

		const { model } = await runAgent(
			caller,
			[toolkit('Kit', server.credential)],
			[
				call('Kit_link', { uri: 'fixture://greeting' }),
				['greeting', 'notes/first'].map((path) => read(`fixture://${path}`)),
			],
		);

		const [link, greeting, other] = answers(model);
		expect(link).toContain('Give the uri to Kit_read_result');
		expect(greeting).toBe('Hello, São Paulo');
		expect(other).toContain('Nothing else can be read');
		expect(server.requests('resources/read').map(({ params }) => params.uri)).toEqual([
			'fixture://greeting',
		]);
	});

	test("cannot reach another execution's results, links or files on a shared connection", async () => {
		const server = await startModelServer({ fields: { reuse: 'shared' } });
		let tries;
		const triesAfter = ([log, , picture]) => [
			read(resultNameIn(log), { search: 'FATAL' }),
			read('fixture://greeting'),
			call('Kit_upload', { content: fileNameIn(picture) }),
		];
		const makes = [
			call('Kit_get_log', { secret: 'of-ann' }),
			call('Kit_link', { uri: 'fixture://greeting' }),
			call('Kit_draw', { owner: 'ann' }),
		];
		const seen = {};
		let annWaits = false;
		const model = await startModel([
			(request) => (ownerIn(request) === 'ann' ? makes : call('Kit_counter')),
			async (request) => {
				if (ownerIn(request) !== 'ann') return tries;
				tries = triesAfter(request.results);
				annWaits = true;
				await waitFor('the other execution', () => seen.bob);
				return tries;
			},
			(request) => {
				seen[ownerIn(request)] = request.results.slice(-3).map(answerIn);
				return 'Done';
			},
		]);
		const tools = [toolkit('Kit', server.credential)];
		const workflow = await sharedN8n().activate(
			chain(agent('Agent', { ...CALLERS[caller], model, tools, parameters: BY_OWNER })),
		);

		const ann = await workflow.start([{ owner: 'ann' }]);
		await waitFor('the results to be kept', () => annWaits);
		await workflow.run([{ owner: 'bob' }]);
		await ann.finished();
		await workflow.run([{ owner: 'later' }]);

		const refusals = ['no result "n8n-result:', 'no result "fixture:', 'no file n8n-file:f1'].map(
			(text) => expect.stringContaining(text),
		);
		expect(seen).toEqual({
			ann: [
				expect.stringContaining('of-ann'),
				'Hello, São Paulo',
				expect.stringMatching(/^\w{64}$/),
			],
			bob: refusals,
			later: refusals,
		});
		expect(server.events('session-start')).toHaveLength(1);
	});

	// Counted exactly, these tokens take n8n many minutes, far past the time-out of a test.
	test.each([
		['the toolkit', toolkit, {}, (kind) => call('Kit_unbroken', { kind })],
		[
			'a tool node',
			toolNode,
			{ operation: 'executeTool' },
			(kind) => call('Kit', { tool_name: 'unbroken', tool_parameters: JSON.stringify({ kind }) }),
		],
	])('gets long runs of letters whole through %s', async (_, nodeOf, parameters, callFor) => {
		const { credential } = await startModelServer();

		const { model } = await runAgent(
			caller,
			[nodeOf('Kit', credential, parameters)],
			[callFor('chinese'), callFor('dna')],
		);

		expect(model.results()).toEqual([CHINESE, DNA].map((text) => expect.stringContaining(text)));
	});
});
