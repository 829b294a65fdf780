const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const {
	ON_CALLING,
	ON_CONNECTING,
	TRACE_OF_SECRET,
	expectCause,
	forModel,
} = require('../../../support/suites/causes');
const {
	AGENT_VERSIONS,
	agent,
	chain,
	executeTool,
	mcpClientTool,
	mcpToolkit,
} = require('../../../support/workflows');

const n8n = sharedN8n();

// The engine tests have every transport and neighbour; these are the causes themselves.
const connecting = ON_CONNECTING.filter(({ what }) =>
	/^(the server exits|uvx|the start)|^(localhost|HTTP (4|502)|a login page \(|a self-signed).*HTTP\)$/.test(
		what,
	),
);
const calling = ON_CALLING.filter(({ wire }) => wire === 'stdio');

async function runWithoutLeak(workflow) {
	const execution = await n8n.run(workflow);
	expect(JSON.stringify(await n8n.rest('GET', `executions/${execution.id}`))).not.toMatch(
		TRACE_OF_SECRET,
	);
	expect(n8n.log()).not.toMatch(TRACE_OF_SECRET);
	return execution;
}

/** Tool results reach the model as JSON, at times encoded more than once. */
function wordsIn(result) {
	if (typeof result !== 'string') return Object.values(result).map(wordsIn).join('\n');
	return /^[[{]/.test(result) ? wordsIn(JSON.parse(result)) : result;
}

test.each(connecting)('$what: the node and the Test button say so', async (cause) => {
	const credential = await cause.credential();

	const { error } = await runWithoutLeak(chain(executeTool('MCP', credential, 'echo')));
	expectCause(error.message, cause.holds);
	expectCause((await n8n.testCredential(credential)).message, cause.holds);
});

describe.each(AGENT_VERSIONS)('the model of AI Agent %s is told', (version) => {
	async function told(tools, calls) {
		const model = await startModel([calls]);
		await runWithoutLeak(chain(agent('Agent', { version, model, tools })));
		expect(JSON.stringify(model.requests)).not.toMatch(TRACE_OF_SECRET);
		expect(model.results()).toHaveLength(calls.length);
		return model.results().map(wordsIn);
	}
	const execute = (name, { tool = 'echo', args = {} }) =>
		call(name, { tool_name: tool, tool_parameters: JSON.stringify(args) });
	const nodeFor = (credential, index) =>
		mcpClientTool(`Run${index}`, credential, { operation: 'executeTool' });

	test('each cause by MCP Client', async () => {
		const causes = [...connecting, ...calling];
		const credentials = await Promise.all(
			causes.map(async (cause) => cause.credential?.() ?? (await cause.server()).credential),
		);

		const results = await told(
			credentials.map(nodeFor),
			causes.map((cause, index) => execute(`Run${index}`, cause)),
		);

		causes.forEach(({ holds }, index) => expectCause(results[index], forModel(holds)));
	});

	test('each failure of a call by MCP Toolkit', async () => {
		const servers = await Promise.all(calling.map((cause) => cause.server()));
		const tools = servers.map(({ credential }, index) =>
			mcpToolkit(`Kit${index}`, credential, { exposure: 'search' }),
		);

		const results = await told(
			tools,
			calling.map((cause, index) => execute(`Kit${index}_call_tool`, cause)),
		);

		calling.forEach(({ holds }, index) => expectCause(results[index], forModel(holds)));
	}, 120_000);
});
