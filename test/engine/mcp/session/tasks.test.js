const { run, start } = require('../../../support/engine');
const { waitFor } = require('../../../support/processes');
const { httpStatus, rpcError, text } = require('../../../support/scriptedServer');
const { startEverything } = require('../../../support/servers');
const { TASK_FORMS, WORKING } = require('../../../support/taskServers');
const { chain, mcpClient } = require('../../../support/workflows');

const calling = (credential, more = {}) =>
	chain(
		mcpClient('MCP', credential, {
			operation: 'executeTool',
			toolName: 'work',
			output: 'result',
			...more,
		}),
	);
async function outcome(...call) {
	const execution = await run(calling(...call));
	return execution.error?.message ?? execution.json('MCP')[0].result.content[0].text;
}

describe.each(Object.entries(TASK_FORMS))('a task of %s', (_, startTasks) => {
	test("outlasts Timeout, and is polled no faster than the server's interval", async () => {
		const server = await startTasks({
			interval: 600,
			poll: ({ count }) => (count < 4 ? WORKING : undefined),
		});

		expect(await outcome(server.credential({ httpTimeout: 2000 }))).toBe('report');
		const times = [...server.received('tools/call'), ...server.received('tasks/get')].map(
			({ at }) => at,
		);
		expect(Math.min(...times.slice(1).map((at, index) => at - times[index]))).toBeGreaterThan(590);
		expect(server.received('tasks/cancel')).toEqual([]);
	});

	test('survives lost polls, and is called once', async () => {
		const losses = [() => httpStatus(503), (response) => response.destroy(), () => httpStatus(429)];
		const server = await startTasks({
			poll: ({ count, response }) => losses[count - 1]?.(response),
		});

		expect(await outcome(server.credential())).toBe('report');
		expect(server.received('tools/call')).toHaveLength(1);
	});

	test.each([httpStatus(404), httpStatus(401), rpcError(-32602)])(
		'is not called again when a poll gets %j',
		async (refusal) => {
			const server = await startTasks({ poll: () => refusal });

			const said = await outcome(server.credential());

			expect(said).toMatch(/may have run/);
			expect(said).not.toMatch(/schema/);
			expect(server.received('tools/call')).toHaveLength(1);
		},
	);

	test('fails as a call does', async () => {
		const failing = await startTasks({ poll() {}, result: { ...text('No stock'), isError: true } });
		const stopped = await startTasks({
			poll: () => ({ ...WORKING, status: 'cancelled', statusMessage: 'Out of credit' }),
		});

		expect(await outcome(failing.credential())).toContain('failed: No stock');
		expect(await outcome(stopped.credential())).toContain('Out of credit');
	});

	test('is cancelled at Timeout With Progress, and when the execution is stopped', async () => {
		const server = await startTasks({ poll: () => WORKING });
		const cancels = () => server.received('tasks/cancel').map(({ params }) => params.taskId);

		expect(await outcome(server.credential({ httpTimeout: 1500, progressTimeout: 1500 }))).toMatch(
			/Timeout With Progress/,
		);
		expect(cancels()).toEqual(['t1']);

		const polls = server.received('tasks/get').length;
		const execution = await start(calling(server.credential()));
		await waitFor('a poll', () => server.received('tasks/get').length > polls);
		await execution.stop();
		await waitFor('the second cancel', () => cancels().length === 2);
	});
});

test("a 2026-07-28 task's question is answered once", async () => {
	const requestedSchema = { properties: { size: { enum: ['S', 'M'] } } };
	const size = { method: 'elicitation/create', params: { message: 'Size?', requestedSchema } };
	const asking = { ...WORKING, status: 'input_required', inputRequests: { size } };
	const server = await TASK_FORMS['2026-07-28']({
		poll: ({ count }) => (count < 4 ? asking : undefined),
	});

	expect(await outcome(server.credential(), { options: { answers: '{"size": "M"}' } })).toBe(
		'report',
	);
	expect(server.received('tasks/update')).toMatchObject([
		{
			headers: { 'mcp-name': 't1' },
			params: { inputResponses: { size: { action: 'accept', content: { size: 'M' } } } },
		},
	]);
});

test.each(['stdio', 'http', 'sse'])(
	"server-everything's research task gives its report over %s, and its question is reported whole",
	async (transport) => {
		const { credential } = await startEverything(transport);
		const research = {
			toolName: 'simulate-research-query',
			toolParameters: { topic: 'python', ambiguous: true },
			options: { answers: '={{ $json }}', concurrency: 2 },
		};

		const execution = await run(calling(credential, research), {
			items: [{ interpretation: 'snake' }, {}],
		});

		const [answered, unanswered] = execution.json('MCP');
		expect(answered.result.content[0].text).toMatch(/Research Report.*snake/s);
		expect(answered).not.toHaveProperty('declinedQuestions');
		expect(unanswered.declinedQuestions).toMatchObject([
			{
				fields: ['interpretation'],
				choices: { interpretation: expect.arrayContaining(['snake']) },
			},
		]);
	},
);

test.each([false, true])(
	'a page that server-everything wants opened is named (as an error: %s)',
	async (errorPath) => {
		const { credential } = await startEverything();
		const url = 'http://127.0.0.1:9/pay?order=7';
		const ask = { toolName: 'trigger-url-elicitation', toolParameters: { url, errorPath } };

		const execution = await run(calling(credential, ask));

		if (errorPath)
			expect(execution.error.message).toMatch(/needs a person with a browser, at http/);
		else expect(execution.json('MCP')[0].declinedQuestions).toMatchObject([{ url, fields: [] }]);
	},
);
