const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { waitFor } = require('../../support/processes');
const { startEverything } = require('../../support/servers');
const { TASK_FORMS, WORKING } = require('../../support/taskServers');
const { AGENT_VERSIONS, agent, chain, mcpClient, mcpToolkit } = require('../../support/workflows');

const step = (credential, toolName, toolParameters = {}, settings = {}) =>
	mcpClient(
		'Step',
		credential,
		{ operation: 'executeTool', toolName, toolParameters },
		{ typeVersion: 2, ...settings },
	);

async function agentCalling(version, credential, tool, args) {
	const model = await startModel([call(`Tasks${version * 10}_${tool}`, args)]);
	const tools = [mcpToolkit(`Tasks${version * 10}`, credential, {}, { typeVersion: 2 })];
	return { model, node: agent(`Agent ${version}`, { model, tools, version }) };
}

test.each([
	['simulate-research-query', { topic: 'tides' }, /Research Report.*tides/s, startEverything],
	[
		'work',
		{},
		/report/,
		async () => {
			const poll = ({ count }) => (count % 3 > 0 ? WORKING : undefined);
			return { credential: (await TASK_FORMS['2026-07-28']({ poll })).credential() };
		},
	],
])(
	'the task %s gives its report to a step and to both agents',
	async (tool, args, report, startServer) => {
		const { credential } = await startServer();
		const agents = await Promise.all(
			AGENT_VERSIONS.map((version) => agentCalling(version, credential, tool, args)),
		);

		const execution = await sharedN8n().run(
			chain(step(credential, tool, args), ...agents.map(({ node }) => node)),
		);

		expect(execution.json('Step')).toEqual([{ text: expect.stringMatching(report) }]);
		for (const { model } of agents)
			expect(model.results()).toEqual([expect.stringMatching(report)]);
	},
	120_000,
);

describe.each(Object.entries(TASK_FORMS))(
	'stopping the execution cancels a %s task',
	(_, start) => {
		test.each(['step', ...AGENT_VERSIONS])('of a %s', async (caller) => {
			const server = await start({ poll: () => WORKING, interval: 200 });
			const credential = server.credential();
			const first =
				caller === 'step'
					? step(credential, 'work')
					: (await agentCalling(caller, credential, 'work')).node;

			const execution = await sharedN8n().start(chain(first));
			await waitFor('a poll', () => server.received('tasks/get').length > 0);
			await execution.stop();

			await waitFor('the cancel', () => server.received('tasks/cancel').length > 0);
			expect(server.received('tasks/cancel')).toMatchObject([{ params: { taskId: 't1' } }]);
			expect(server.received('tools/call')).toHaveLength(1);
		});
	},
);

test('a step whose question went unanswered leaves by the error output, with the question', async () => {
	const { credential } = await startEverything();
	const research = { topic: 'python', ambiguous: true };
	const settings = { onError: 'continueErrorOutput' };

	const execution = await sharedN8n().run(
		chain(step(credential, 'simulate-research-query', research, settings)),
	);

	expect(execution.json('Step')).toEqual([]);
	const [{ error, message }] = execution.json('Step', 1);
	expect(error).toMatch(/interpretation \(one of .*"snake".*the server replied: .*Research/s);
	expect(message.declinedQuestions).toMatchObject([{ fields: ['interpretation'] }]);
});
