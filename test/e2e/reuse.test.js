const { sharedN8n } = require('../support/n8n');
const { isAlive, waitFor, waitUntilGone } = require('../support/processes');
const { startServer } = require('../support/servers');
const { describeCredentialsByItem } = require('../support/suites/credentialsByItem');
const { chain, executeTool, node } = require('../support/workflows');

const n8n = sharedN8n();
const textOf = (execution, name) => execution.json(name)[0].result.content[0].text;

describeCredentialsByItem(n8n);

test('a shared program serves each execution until its credential is edited', async () => {
	const { credential } = await startServer({
		fields: { reuse: 'shared', environments: 'CITY=Lisbon' },
	});
	const workflow = await n8n.activate(chain(executeTool('Call', credential, 'whoami')));
	const whoami = async () => JSON.parse(textOf(await workflow.run(), 'Call'));
	const [first, second] = [await whoami(), await whoami()];

	const { id, name } = await n8n.createCredential(credential);
	const data = { ...credential.data, environments: 'CITY=Bangkok', idleTimeout: 100 };
	await n8n.rest('PATCH', `credentials/${id}`, { name, type: credential.type, data });
	const edited = await whoami();

	expect(second.pid).toBe(first.pid);
	expect(edited.env.CITY).toBe('Bangkok');
	expect(isAlive(first.pid)).toBe(false);
	await waitUntilGone(edited.pid);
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
