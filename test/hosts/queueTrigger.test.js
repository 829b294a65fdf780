// Triggers in queue mode. The MCP Server Trigger lists tools on the main process, and calls them on
// a worker. The MCP Toolkit Trigger watches from the main process alone.
const { startPostgres, startRedis } = require('../../scripts/lib/queue-services');
const { ask, offerThroughTrigger, textOf } = require('../e2e/McpToolkit/trigger');
const {
	EVERY_FIVE_SECONDS,
	NEVER,
	PATIENCE,
	publishTrigger,
} = require('../e2e/McpToolkitTrigger/support');
const { onCleanup, tempFolder } = require('../support/cleanup');
const { URI, startFollowed } = require('../support/followedServer');
const { startN8n } = require('../support/n8n');
const { waitFor, waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { mcpClientTool, mcpToolkit } = require('../support/workflows');

jest.setTimeout(600_000);

let n8n;

beforeAll(async () => {
	const env = { EXECUTIONS_MODE: 'queue', N8N_GRACEFUL_SHUTDOWN_TIMEOUT: '3' };
	for (const startService of [startRedis, startPostgres]) {
		const service = await startService(tempFolder());
		onCleanup(service.stop);
		Object.assign(env, service.env);
	}
	n8n = await startN8n({ env });
	await n8n.startWorker({ env: { MCP_PLACE: 'on-the-worker' } });
});

test('both nodes answer from a worker, and leave no process', async () => {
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

test('one event gives one execution, and only one process listens', async () => {
	const [heard, polled] = await Promise.all([
		startFollowed(),
		startFollowed({}, { transport: 'http' }),
	]);
	const resource = { event: 'resourceChanged', resourceUri: URI, pollTimes: NEVER };
	const status = await publishTrigger(n8n, heard.credential, resource);
	const items = { toolName: 'rows', idField: 'id', pollTimes: EVERY_FIVE_SECONDS };
	const rows = await publishTrigger(n8n, polled.credential, items);

	heard.set({ status: 'second' });
	polled.set({ rows: [{ id: 1 }] });
	await Promise.all([status.untilRun(1), rows.untilRun(1)]);
	const polls = polled.calls().length;
	await waitFor('two more polls', () => polled.calls().length >= polls + 2, PATIENCE);

	expect(await status.runs()).toMatchObject([[{ contents: [{ text: 'second' }] }]]);
	expect(await rows.runs()).toEqual([[{ id: 1 }]]);
	expect(heard.pids()).toHaveLength(1);
	await Promise.all([status.unpublish(), rows.unpublish()]);
	await waitUntilGone(heard.pids(), PATIENCE);
});
