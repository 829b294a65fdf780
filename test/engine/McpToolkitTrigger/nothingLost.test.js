// New Items through bursts, edits and restarts.
const { hash, randomUUID } = require('node:crypto');
const fc = require('fast-check');
const { listAnswer, listStyles } = require('../../support/pagedList');
const { freePort } = require('../../support/processes');
const { fetchTestEvent, publish } = require('../../support/published');
const { startScripted, text } = require('../../support/scriptedServer');

const BY_ID = { toolName: 'list', idField: 'id' };
const PAGED = { ...BY_ID, paging: 'page' };
const withLimit = (limit) => ({ ...BY_ID, toolParameters: JSON.stringify({ limit }) });
/** The newest first. */
const range = (last, first = 1) =>
	Array.from({ length: last - first + 1 }, (_, n) => ({ id: last - n }));

async function startList(rows) {
	const properties = { page: {}, offset: {}, cursor: {}, limit: {} };
	const tools = [{ name: 'list', inputSchema: { type: 'object', properties } }];
	const list = { rows, calls: 0 };
	const inPages = ({ page = 1, limit = 30 }) =>
		text(list.rows.slice((page - 1) * limit, page * limit));
	const server = await startScripted({
		'tools/list': () => ({ tools }),
		'tools/call': ({ arguments: args }) => (list.calls++, (list.answer ?? inPages)(args)),
	});
	return Object.assign(list, { credential: server.credential() });
}

const messagesOf = ({ failures }) => failures.map(({ message }) => message);

test('a burst is read back to what was seen, and a quiet poll is one call', async () => {
	const list = await startList(range(200));
	const trigger = await publish(list.credential, PAGED);

	list.rows = [{ id: 200 }, ...range(240, 201), ...range(199)];
	expect(await trigger.poll()).toEqual(range(240, 201));
	list.calls = 0;
	expect(await trigger.poll()).toEqual([]);

	expect([list.calls, trigger.failures]).toEqual([1, []]);
});

test('a list with the oldest first is read to its end', async () => {
	const list = await startList(range(70).reverse());
	const trigger = await publish(list.credential, PAGED);

	list.rows = range(72).reverse();

	expect(await trigger.poll()).toEqual([{ id: 71 }, { id: 72 }]);
});

test.each([
	['by name', (n) => ({ name: `Customer ${n}` })],
	['by date, the oldest first', (n) => ({ date: new Date(n * 1e9).toUTCString() })],
	['by rank', (n) => ({ score: 1000 - n })],
])('a list with random IDs, sorted %s, loses no entry on a later page', async (_, fields) => {
	const row = ({ id }) => ({ id: hash('md5', String(id)), ...fields(id) });
	const rows = range(70).reverse().map(row);
	const list = await startList(rows);
	const trigger = await publish(list.credential, PAGED);

	list.rows = rows.toSpliced(65, 0, row({ id: 65.5 }));

	expect([await trigger.poll(), trigger.failures]).toEqual([[row({ id: 65.5 })], []]);
});

test('with random IDs and falling dates, a quiet poll is one call', async () => {
	const row = ({ id }) => ({ id: hash('md5', String(id)), date: new Date(id * 1e9).toUTCString() });
	const list = await startList(range(70).map(row));
	const trigger = await publish(list.credential, PAGED);
	list.calls = 0;

	expect([await trigger.poll(), list.calls]).toEqual([[], 1]);
});

test('without Paging, a total that grows while no entry is new is a failed execution', async () => {
	const list = await startList(range(40).reverse());
	list.answer = () => text({ total: list.rows.length, rows: list.rows.slice(0, 30) });
	const trigger = await publish(list.credential, { ...BY_ID, splitField: 'rows' });
	await trigger.poll();
	expect(trigger.failures).toEqual([]);

	list.rows = range(41).reverse();
	await trigger.poll();
	await trigger.poll();

	expect(messagesOf(trigger)).toEqual([expect.stringMatching(/may be missing.*Turn on Paging/)]);
});

test('a list in no order of time is reported when Max Pages cuts it', async () => {
	const byName = range(50).map(({ id }) => ({ id: hash('sha256', String(id)) }));
	const list = await startList(byName);
	const trigger = await publish(list.credential, { ...PAGED, maxPages: 1 });

	list.rows = [...byName, { id: 'unread' }];

	expect(await trigger.poll()).toEqual([]);
	expect(messagesOf(trigger).at(-1)).toMatch(/may be missing.*Max Pages/);
});

test('entries that an edit passes over in a list in no order of time are reported', async () => {
	const byName = range(20).map(({ id }) => ({ id: hash('sha256', String(id)) }));
	const list = await startList(byName);
	const { saved } = await publish(list.credential, BY_ID);

	list.rows = [...byName, { id: 'new or old' }];
	const edited = { ...BY_ID, toolParameters: '{"limit": 50}' };
	const again = await publish(list.credential, edited, { saved: saved() });
	await again.poll();

	expect(messagesOf(again)).toEqual([expect.stringMatching(/may be missing: after an edit/)]);
});

