const { commandCredential } = require('../../support/credentials');
const { call, startModel } = require('../../support/model');
const { sharedN8n } = require('../../support/n8n');
const { startServer } = require('../../support/servers');
const { agent, chain } = require('../../support/workflows');

const startAgentServer = (options) =>
	startServer({ tools: require.resolve('../../servers/agentTools'), ...options });

const fileCredential = (file) =>
	commandCredential(process.execPath, [require.resolve('../../servers/fromFile'), file]);

/** The call tool of a toolkit node named "Kit". */
const callByName = (tool_name, args = {}) =>
	call('Kit_call_tool', { tool_name, tool_parameters: JSON.stringify(args) });

/** Each way in which n8n runs an agent's tools. */
const CALLERS = {
	'Agent 2': { version: 2.2 },
	'Agent 3': { version: 3.1 },
	'sub-agent 2': { version: 2.2, type: 'agentTool' },
	'sub-agent 3': { version: 3, type: 'agentTool' },
};

async function startAgent(caller, tools, script, { items } = {}) {
	const model = await startModel(script);
	let top = agent('Agent', { ...CALLERS[caller], model, tools });
	if (CALLERS[caller].type) {
		top = agent('Lead', { model: await startModel([call('Agent')]), tools: [top] });
	}
	const execution = await sharedN8n().run(chain(top), { items });
	return { model, execution, output: () => execution.json(top.name) };
}

/** Runs a script to its end, and gives the model and the execution. */
async function runAgent(...args) {
	const { model, execution, output } = await startAgent(...args);
	expect(output()).toEqual([{ output: 'Done' }]);
	return { model, execution };
}

/** The first name in a reply, as a model would take it from there. */
const resultNameIn = (reply) => /n8n-result:\w+/.exec(reply)[0];
const fileNameIn = (reply) => /n8n-file:\w+/.exec(reply)[0];
const withoutName = (reply) => reply.replace(/(?:\n|\\+n)\[This result: n8n-result:\w+\]/g, '');

/** A toolkit's answer as text, without its name and the item that Agent 3 wraps it in. */
function answerIn(reply) {
	const result = withoutName(reply);
	if (!/^\[\{"(?:response|output|error)"/.test(result)) return result;
	const [{ response, output, error }] = JSON.parse(result);
	const answer = response ?? output ?? error;
	return typeof answer === 'string' ? answer : JSON.stringify(answer);
}

const answers = (model) => model.results().map(answerIn);
const offeredNames = (model) => model.tools().map(({ name }) => name);

module.exports = {
	CALLERS,
	answerIn,
	answers,
	callByName,
	fileCredential,
	fileNameIn,
	offeredNames,
	resultNameIn,
	runAgent,
	startAgent,
	startAgentServer,
	withoutName,
};
