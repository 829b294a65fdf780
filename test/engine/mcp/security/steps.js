const { run } = require('../../../support/engine');
const { chain, mcpClient } = require('../../../support/workflows');

/** Runs one MCP Client node and gives each item's JSON. A failure is in its `error`. */
async function runNode(credential, parameters, items) {
	const step = mcpClient(
		'MCP',
		credential,
		{ output: 'result', ...parameters },
		{ onError: 'continueRegularOutput' },
	);
	return (await run(chain(step), { items })).json('MCP');
}

const first = async (credential, parameters) => (await runNode(credential, parameters))[0];

const call = (credential, toolName, more) =>
	first(credential, { operation: 'executeTool', toolName, ...more });

const inspect = (credential) => first(credential, { operation: 'inspectServer' });

async function listed(credential, query = '') {
	const { tools, error } = await first(credential, { operation: 'listTools', query });
	return error ?? tools.map(({ name }) => name);
}

/** Sets variables of the process that stands for n8n, for the current test alone. */
function hostVariables() {
	const original = { ...process.env };
	const changed = new Set();
	afterEach(() => {
		for (const name of changed) {
			if (name in original) process.env[name] = original[name];
			else delete process.env[name];
		}
	});
	return (variables) => {
		Object.keys(variables).forEach((name) => changed.add(name));
		Object.assign(process.env, variables);
	};
}

module.exports = { call, hostVariables, inspect, listed, runNode };