test('two triggers of one workflow on one tool each give a new entry', async () => {
	const list = await startList(range(3));
	const id = randomUUID();
	const start = (name, saved) =>
		publish(list.credential, BY_ID, { id, node: { id: name, name }, saved });
	const one = await start('One');
	const two = await start('Two', one.saved());
	list.rows = range(4);
	expect([await one.poll(), await two.poll()]).toEqual([[{ id: 4 }], [{ id: 4 }]]);
	await one.close();

	// The second has saved the first one's old state.
	expect((await start('One', two.saved())).emitted).toEqual([]);
});

test.each([
	[BY_ID, /may be missing.*Turn on Paging/],
	[{ ...PAGED, maxPages: 1 }, /may be missing.*Max Pages/],
])('with %j a burst gives what it can, and a failed execution', async (parameters, message) => {
	const list = await startList(range(50));
	const trigger = await publish(list.credential, parameters);

	list.rows = range(90);
	expect(await trigger.poll()).toEqual(range(90, 61));
	expect(messagesOf(trigger)).toEqual([expect.stringMatching(message)]);

	const mended = await publish(list.credential, PAGED, { saved: trigger.saved() });
	expect(mended.emitted.flat().map(({ json }) => json)).toEqual(range(60, 51));
});

test('a list that has shrunk to new entries has missed none', async () => {
	const list = await startList(range(5));
	const trigger = await publish(list.credential, BY_ID);

	list.rows = range(7, 6);

	expect([await trigger.poll(), trigger.failures]).toEqual([range(7, 6), []]);
});

test.each([
	['a higher limit', withLimit(20), {}],
	['Paging', { ...withLimit(10), paging: 'page' }, {}],
	['another name', withLimit(10), { node: { id: 'n1', name: 'Tickets' } }],
])('published again with %s, it emits what is pending and nothing old', async (_, edited, how) => {
	const list = await startList(range(50));
	const { saved } = await publish(list.credential, withLimit(10), { node: { id: 'n1' } });
	list.rows = range(52);

	const again = await publish(list.credential, edited, { saved: saved(), ...how });

	expect(again.emitted).toEqual([range(52, 51).map((json) => ({ json }))]);
	expect(await again.poll()).toEqual([]);
});

test('a credential that is pointed at another server starts afresh', async () => {
	const [one, other] = [await startList(range(3)), await startList(range(9))];
	const trigger = await publish(one.credential, BY_ID);

	Object.assign(one.credential.data, other.credential.data);
	expect(await trigger.poll()).toEqual([]);
	other.rows = range(10);

	expect([await trigger.poll(), trigger.failures]).toEqual([[{ id: 10 }], []]);
});

test('a mistyped address that is mended loses nothing', async () => {
	const list = await startList(range(3));
	const trigger = await publish(list.credential, BY_ID);
	const { data } = list.credential;
	const { httpStreamUrl } = data;

	data.httpStreamUrl = `http://127.0.0.1:${await freePort()}/mcp`;
	list.rows = range(4);
	expect(await trigger.poll()).toEqual([]);
	data.httpStreamUrl = httpStreamUrl;

	expect(await trigger.poll()).toEqual([{ id: 4 }]);
});

test.each([
	['the same entries keeps the memory', range(4), [{ id: 4 }]],
	['other entries starts afresh', range(14, 11), []],
])('another credential with %s', async (_, rows, expected) => {
	const list = await startList(range(3));
	const { saved } = await publish(list.credential, BY_ID);
	list.rows = rows;

	const again = await publish({ ...list.credential }, BY_ID, { saved: saved() });

	expect(again.events()).toEqual(expected);
});

test('an older state that n8n has put back repeats nothing after a restart', async () => {
	const list = await startList(range(3));
	const id = randomUUID();
	const trigger = await publish(list.credential, BY_ID, { id });
	const saved = trigger.saved();
	list.rows = range(4);
	await trigger.poll();
	await trigger.close();

	list.rows = range(5);
	const again = await publish(list.credential, BY_ID, { id, saved, activation: 'init' });
	await again.untilEvent(1);

	expect(again.emitted).toEqual([[{ json: { id: 5 } }]]);
});

test("20 triggers with a memory, whose server hangs, do not hold up n8n's start", async () => {
	const list = await startList(range(3));
	const parameters = { ...BY_ID, toolParameters: '={{ { limit: 2 + 3 } }}' };
	const { saved } = await publish(list.credential, parameters);
	let release;
	const held = new Promise((resolve) => (release = resolve));
	list.answer = ({ limit }) => held.then(() => text(range(limit)));

	const triggers = [];
	for (let n = 0; n < 20; n++)
		triggers.push(
			await publish(list.credential, parameters, { saved: saved(), activation: 'init' }),
		);
	release();

	for (const trigger of triggers) expect(await trigger.untilEvent(1)).toEqual({ id: 5 });
});

