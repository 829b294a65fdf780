const fs = require('node:fs');
const path = require('node:path');
const { onCleanup, tempFolder } = require('../../support/cleanup');
const { run } = require('../../support/engine');
const { startServer } = require('../../support/servers');
const { chain, executeTool } = require('../../support/workflows');

const GATE_TOOLS = require.resolve('../../servers/gate-tools');

const textsOf = (execution, node = 'Call') =>
	execution.json(node).map(({ result }) => result.content[0].text);

const calling = (credential, ...call) => chain(executeTool('Call', credential, ...call));

/** The text that one call gives, in an execution of its own. */
const callOnce = async (credential, ...call) => textsOf(await run(calling(credential, ...call)))[0];

/** The fixture with the gate tools, behind a credential that shares its connection. */
function sharedServer({ fields, ...options } = {}) {
	onCleanup(() => globalThis.mcpToolkitRuns?.shared.drain());
	return startServer({ tools: GATE_TOOLS, ...options, fields: { reuse: 'shared', ...fields } });
}

/** `file` is for the tool `gate`, which answers after `open()`. */
function createGate() {
	const file = path.join(tempFolder(), 'open');
	return { file, open: () => fs.writeFileSync(file, '') };
}

module.exports = { GATE_TOOLS, callOnce, calling, createGate, sharedServer, textsOf };
