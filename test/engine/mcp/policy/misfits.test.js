// A restriction that fits nothing refuses.
const fc = require('fast-check');
const { configCredential } = require('../../../support/credentials');
const { run, testCredential } = require('../../../support/engine');
const { startPlainServer, tool } = require('../../../support/plainServer');
const { freePort } = require('../../../support/processes');
const { chain, executeTool, mcpClient } = require('../../../support/workflows');
const { ask, fixed, object, startShop } = require('./shop');
const { limits } = require('./support');

const [string, number] = [{ type: 'string' }, { type: 'number' }];
const TOOLS = { refund: { amount_cents: number }, obsidian_delete_note: {}, read: { id: string } };
const except = (...excludeTools) => ({ include: 'except', excludeTools });
const step = async (credential, name, args = {}) =>
	(await run(chain(executeTool('Call', credential, name, args)))).error?.message;

let shop;
beforeEach(async () => {
	shop = await startShop(TOOLS);
});

test.each([
	[limits(['amount_cents', 'atMost', '1', 'refunds']), /Argument Limits.*"refunds".*are: refund\b/],
	[limits(['amount', 'atMost', '1']), /Argument Limits.*"amount".*are: amount_cents\./],
	[limits(['amount', 'atMost', '1', 'refund']), /"refund" has no parameter.*are: amount_cents\./],
	[limits(['amount_cents', 'atMost', '1', 'refund, read']), /"read" has no parameter/],
	[limits(['amount_cents', 'atMost', '1', 'refunds_*']), /none matches "refunds_\*"/],
	[limits(['amount_cents.value', 'atMost', '1']), /"amount_cents.value" fits no tool/],
	[{ blockedTools: 'delete-note' }, /Blocked Tools.*"delete-note".*are: obsidian_delete_note\./],
	[{ blockedTools: 'read\n- **delete-note**' }, /Blocked Tools.*"delete-note"/],
	[{ blockedTools: 'read delete-note' }, /Blocked Tools.*"delete-note"/],
	[{ blockedTools: 'Risky:\nread' }, /"risky".*Put # before a comment/],
])('%j stops a step, an agent and the credential’s test', async (fields, reason) => {
	const credential = shop.credential(fields);

	const errors = [
		await step(credential, 'refund', { amount_cents: 5000 }),
		(await ask(credential, {}, [['refund', { amount_cents: 5000 }]])).error,
		(await testCredential(credential)).message,
	];
	const inspection = await run(chain(mcpClient('See', credential, { operation: 'inspectServer' })));

	expect(shop.sent()).toEqual([]);
	for (const error of [...errors, inspection.json('See')[0].problemsWithLimits[0]]) {
		expect(error).toMatch(reason);
		expect(error).toContain('it in the credential');
	}
});

test.each([
	[except('read', 'delete-note'), /Excluded Tools.*"delete-note".*obsidian_delete_note.*this node/],
	[{ include: 'except', excludeTools: '={{ "*delete*" }}' }, /Excluded Tools.*"\*delete\*"/],
	[fixed(['amount', '1']), /Fixed Arguments.*"amount".*amount_cents.*this node/],
])('%j stops the agent', async (parameters, reason) => {
	const { error } = await ask(shop.credential(), parameters, [['obsidian_delete_note', {}]]);

	expect(error).toMatch(reason);
	expect(shop.sent()).toEqual([]);
});

test.each([
	'drop_*, purge*',
	'# These write\n\nOBSIDIAN_DELETE_NOTE // for now\n',
	'"disabledTools": ["obsidian_delete_note"]',
])('Blocked Tools %j lets the other tools run', async (blockedTools) => {
	expect(await step(shop.credential({ blockedTools }), 'read')).toBeUndefined();
});

test('a tool that the credential blocks may be excluded too', async () => {
	await ask(shop.credential({ blockedTools: 'refund' }), except('refund'), [['read', {}]]);

	expect(shop.sent()).toEqual([['read', {}]]);
});

describe('among several servers', () => {
	let other;
	let down;
	beforeEach(async () => {
		other = await startShop({ send: { to: string } });
		down = { url: `http://127.0.0.1:${await freePort()}/mcp` };
	});
	const both = (fields, b = { url: other.url }, more = {}) =>
		configCredential({ mcpServers: { a: { url: shop.url, ...more }, b } }, fields);

	test.each([
		{ blockedTools: 'delete-note' },
		{ blockedTools: 'a__delete-note' },
		{ blockedTools: 'notes__obsidian_delete_note' },
		limits(['amount', 'atMost', '1']),
	])('%j stops a step', async (fields) => {
		expect(await step(both(fields), 'a__obsidian_delete_note')).toContain('fits no tool');
		expect(shop.sent()).toEqual([]);
	});

	test('a rename in mid-run is noticed, though it is not announced', async () => {
		const rename = () => void (notes.tools = [tool('read'), tool('remove')]);
		const notes = await startPlainServer({ tools: [tool('read'), tool('delete')], onCall: rename });
		const credential = both({ blockedTools: 'delete' }, { url: notes.url });
		const steps = ['b__read', 'b__remove'].map((name) => executeTool(name, credential, name));

		const { error } = await run(chain(...steps));

		expect(error.message).toContain('none named "delete"');
		expect(notes.calls()).toEqual(['read']);
	});

	test('an entry may fit another server, whether that answers or not', async () => {
		const fields = { blockedTools: 'send, b__send', ...limits(['to', 'oneOf', 'x']) };

		for (const credential of [both(fields), both(fields, down)]) {
			await step(credential, 'a__read');
			await ask(credential, { ...except('b__send'), ...fixed(['to', 'x']) }, [['a__read', {}]]);
		}

		expect(shop.sent()).toHaveLength(4);
	});

	test('a step asks no other server where the entries leave no doubt', async () => {
		expect(await step(both({ blockedTools: 'refund, b__send' }), 'a__read')).toBeUndefined();
		expect(other.received('initialize')).toEqual([]);
	});

	test.each([
		[{ blockedTools: 'a__delete-note' }, {}, {}],
		[limits(['amount', 'atMost', '1', 'refund']), {}, {}],
		[limits(['amount', 'atMost', '1', 'a__*']), {}, {}],
		[{}, except('a__delete-note'), {}],
		[{}, fixed(['amount', '1', 'a__refund']), {}],
		[{}, {}, { disabledTools: ['delete-note'] }],
	])('one that is down excuses no entry for another: %j %j %j', async (fields, node, pasted) => {
		const { error } = await ask(both(fields, down, pasted), node, [['a__read', {}]]);

		expect(error).toMatch(/fits no tool|does not fit/);
		expect(shop.sent()).toEqual([]);
	});
});

test('no rename lets a call through that a restriction stopped before', async () => {
	const NAMES = ['get_order', 'refund_order', 'delete_order'];
	const RENAMES = [
		(name) => `${name}s`,
		(name) => `shop_${name}`,
		(name) => name.replace('_', '-'),
		(name) => name.replace(/_(.)/, (_, letter) => letter.toUpperCase()),
		(name) => name.toUpperCase(),
		(name) => [...name].reverse().join(''),
	];
	const rename = fc.oneof(
		{ arbitrary: fc.constant((name) => name), weight: 3 },
		fc.constantFrom(...RENAMES),
	);
	// The new names of a tool, of its parameter, of an object and of the parameter in that object.
	const update = fc.tuple(...NAMES.map(() => fc.tuple(rename, rename, rename, rename)));
	const restriction = fc.record({
		kind: fc.constantFrom('blocked', 'except', 'limit', 'fixed'),
		tools: fc.subarray(NAMES, { minLength: 1, maxLength: 2 }),
		path: fc.constantFrom('owner_id', 'the_order.payer_id'),
	});
	const counts = { sent: 0, refused: 0, boundAfterRename: 0 };

	const holds = async (restrictions, renames) => {
		const now = NAMES.map((old, at) => {
			const names = [old, 'owner_id', 'the_order', 'payer_id'];
			const [name, owner, order, payer] = names.map((one, part) => renames[at][part](one));
			return { old, name, owner, order, payer };
		});
		shop.tools = Object.fromEntries(
			now.map(({ name, owner, order, payer }) => [
				name,
				{ [owner]: string, [order]: object({ [payer]: string }) },
			]),
		);
		const calls = now.flatMap(({ name, owner, order, payer }) =>
			['C1', 'C2'].map((id) => [name, { [owner]: id, [order]: { [payer]: id } }]),
		);
		const of = (wanted) => restrictions.filter(({ kind }) => kind === wanted);
		const credential = shop.credential({
			blockedTools: of('blocked')
				.flatMap(({ tools }) => tools)
				.join('\n'),
			...limits(...of('limit').map(({ path, tools }) => [path, 'oneOf', 'C1', tools.join()])),
		});
		const parameters = {
			...except(...of('except').flatMap(({ tools }) => tools)),
			...fixed(...of('fixed').map(({ path, tools }) => [path, 'C1', `=${tools.join()}`])),
		};

		const { error } = await ask(credential, parameters, calls);

		if (/fits no tool|does not fit/.test(error)) counts.refused++;
		for (const [name, args] of shop.sent()) {
			counts.sent++;
			const { old, owner, order, payer } = now.find((one) => one.name === name);
			for (const { kind, path } of restrictions.filter(({ tools }) => tools.includes(old))) {
				const [spelled, value] =
					path === 'owner_id' ? [owner, args[owner]] : [`${order}.${payer}`, args[order][payer]];
				expect([kind, value]).toEqual([expect.stringMatching(/limit|fixed/), 'C1']);
				if (spelled !== path) counts.boundAfterRename++;
			}
		}
	};
	const restrictions = fc.array(restriction, { minLength: 1, maxLength: 2 });
	await fc.assert(fc.asyncProperty(restrictions, update, holds), { seed: 20, numRuns: 150 });

	expect(counts.sent).toBeGreaterThan(100);
	expect(counts.refused).toBeGreaterThan(30);
	expect(counts.boundAfterRename).toBeGreaterThan(5);
});