test.each([
	[BY_ID, 'No tickets found.', []],
	[{ toolName: 'list' }, 'No tickets found.', []],
	[{ toolName: 'list' }, { result: 'There are no open tickets' }, []],
	[{ toolName: 'list' }, 'Keine Tickets', [/Keine Tickets/]],
	[{ toolName: 'list' }, { error: 'locked' }, [/locked/]],
	[{ toolName: 'list' }, [{ error: 'locked' }], [/locked/]],
	[BY_ID, 'id | title\n7 | Lamp', [/7 \| Lamp/]],
	[BY_ID, [{ id: 4 }, { title: 'Lamp' }], [/no value in "id".*Lamp/]],
])('with %j, the reply %j starts no run and loses nothing', async (parameters, reply, failures) => {
	const list = await startList(range(3));
	const trigger = await publish(list.credential, parameters);

	list.answer = () => text(reply);
	expect(await trigger.poll()).toEqual([]);
	expect(messagesOf(trigger)).toEqual(failures.map((words) => expect.stringMatching(words)));

	list.answer = () => text(range(4));
	expect(await trigger.poll()).toEqual([{ id: 4 }]);
});

test('text has no ID until Read As makes rows of it, and without an ID is watched whole', async () => {
	const list = await startList([]);
	list.answer = () => text('id,title\n1,Lamp');

	await expect(publish(list.credential, BY_ID)).rejects.toThrow('Read As');
	const rows = await publish(list.credential, { ...BY_ID, readAs: 'csv' });
	const whole = await publish(list.credential, { toolName: 'list' });
	list.answer = () => text('id,title\n2,Desk\n1,Lamp');

	expect(await rows.poll()).toEqual([{ id: '2', title: 'Desk' }]);
	expect(await whole.poll()).toEqual([{ text: 'id,title\n2,Desk\n1,Lamp' }]);
});

test.each([[range(2)], [[]]])('a list %j inside the result is named', async (rows) => {
	const list = await startList([]);
	list.answer = () => text({ count: rows.length, rows });

	for (const parameters of [BY_ID, { toolName: 'list' }, PAGED])
		for (const act of [fetchTestEvent, publish])
			await expect(act(list.credential, parameters)).rejects.toThrow('Set Split Field to rows');
});

test('any list, through bursts, edits, failures and restarts, gives each new entry once', async () => {
	const list = await startList([]);
	const steps = fc.record({
		added: fc.nat(9),
		lifted: fc.array(fc.nat(), { maxLength: 5 }),
		failsAt: fc.option(fc.nat(3), { freq: 2 }),
		then: fc.constantFrom('poll', 'poll', 'rename', 'resize'),
	});

	await fc.assert(
		fc.asyncProperty(
			listStyles,
			fc.nat(12),
			fc.array(steps, { maxLength: 4 }),
			async (style, old, plan) => {
				let [rows, failsAt, size, last] = [range(old), null, style.size, old];
				list.answer = (args) =>
					list.calls - 1 === failsAt
						? text({ error: 'Busy' })
						: listAnswer({ ...style, size }, rows, args);
				const node = { id: 'n1', name: 'Trigger' };
				const start = (saved) =>
					publish(list.credential, { ...withLimit(size), ...style.parameters }, { node, saved });
				const lives = [await start()];

				for (const step of plan) {
					rows = [...range(last + step.added, last + 1), ...rows];
					last += step.added;
					// The list is sorted by the time of the last change.
					for (const at of rows.length > 0 ? step.lifted : []) {
						const [{ id, edits = 0 }] = rows.splice(at % rows.length, 1);
						rows.unshift({ id, edits: edits + 1 });
					}
					[failsAt, list.calls] = [step.failsAt, 0];
					if (step.then === 'poll') await lives.at(-1).poll();
					else {
						if (step.then === 'rename') node.name += '+';
						else size++;
						await lives.at(-1).close();
						lives.push(await start(lives.at(-1).saved()));
					}
				}
				failsAt = null;
				await lives.at(-1).poll();
				await lives.at(-1).close();

				const emitted = lives.flatMap((life) => life.emitted.flat()).map(({ json }) => json.id);
				expect(emitted.sort((a, b) => b - a)).toEqual(range(last, old + 1).map(({ id }) => id));
				expect(lives.flatMap(messagesOf).filter((words) => !words.includes('Busy'))).toEqual([]);
			},
		),
		{ seed: Number(process.env.SEED ?? 21), numRuns: Number(process.env.RUNS ?? 60) },
	);
}, 180_000);
