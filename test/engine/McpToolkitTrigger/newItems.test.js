const { fetchTestEvent, publish } = require('../../support/published');
const { withFields } = require('../../support/credentials');
const { startFollowed } = require('../../support/followedServer');
const { waitFor, waitUntilGone } = require('../../support/processes');

const BY_ID = { toolName: 'rows', idField: 'id' };
const FAILED = { isError: true, content: [{ type: 'text', text: 'The database is locked' }] };
const rowsWith = (...ids) => ids.map((id) => ({ id }));

let server;
beforeAll(async () => (server = await startFollowed({}, { transport: 'http' })));
beforeEach(() => server.set({ rows: rowsWith(1, 2), result: undefined }));

async function pollWith(trigger, rows) {
	server.set({ rows });
	return trigger.poll();
}

test('only an id that was never seen is emitted, once', async () => {
	const trigger = await publish(server.credential, BY_ID);

	expect(trigger.emitted).toEqual([]);
	expect(await pollWith(trigger, [{ id: '1' }, { id: 2, edited: true }])).toEqual([]);
	expect(await pollWith(trigger, rowsWith(4, 3, 3, 2))).toEqual(rowsWith(4, 3));
	expect(await pollWith(trigger, [])).toEqual([]);
	expect(await pollWith(trigger, rowsWith(1, 2, 3, 4))).toEqual([]);
});

test('without an ID Field, new content counts', async () => {
	server.set({ rows: [{ a: 1, b: 2 }, 'word'] });
	const trigger = await publish(server.credential, { toolName: 'rows' });

	expect(await pollWith(trigger, [{ b: 2, a: 1 }, { a: 1, b: 3 }, 'word', 'other'])).toEqual([
		{ a: 1, b: 3 },
		{ value: 'other' },
	]);
});

test('the list and the id may be nested, and long ids keep their digits', async () => {
	const resultWith = (...ids) => {
		const text = `{"data": {"rows": [${ids.map((id) => `{"key": {"id": ${id}}}`)}]}}`;
		return { result: { content: [{ type: 'text', text }] } };
	};
	server.set(resultWith('9007199254740992001'));
	const parameters = { toolName: 'rows', splitField: 'data.rows', idField: 'key.id' };
	const trigger = await publish(server.credential, parameters);

	server.set(resultWith('9007199254740992001', '9007199254740992003'));

	expect(await trigger.poll()).toEqual([{ key: { id: '9007199254740992003' } }]);
});

test('the first entry of a list that was empty is emitted, and an empty result is no entry', async () => {
	server.set({ rows: [] });
	const first = await publish(server.credential, BY_ID);
	server.set({ result: { content: [] } });
	expect(await first.poll()).toEqual([]);
	await first.close();

	server.set({ result: undefined, rows: rowsWith(1) });
	const second = await publish(server.credential, BY_ID, { saved: first.saved() });

	expect(second.events()).toEqual(rowsWith(1));
});

test.each([
	['another tool', { toolName: 'other' }, []],
	['other arguments', { toolParameters: '{"table": "b"}' }, rowsWith(3)],
	['another ID Field', { idField: '' }, []],
	['the same arguments, laid out anew', { toolParameters: '{\n"table":"a"\n}' }, rowsWith(3)],
	['the same tool, picked', { toolName: { __rl: true, mode: 'text', value: 'rows' } }, rowsWith(3)],
])('published again with %s', async (_, edit, expected) => {
	server.set({ tools: { rows: '', other: '' } });
	const parameters = { ...BY_ID, toolParameters: '{"table": "a"}' };
	const { saved } = await publish(server.credential, parameters);
	server.set({ rows: rowsWith(1, 2, 3) });

	const again = await publish(server.credential, { ...parameters, ...edit }, { saved: saved() });

	expect(again.events()).toEqual(expected);
});

test('arguments from an expression are worked out for each poll, and keep the memory', async () => {
	const toolParameters = '={{ { since: Math.random() } }}';
	const trigger = await publish(server.credential, { ...BY_ID, toolParameters });

	expect(await pollWith(trigger, rowsWith(2, 3))).toEqual(rowsWith(3));
	const [before, last] = server.calls().slice(-2);
	expect(last.arguments.since).not.toBe(before.arguments.since);
});

