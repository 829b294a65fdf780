const { setTimeout: sleep } = require('node:timers/promises');
const { environmentRows } = require('../../../support/credentials');
const { call, startModel } = require('../../../support/model');
const { sharedN8n } = require('../../../support/n8n');
const { startOddServer } = require('../../../support/oddServers');
const { isAlive, waitFor, waitUntilGone } = require('../../../support/processes');
const { startServer } = require('../../../support/servers');
const { singleServer } = require('../../../support/singleServer');
const { describeCredentialsByItem } = require('../../../support/suites/credentialsByItem');
const { agent, chain, executeTool, mcpToolkit, node } = require('../../../support/workflows');
const { keyed } = require('../../../engine/mcp/pool/support');

const n8n = sharedN8n();
const textOf = (execution, name) => execution.json(name)[0].result.content[0].text;

describeCredentialsByItem(n8n);

test('a shared program serves each execution until its credential is edited', async () => {
	const { credential } = await startServer({
		fields: { reuse: 'shared', ...environmentRows({ CITY: 'Lisbon' }) },
	});
	const workflow = await n8n.activate(chain(executeTool('Call', credential, 'whoami')));
	const whoami = async () => JSON.parse(textOf(await workflow.run(), 'Call'));
	const [first, second] = [await whoami(), await whoami()];

	await n8n.editCredential(credential, {
		...environmentRows({ CITY: 'Bangkok' }),
		idleTimeout: 100,
	});
	const edited = await whoami();

	expect(second.pid).toBe(first.pid);
	expect(edited.env.CITY).toBe('Bangkok');
	expect(isAlive(first.pid)).toBe(false);
	await waitUntilGone(edited.pid);
});

test.each([
	['edited', (credential) => n8n.editCredential(credential, environmentRows({ CITY: 'Bangkok' }))],
	['deleted', (credential) => n8n.deleteCredential(credential)],
])('a spare stays until its credential is %s, and then ends unasked', async (_, change) => {
	const server = await startServer({ fields: { reuse: 'ready' } });
	await n8n.run(chain(executeTool('Call', server.credential, 'whoami')));
	const spare = await waitFor('a spare', () => server.pids()[1]);
	await sleep(2500);
	expect(isAlive(spare)).toBe(true);

	await change(server.credential);

	await waitUntilGone(spare);
	expect(server.pids()).toHaveLength(2);
});

test('an edit while the first server is starting leaves no spare of the old values', async () => {
	const server = await startOddServer({ startMs: 4000 }, { reuse: 'ready' });
	const running = await n8n.start(chain(executeTool('Call', server.credential, 'echo')));
	await waitFor('the server', () => server.pids().length === 1);

	await n8n.editCredential(server.credential, environmentRows({ CITY: 'Bangkok' }));

	expect((await running.finished()).status).toBe('success');
	await sleep(2000);
	await waitUntilGone(server.pids());
});

test('the spare of a server that holds a lock is tried once, and leaves the running one alone', async () => {
	const server = await singleServer({ reuse: 'ready', idleTimeout: 30_000 });
	const workflow = await n8n.activate(chain(keyed('Call', server.credential, 'counter')));
	await workflow.run([{ user: 'ann' }]);
	await waitFor('the spare to fail', () => server.clashes() > 0);

	expect(textOf(await workflow.run([{ user: 'ann' }]), 'Call')).toBe('2');
	await sleep(2000);

	expect(server.clashes()).toBe(1);
});

test('a tool that is blocked while an agent runs is refused a second later', async () => {
	const server = await startServer();
	const model = await startModel([
		call('Kit_counter'),
		async () => {
			await n8n.editCredential(server.credential, { blockedTools: 'counter' });
			await sleep(1000);
			return call('Kit_counter');
		},
	]);

	await n8n.run(chain(agent('Agent', { model, tools: [mcpToolkit('Kit', server.credential)] })));

	expect(model.results()).toEqual([
		expect.stringContaining('1'),
		expect.stringContaining('is not available now, and was not run'),
	]);
	expect(server.calls()).toHaveLength(1);
});

test('an execution finds its server again after a Wait node', async () => {
	const server = await startServer();
	const wait = node('Wait', 'n8n-nodes-base.wait', { resume: 'webhook' }, { webhookId: 'resume' });
	const waiting = await n8n.run(
		chain(
			executeTool('Before', server.credential, 'counter'),
			executeTool('Tell', server.credential, 'echo', '={{ { message: $execution.resumeUrl } }}'),
			wait,
			executeTool('After', server.credential, 'counter'),
		),
	);
	expect(waiting.status).toBe('waiting');

	const { pathname, search } = new URL(server.calls()[1].arguments.message);
	expect((await fetch(n8n.url + pathname + search)).status).toBe(200);
	const resumed = await waitFor('the execution to finish', async () => {
		const execution = await n8n.waitForExecution(waiting.id);
		return execution.status !== 'waiting' && execution;
	});

	expect(textOf(resumed, 'After')).toBe('2');
	await waitUntilGone(server.pids());
});
