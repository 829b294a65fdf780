const engine = require('../../../support/engine');
const { chain, executeTool, mcpClient } = require('../../../support/workflows');

/** The item that one operation gives. A failure is its `error`. */
async function outputOf(step) {
	const execution = await engine.run(chain({ ...step, onError: 'continueRegularOutput' }));
	return execution.json(step.name)[0];
}

const call = (credential, name, args) => outputOf(executeTool('MCP', credential, name, args));
const operate = (credential, parameters) =>
	outputOf(mcpClient('MCP', credential, { output: 'result', ...parameters }));

async function toolNames(credential) {
	const { tools, error } = await operate(credential, { operation: 'listTools' });
	return error ?? tools.map(({ name }) => name);
}

const said = (text) => ({ result: { content: [{ type: 'text', text }] } });

async function expectToWork(credential) {
	expect(await call(credential, 'echo', { code: 'ok' })).toEqual(said('{"code":"ok"}'));
}

module.exports = { call, expectToWork, operate, said, toolNames };
