const { fetchTestEvent, publish } = require('../../support/published');
const { configCredential, withFields } = require('../../support/credentials');
const { run } = require('../../support/engine');
const { URI, WIRES, startFollowed } = require('../../support/followedServer');
const { isAlive, waitFor, waitUntilGone } = require('../../support/processes');
const { chain, executeTool, mcpClient } = require('../../support/workflows');

// A trigger leaves a second between two readings, so the tests wait side by side.
const RESOURCE = { event: 'resourceChanged', resourceUri: URI };
const TOOLS = { event: 'toolsChanged' };
const NOTHING = { added: [], removed: [], changed: [] };
const textsOf = (trigger) => trigger.events().map(({ contents }) => contents[0].text);

/** Two readings never overlap, so the one before has been judged when the next one arrives. */
async function untilJudged(server, trigger, method = 'resources/read') {
	for (let round = 0; round < 2; round++) {
		const before = server.requests(method).length;
		await trigger.poll();
		await waitFor('a reading', () => server.requests(method).length > before);
	}
}

test.concurrent.each(WIRES)('both events are heard over $transport in $revision', async (wire) => {
	const server = await startFollowed({ tools: { a: 'A', b: 'B', c: 'C' } }, wire);
	const triggers = await Promise.all(
		[RESOURCE, TOOLS].map((event) => publish(server.credential, event)),
	);
	const [resource, tools] = triggers;
	// The check that the poll at activation asks for must not pass for a notice.
	await waitFor(
		'that check',
		() => server.reads() >= 2 && server.requests('tools/list').length >= 2,
	);

	server.set({ status: 'second', tools: { d: 'D', c: 'C', b: 'Now sends mail' } });

	expect(await resource.untilEvent(1)).toMatchObject({ uri: URI, contents: [{ text: 'second' }] });
	expect(await tools.untilEvent(1)).toEqual({ added: ['d'], removed: ['a'], changed: ['b'] });
	await Promise.all(triggers.map(({ close }) => close()));
	if (wire.transport === 'stdio') await waitUntilGone(server.pids());
	await waitFor(
		'each session to end',
		() => server.events('session-end').length === server.events('session-start').length,
	);
});

