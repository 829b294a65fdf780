// In queue mode the MCP Server Trigger lists tools on the main process, and calls them on a worker.
const { startPostgres, startRedis } = require('../../scripts/lib/queue-services');
const { ask, offerThroughTrigger, textOf } = require('../e2e/toolkit/trigger');
const { onCleanup, tempFolder } = require('../support/cleanup');
const { startN8n } = require('../support/n8n');
const { waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { mcpClientTool, mcpToolkit } = require('../support/workflows');

jest.setTimeout(600_000);

test('both nodes answer from a worker, and leave no process', async () => {
	const env = { EXECUTIONS_MODE: 'queue', N8N_GRACEFUL_SHUTDOWN_TIMEOUT: '3' };
	for (const startService of [startRedis, startPostgres]) {
		const service = await startService(tempFolder());
		onCleanup(service.stop);
		Object.assign(env, service.env);
	}
	const n8n = await startN8n({ env });
	await n8n.startWorker({ env: { MCP_PLACE: 'on-the-worker' } });
	const server = await startServer();
	const connect = await offerThroughTrigger(n8n, [
		mcpToolkit('Kit', server.credential),
		mcpClientTool('Run', server.credential, { operation: 'executeTool' }),
	]);
	const client = await connect();

	expect(await textOf(ask(client, 'Kit_whoami'))).toContain('on-the-worker');
	expect(await textOf(ask(client, 'Run', { tool_name: 'whoami' }))).toContain('on-the-worker');
	await waitUntilGone(server.pids());
});