test('failed polls are reported once, and lose nothing', async () => {
	const trigger = await publish(server.credential, BY_ID);
	server.set({ rows: rowsWith(1, 2, 3), result: FAILED });

	expect([await trigger.poll(), await trigger.poll()]).toEqual([[], []]);

	expect(trigger.failures).toHaveLength(1);
	expect(trigger.failures[0].message).toContain('The database is locked');
	expect(trigger.failures[0].message).toContain('still published');
	server.set({ result: undefined });
	expect(await trigger.poll()).toEqual(rowsWith(3));
});

test("a failure refuses a first Publish, but not n8n's start or a later Publish", async () => {
	const { saved } = await publish(server.credential, BY_ID);
	server.set({ result: FAILED });

	await expect(publish(server.credential, BY_ID)).rejects.toThrow('The database is locked');
	const fresh = await publish(server.credential, BY_ID, { activation: 'init' });
	const known = await publish(server.credential, BY_ID, { saved: saved() });

	expect([fresh.failures.length, known.failures.length]).toEqual([1, 1]);
	server.set({ result: undefined, rows: rowsWith(1, 2, 3) });
	expect([await fresh.poll(), await known.poll()]).toEqual([[], rowsWith(3)]);
});

const limitOf = (value) => ({
	argumentLimits: { values: [{ tools: '', name: 'count', rule: 'atMost', value }] },
});
const TEN = { ...BY_ID, toolParameters: '{"count": 10}' };

test.each([
	['Blocked Tools', { blockedTools: 'rows' }],
	['Allowed Tools', { allowedTools: 'other' }],
	['Argument Limits', limitOf('5')],
])("the credential's %s bind a Publish, a test and a later poll", async (label, fields) => {
	const credential = withFields(server.credential, {});
	const trigger = await publish(credential, TEN);
	const calls = server.calls().length;

	Object.assign(credential.data, fields);

	for (const act of [publish, fetchTestEvent])
		await expect(act(credential, TEN)).rejects.toThrow(label);
	expect(await pollWith(trigger, rowsWith(3))).toEqual([]);
	expect(trigger.failures.map(({ message }) => message)).toEqual([expect.stringContaining(label)]);
	expect(server.calls()).toHaveLength(calls);
});

test('a poll within the limits is one call, with a budget of its own', async () => {
	const calls = server.calls().length;
	const credential = withFields(server.credential, { ...limitOf('10'), maxCalls: 1 });
	const trigger = await publish(credential, TEN);

	expect(await pollWith(trigger, rowsWith(3))).toEqual(rowsWith(3));
	expect(server.calls()).toHaveLength(calls + 2);
});

test.each(['execution', 'shared', 'ready'])(
	'unpublishing in mid-poll ends the server (reuse: %s), and polls do not pile up',
	async (reuse) => {
		const local = await startFollowed({}, { fields: { reuse } });
		const trigger = await publish(local.credential, BY_ID);
		local.set({ hangs: true });
		const stuck = trigger.poll();
		await waitFor('the second call', () => local.calls().length === 2);
		expect(await trigger.poll()).toEqual([]);

		await trigger.close();

		expect(await stuck).toEqual([]);
		await waitUntilGone(local.pids());
		expect(local.calls()).toHaveLength(2);
		expect(trigger.failures).toEqual([]);
	},
);

describe('Fetch Test Event', () => {
	test('shows one real entry, or none', async () => {
		expect(await fetchTestEvent(server.credential, BY_ID)).toEqual([{ json: { id: 1 } }]);
		server.set({ rows: [] });
		expect(await fetchTestEvent(server.credential, BY_ID)).toEqual([]);
	});

	test('names the fields where ID Field is mistyped', async () => {
		server.set({ rows: [{ id: 1, name: 'Lamp' }] });

		await expect(fetchTestEvent(server.credential, { ...BY_ID, idField: 'ID' })).rejects.toThrow(
			'one of their fields (id, name)',
		);
	});

	test('names the list where Split Field is missing, as Publish does', async () => {
		server.set({ rows: { count: 2, data: { rows: rowsWith(1, 2) } } });

		for (const act of [fetchTestEvent, publish])
			await expect(act(server.credential, BY_ID)).rejects.toThrow('Set Split Field to data.rows');
	});
});
