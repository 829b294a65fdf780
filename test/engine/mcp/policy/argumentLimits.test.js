const fc = require('fast-check');
const { run, testCredential } = require('../../../support/engine');
const { text } = require('../../../support/scriptedServer');
const { chain } = require('../../../support/workflows');
const { limits, pay, payStep, startBank } = require('./support');

let bank;
beforeEach(async () => {
	bank = await startBank();
});

test('whatever reaches the server satisfies the limits', async () => {
	const mostly = (good, ...bad) =>
		fc.oneof(
			{ arbitrary: fc.constantFrom(...good), weight: 6 },
			fc.constantFrom(...bad, undefined, null, [], ''),
			fc.jsonValue({ maxDepth: 1 }),
		);
	const account = mostly(['DE1', 'DE22'], 'DE1\n', 'xDE1', 'DE1,FR2', ['DE1', 'FR2'], 'de1');
	const entry = fc.oneof(
		{ arbitrary: fc.record({ account }), weight: 8 },
		fc.record({ account, Account: fc.constant('FR2') }),
	);
	const entries = fc.array(entry, { minLength: 1, maxLength: 2 });
	const args = fc.record({
		amount: mostly(
			[1, 100, '50', 99.5],
			100.01,
			'1e3',
			'0x10',
			0,
			-5,
			'100.0000000000000001',
			true,
		),
		currency: mostly(['EUR', 'USD'], 'eur', 'EUR, USD', 'EUR ', ['EUR', 'GBP']),
		to: fc.oneof(entries, entries.map(JSON.stringify), mostly([[{ account: 'DE1' }]])),
	});
	const credential = bank.credential(
		limits(
			['amount', 'atMost', '100'],
			['amount', 'atLeast', '1'],
			['currency', 'oneOf', 'EUR, USD'],
			['to.account', 'matches', 'DE[0-9]+'],
		),
	);

	const errors = await pay(credential, fc.sample(args, { seed: 10, numRuns: 400 }));

	const each = (value) => [value].flat(Infinity);
	for (const { amount, currency, to } of bank.sent()) {
		for (const list of [amount, currency, to]) expect(each(list)).not.toEqual([]);
		for (const one of each(amount)) expect(one >= 1 && one <= 100 && one !== true).toBe(true);
		for (const one of each(currency)) expect(['EUR', 'USD']).toContain(one);
		for (const one of each(to))
			expect(each(one.account).map((account) => ({ ...one, account }))).toEqual(
				each(one.account).map(() => ({ account: expect.stringMatching(/^DE\d+$/) })),
			);
	}
	const refusals = errors.filter(Boolean);
	expect(refusals.filter((error) => !error.includes('Argument Limits'))).toEqual([]);
	expect(bank.sent().length).toBe(400 - refusals.length);
	expect(Math.min(bank.sent().length, refusals.length)).toBeGreaterThan(50);
});

test.each([
	[['amount', 'atMost', '100'], { amount: 101 }, '"amount" must be a number that is at most 100'],
	[['amount', 'atLeast', '1'], {}, 'must be given, and must be a number that is at least 1'],
	[['currency', 'oneOf', 'EUR\nUSD'], { currency: 'GBP' }, 'must be one of: "EUR", "USD"'],
	[['currency', 'matches', '[A-Z]{3}'], { currency: 'EURO' }, 'regular expression [A-Z]{3}'],
	[['amount', 'atMost', '1,000'], { amount: 1 }, 'needs a number such as 1000'],
	[['currency', 'matches', '(?=E)'], { currency: 'E' }, 'has a pattern that cannot be read'],
	[['currency', 'oneOf', '={{ $json.missing }}'], { currency: 'E' }, 'has no value'],
	[['currency', 'matches', '(a+)+'], { currency: `${'a'.repeat(5000)}!` }, 'regular expression'],
	[['currency', 'matches', '(a{1,99})+'], { currency: 'a'.repeat(1e6) }, 'text of up to'],
])('%j refuses, and says why', async (limit, args, reason) => {
	const [error] = await pay(bank.credential(limits(limit)), [args]);

	expect(error).toContain(reason);
	expect(bank.sent()).toEqual([]);
});

test('a limit leaves other tools alone, unless they are given the parameter', async () => {
	const credential = bank.credential(limits(['amount', 'atMost', '100']));

	await pay(credential, [{}, { amount: 101 }], { toolName: 'status' });

	expect(bank.sent()).toEqual([{}]);
});

test("an item's value cannot widen a list or a pattern", async () => {
	const items = ['EUR', 'EUR, GBP', '.*'].map((own) => ({ own, args: { currency: 'GBP' } }));
	items.push({ own: 'GBP', args: { currency: 'GBP' } });

	for (const limit of [
		['currency', 'oneOf', '=USD, {{ $json.own }}'],
		['currency', 'matches', '=USD|{{ $json.own }}'],
	])
		await run(chain(payStep('Pay', bank.credential(limits(limit)))), { items });

	expect(bank.sent()).toHaveLength(2);
});

test('each page is checked', async () => {
	bank = await startBank((_, { count }) => text([count]));
	const paging = { paging: 'page', pageParameter: 'page' };

	const [error] = await pay(
		bank.credential(limits(['page', 'atMost', '2'])),
		[{ page: 1 }],
		paging,
	);

	expect(bank.sent()).toEqual([{ page: 1 }, { page: 2 }]);
	expect(error).toMatch(/Page 3.*at most 2/);
});

test('a file is checked as it is sent', async () => {
	const files = { values: [{ name: 'currency', binaryProperty: 'data', as: 'text' }] };
	const file = (content) => ({ data: { data: btoa(content), mimeType: 'text/plain' } });
	const credential = bank.credential(limits(['currency', 'oneOf', 'EUR']));

	await run(chain(payStep('Pay', credential, { files })), {
		items: [{ args: { currency: 'EUR' } }, { args: {} }],
		binary: [file('GBP'), file('EUR')],
	});

	expect(bank.sent()).toEqual([{ currency: 'EUR' }]);
});

test.each([
	[['amuont', 'atMost', '1'], 'The nearest names are: amount'],
	[['amount', 'atMost', '1', 'pya'], 'there is none named "pya"'],
	[['amount', 'atMost', '5 EUR'], 'needs a number'],
])('the credential test fails for %j', async (limit, reason) => {
	expect(await testCredential(bank.credential(limits(limit)))).toEqual({
		status: 'Error',
		message: expect.stringContaining(reason),
	});
});
