// What the nodes keep between executions, for tests that run them in their own process.
const { registry } = require('../../nodes/mcp/pool/connectionScope');

/** Ends every connection that outlives an execution: shared, with a key, or spare. */
async function drainPools() {
	const { spares, shared } = registry();
	const closed = [...spares.orders.values()].map(({ spare }) => spare?.closed);
	for (const serverId of spares.orders.keys()) spares.drop(serverId);
	await Promise.all([...closed, shared.drain()]);
}

const knownRuns = () => [...registry().byId.keys()];

module.exports = { drainPools, knownRuns };
