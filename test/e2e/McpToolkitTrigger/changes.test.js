const { withFields } = require('../../support/credentials');
const { URI, WIRES, startFollowed } = require('../../support/followedServer');
const { sharedN8n } = require('../../support/n8n');
const { waitFor, waitUntilGone } = require('../../support/processes');
const { EVERY_FIVE_SECONDS, NEVER, PATIENCE, publishTrigger } = require('./support');

jest.setTimeout(600_000);

const KILLS = 20;
const RESOURCE = { event: 'resourceChanged', resourceUri: URI, pollTimes: NEVER };
const textsOf = async (trigger) => (await trigger.runs()).map(([{ contents }]) => contents[0].text);

test.concurrent.each(WIRES)(
	`over $transport in $revision a change starts one run, also through ${KILLS} kills`,
	async (wire) => {
		const server = await startFollowed({}, wire);
		const trigger = await publishTrigger(sharedN8n(), server.credential, RESOURCE);
		await waitFor('the check at activation', () => server.reads() >= 2, PATIENCE);

		server.set({ status: '0' });
		expect(await trigger.untilRun(1)).toMatchObject([{ uri: URI, contents: [{ text: '0' }] }]);

		expect(server.pids()).toHaveLength(1);

		// The change comes just before the kill, while the server is down, or not at all.
		for (let kill = 1; kill <= KILLS; kill++) {
			if (kill % 3 === 1) server.set({ status: `${kill}` });
			await server.kill();
			const readsBefore = server.reads();
			if (kill % 3 === 2) server.set({ status: `${kill}` });
			await server.revive();
			await waitFor('a new connection', () => server.reads() > readsBefore, PATIENCE);
		}
		await waitFor(
			'the last change',
			async () => (await textsOf(trigger)).includes(`${KILLS}`),
			PATIENCE,
		);
		server.set({ status: '100' });
		await waitFor('a notice', async () => (await textsOf(trigger)).includes('100'), PATIENCE);

		const numbers = (await textsOf(trigger)).map(Number);
		expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b));
		await trigger.unpublish();
		if (wire.transport === 'stdio') await waitUntilGone(server.pids(), PATIENCE);
	},
);

test.concurrent('a server without notices is checked at the Poll Times', async () => {
	const server = await startFollowed({ announces: false });
	const parameters = { event: 'toolsChanged', pollTimes: EVERY_FIVE_SECONDS };
	const trigger = await publishTrigger(sharedN8n(), server.credential, parameters);
	await waitFor(
		'the check at activation',
		() => server.requests('tools/list').length >= 2,
		PATIENCE,
	);

	server.set({ tools: { rows: 'Altered', more: 'New' } });

	expect(await trigger.untilRun(1)).toEqual([{ added: ['more'], removed: [], changed: ['rows'] }]);
	await trigger.unpublish();
	await waitUntilGone(server.pids(), PATIENCE);
});

test.concurrent(
	'a lasting failure is a failed execution, and the workflow carries on',
	async () => {
		const server = await startFollowed({}, { transport: 'sse' });
		const trigger = await publishTrigger(sharedN8n(), server.credential, RESOURCE);

		await server.kill();
		server.set({ status: 'second' });
		const failed = await waitFor(
			'the report',
			async () => (await trigger.executions())[0],
			PATIENCE,
		);
		await server.revive();
		await trigger.untilRun(1);

		expect(failed.error.message).toContain(`127.0.0.1:${server.port}`);
		expect((await trigger.executions()).map(({ status }) => status)).toEqual(['error', 'success']);
		expect(await textsOf(trigger)).toEqual(['second']);
		expect((await trigger.saved()).active).toBe(true);
		await trigger.unpublish();
	},
);

test.concurrent('an edited credential is taken up without publishing again', async () => {
	const n8n = sharedN8n();
	const [old, moved] = await Promise.all([startFollowed(), startFollowed({ status: 'moved' })]);
	const trigger = await publishTrigger(n8n, old.credential, RESOURCE);
	const { id, name } = await n8n.createCredential(old.credential);

	// An expression, as n8n must work it out long after the workflow was published.
	const { type, data } = withFields(moved.credential, { blockedTools: '={{ "ro" + "ws" }}' });
	await n8n.rest('PATCH', `credentials/${id}`, { name, type, data });

	// Another server's first reading is no change.
	await waitFor('the first reading', () => moved.reads() >= 1, PATIENCE);
	moved.set({ status: 'changed' });

	expect(await trigger.untilRun(1)).toMatchObject([{ contents: [{ text: 'changed' }] }]);
	await waitUntilGone(old.pids(), PATIENCE);
	await trigger.unpublish();
});
