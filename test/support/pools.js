// What the nodes keep between executions, for tests that run them in their own process.
const { registry } = require('../../nodes/mcp/pool/connectionScope');

/** Ends every connection that outlives an execution: shared, with a key, or spare. */
async function drainPools() {
	await Promise.all([registry().spares.drain(), registry().shared.drain()]);
}

const knownRuns = () => [...registry().byId.keys()];

module.exports = { drainPools, knownRuns };
