// An agent with MCP Toolkit, beside one with n8n's MCP Client Tool, which speaks only HTTP.
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('../../../support/cleanup');
const { call, startModel } = require('../../../support/model');
const { startServer } = require('../../../support/servers');
const { LANGCHAIN, agent, mcpToolkit, node } = require('../../../support/workflows');
const { tools: fixtureTools } = require('../../../servers/tools');
const { REAL_TOOLS_FILE } = require('../../../unit/mcp/catalogue/realTools');
const { compare } = require('../compare');
const { echoCall, range } = require('../jobs');
const { inTurn, medianOf, ms, timedStep } = require('../measure');

const CALLS = range(10).map(echoCall);

/** The fixture server, filled up from the tests' catalogue: made up, unless LIVEMCPBENCH_DIR is set. */
function serverWith(count) {
	const catalogue = JSON.parse(fs.readFileSync(REAL_TOOLS_FILE, 'utf8'));
	const tools = range(count - fixtureTools.length).map((n) => {
		const { name, description, inputSchema } = catalogue[n % catalogue.length];
		return { name: `${name}_${n}`, description, inputSchema };
	});
	const file = path.join(tempFolder(), 'tools.json');
	fs.writeFileSync(file, JSON.stringify({ tools }));
	return startServer({ transport: 'http', tools: file, pageSize: count });
}

async function agentWith(tool, turns) {
	const model = await startModel([...turns, ({ results }) => results.join()]);
	return agent('Work', { model, tools: [tool] });
}

const byOwnName = CALLS.map((one) => call('Kit_echo', one.arguments));
/** The same turns as the peer's, by a model that already knows the tool's name and schema. */
const byCallTool = CALLS.map((one) =>
	call('Kit_call_tool', { tool_name: one.name, tool_parameters: JSON.stringify(one.arguments) }),
);
/** One more turn than the peer needs, whose result is then part of every prompt. */
const bySearch = [
	call('Kit_search_tools', { query: 'return the arguments as text' }),
	...byCallTool,
];

async function toolkitRun(count, ourTurns, how = '') {
	const { url, credential } = await serverWith(count);
	const parameters = { endpointUrl: url, serverTransport: 'httpStreamable' };
	const builtIn = node('Kit', `${LANGCHAIN}.mcpClientTool`, parameters, { typeVersion: 1.2 });
	return {
		title: `An agent run with 10 calls among ${count} tools${how}`,
		isShort: true,
		peerName: 'built-in MCP Client Tool',
		peer: await agentWith(builtIn, byOwnName),
		ours: await agentWith(mcpToolkit('Kit', credential), ourTurns),
		sdk: { target: { url }, calls: CALLS },
	};
}

/** The Think tool gives its input back, so all of this time is n8n's. */
async function floor(bench) {
	const think = node('Think', `${LANGCHAIN}.toolThink`, {}, { typeVersion: 1.1 });
	const turns = CALLS.map((one) => call('Think', { input: one.arguments.message }));
	const job = { sdk: { calls: CALLS } };
	const side = await timedStep(await bench.n8n(), await agentWith(think, turns), job);
	const [samples] = await inTurn([side], { rounds: bench.rounds, warmUps: 1 });
	return `- An agent run with 10 calls of n8n's Think tool, which does nothing, takes ${ms(medianOf(samples, 'node'))}.`;
}

module.exports = {
	'toolkit-10': compare(() => toolkitRun(10, byOwnName)),
	'toolkit-500': compare(() =>
		toolkitRun(500, bySearch, ', after a search that the peer does not need'),
	),
	'toolkit-500-known': compare(() => toolkitRun(500, byCallTool, ', with no search')),
	'agent-floor': floor,
};