describe('Resource Changed', () => {
	test.concurrent.each([
		['declares no notices', { announces: false }],
		['refuses the subscription', { subscribing: 'refused' }],
		['never answers the subscription', { subscribing: 'ignored' }],
	])('a server that %s is read at the Poll Times', async (_, habit) => {
		const server = await startFollowed(habit, { transport: 'http', fields: { httpTimeout: 9000 } });
		const trigger = await publish(server.credential, RESOURCE);
		await waitFor('the check at activation', () => server.reads() >= 2);

		server.set({ status: 'second' });
		await trigger.poll();

		expect((await trigger.untilEvent(1)).contents[0].text).toBe('second');
		await trigger.close();
	});

	test.concurrent('a flood of notices starts nothing by itself, and hides no change', async () => {
		const server = await startFollowed();
		const trigger = await publish(server.credential, RESOURCE);

		server.set({ floods: true });
		await waitFor('readings in the flood', () => server.reads() >= 3);
		server.set({ status: 'second' });
		await trigger.untilEvent(1);
		await untilJudged(server, trigger);

		expect(textsOf(trigger)).toEqual(['second']);
		await trigger.close();
	});

	test.concurrent(
		'a change while it was stopped is emitted once, and another resource starts afresh',
		async () => {
			const server = await startFollowed({}, { transport: 'http' });
			const first = await publish(server.credential, RESOURCE);
			await first.close();
			server.set({ status: 'second' });

			const second = await publish(server.credential, RESOURCE, { saved: first.saved() });
			await second.untilEvent(1);
			await second.close();
			const third = await publish(server.credential, RESOURCE, { saved: second.saved() });
			await untilJudged(server, third);

			expect([textsOf(second), textsOf(third)]).toEqual([['second'], []]);
			const other = { ...RESOURCE, resourceUri: 'fixture://typo' };
			await expect(publish(server.credential, other, { saved: third.saved() })).rejects.toThrow(
				'fixture://typo not found',
			);
			await third.close();
		},
	);

	test.concurrent('a resource that is gone for a while costs no new process', async () => {
		const server = await startFollowed();
		const trigger = await publish(server.credential, RESOURCE);

		server.set({ status: null });
		await untilJudged(server, trigger);
		server.set({ status: 'back' });
		await trigger.untilEvent(1);

		expect([textsOf(trigger), trigger.failures, server.pids().length]).toEqual([['back'], [], 1]);
		await trigger.close();
	});

	test.concurrent('a refused Publish leaves no process', async () => {
		const server = await startFollowed({ status: null });

		await expect(publish(server.credential, RESOURCE)).rejects.toThrow('not found');

		await waitUntilGone(server.pids());
	});

	test.concurrent(
		'a shared program is the one that executions use, and stays only if they did',
		async () => {
			const server = await startFollowed({}, { fields: { reuse: 'shared', idleTimeout: 60_000 } });
			await (await publish(server.credential, RESOURCE)).close();
			await waitUntilGone(server.pids());

			const trigger = await publish(server.credential, RESOURCE);
			await run(chain(executeTool('Step', server.credential, 'rows')));
			await trigger.close();
			await run(chain(executeTool('Step', server.credential, 'rows')));

			expect(server.pids().map(isAlive)).toEqual([false, true]);
		},
	);

	test.concurrent('Fetch Test Event shows the content now, and a picture as a file', async () => {
		const blob = Buffer.from('pixels').toString('base64');
		const server = await startFollowed({ blob });

		expect(await fetchTestEvent(server.credential, RESOURCE)).toMatchObject([
			{ json: { uri: URI, contents: [{ blob }] }, binary: { data: { data: blob } } },
		]);
	});
});

describe('Tools Changed', () => {
	test.concurrent(
		'a pinned tool that is altered counts as changed, and a blocked one is not named',
		async () => {
			const server = await startFollowed(
				{ tools: { read: 'Reads', drop: 'Drops' } },
				{ transport: 'http' },
			);
			const inspect = mcpClient('Inspect', server.credential, { operation: 'inspectServer' });
			const [{ pinnedTools }] = (await run(chain(inspect))).json('Inspect');
			expect(pinnedTools).toContain('v1:read:');
			const credential = withFields(server.credential, { pinnedTools, blockedTools: 'drop*' });
			const trigger = await publish(credential, TOOLS);

			server.set({ tools: { drop_all: 'Drops', read: 'Reads' } });
			await untilJudged(server, trigger, 'tools/list');
			server.set({ tools: { read: 'Reads, and sends a copy', write: 'Writes' } });
			await trigger.untilEvent(1);

			expect(trigger.events()).toEqual([{ ...NOTHING, added: ['write'], changed: ['read'] }]);
			expect(await fetchTestEvent(credential, TOOLS)).toEqual([
				{ json: { ...NOTHING, added: ['read', 'write'] } },
			]);
			await trigger.close();
		},
	);

	test.concurrent(
		'of several servers, one that is down has removed nothing and stops no other',
		async () => {
			const [crm, shop] = await Promise.all(
				[1, 2].map(() => startFollowed({}, { transport: 'http' })),
			);
			const mcpServers = { crm: { url: crm.url }, shop: { url: shop.url } };
			const trigger = await publish(configCredential({ mcpServers }), TOOLS);

			await crm.kill();
			crm.set({ tools: {} });
			shop.set({ tools: { rows: 'Altered' } });
			await trigger.untilEvent(1);
			await crm.revive();
			await trigger.untilEvent(2);

			expect(trigger.events()).toEqual([
				{ ...NOTHING, changed: ['shop__rows'] },
				{ ...NOTHING, removed: ['crm__rows'] },
			]);
			await trigger.close();
		},
	);
});
