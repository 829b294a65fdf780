const fs = require('node:fs');
const path = require('node:path');
const { onCleanup, tempFolder } = require('../../../support/cleanup');
const { run } = require('../../../support/engine');
const { drainPools } = require('../../../support/pools');
const { startServer } = require('../../../support/servers');
const { chain, executeTool, mcpClient, node } = require('../../../support/workflows');

const GATE_TOOLS = require.resolve('../../../servers/gate-tools');

const textsOf = (execution, node = 'Call') =>
	execution.json(node).map(({ result }) => result.content[0].text);

const calling = (credential, ...call) => chain(executeTool('Call', credential, ...call));

/** The text that one call gives, in an execution of its own. */
const callOnce = async (credential, ...call) => textsOf(await run(calling(credential, ...call)))[0];

/** The fixture with the gate tools, behind a credential that shares its connection. */
function sharedServer({ fields, ...options } = {}) {
	onCleanup(drainPools);
	return startServer({ tools: GATE_TOOLS, ...options, fields: { reuse: 'shared', ...fields } });
}

/** `file` is for the tool `gate`, which answers after `open()`. */
function createGate() {
	const file = path.join(tempFolder(), 'open');
	return { file, open: () => fs.writeFileSync(file, '') };
}

/** A call under a Session Key, by default the item's `user`. */
const keyed = (name, credential, toolName, options = { sessionKey: '={{ $json.user }}' }) =>
	mcpClient(name, credential, { operation: 'executeTool', toolName, options, output: 'result' });

/** A node that keeps its execution running until `wait()` has resolved. */
function pause(wait) {
	const type = {
		description: { name: 'pause', version: 1, inputs: ['main'], outputs: ['main'], properties: [] },
		async execute() {
			await wait();
			return [this.getInputData()];
		},
	};
	return { step: node('Pause', 'pause'), nodeTypes: { pause: type } };
}

module.exports = { GATE_TOOLS, callOnce, calling, createGate, keyed, pause, sharedServer, textsOf };
