// Limits and fixed values in free-form objects, under other spellings, and from a caller.
const { headerRows } = require('../../../support/credentials');
const { ask, fixed, object, startShop } = require('./shop');
const { limits } = require('./support');

const [string, number] = [{ type: 'string' }, { type: 'number' }];
const listOf = (items) => ({ type: 'array', items });
const FREE_FORM = [
	{ type: 'object' },
	{ type: 'object', properties: {}, additionalProperties: true },
	{ anyOf: [{ type: 'object', additionalProperties: {} }, { type: 'null' }] },
	{ type: ['string', 'object'] },
	{ description: 'Anything' },
];

/** The arguments that arrive for each call of a tool with these parameters. */
async function sentWith(parameters, { fields, node = {} }, ...calls) {
	const shop = await startShop({ find: parameters });
	const { error, replies } = await ask(
		shop.credential(fields),
		node,
		calls.map((args) => ['find', args]),
	);
	return { error, replies, sent: shop.sent().map(([, args]) => args) };
}
const limited = (name) => ({ fields: limits([name, 'oneOf', 'C1']) });
const fixing = (name) => ({ node: fixed([name, 'C1']) });

describe.each(FREE_FORM)('inside %j', (filter) => {
	const own = { filter: { customerId: 'C1', total: { $gt: 5 } } };

	test('a limited key must be given', async () => {
		const others = [{}, { customerId: 'C2' }, { customerId: { $ne: 'C1' } }, null, '{}', []];

		const { sent, replies } = await sentWith(
			{ filter },
			limited('filter.customerId'),
			{},
			...others.map((one) => ({ filter: one })),
			own,
		);

		expect(sent).toEqual([own]);
		expect(replies[1]).toContain('"filter.customerId" must be given');
	});

	test("a fixed value is merged into the model's object", async () => {
		const total = { $gt: 5 };
		const given = [{ total }, { total, customerId: { $ne: 0 } }, JSON.stringify({ total })];

		const { sent } = await sentWith(
			{ filter },
			fixing('filter.customerId'),
			{},
			...given.map((one) => ({ filter: one })),
		);

		expect(sent).toEqual([{ filter: { customerId: 'C1' } }, own, own, own]);
	});
});

test.each([
	['filter.owner.id', { owner: { id: 'C1' } }],
	['filter."owner.id"', { 'owner.id': 'C1' }],
])('%s is fixed as %j', async (name, filter) => {
	const { sent } = await sentWith({ filter: FREE_FORM[0] }, fixing(name), {
		filter: { 'owner[id]': 'C2' },
	});

	expect(sent).toEqual([{ filter }]);
});

test('each document of a list gets the fixed value', async () => {
	const { sent } = await sentWith({ documents: listOf(FREE_FORM[0]) }, fixing('documents.tenant'), {
		documents: [{ 2026: 1 }, { tenant: 'C2' }],
	});

	expect(sent).toEqual([{ documents: [{ 2026: 1, tenant: 'C1' }, { tenant: 'C1' }] }]);
});

test.each([
	string,
	listOf(string),
	object({}, { additionalProperties: false }),
	object({ tenant_name: string }),
	object({ tenant_name: string }, { additionalProperties: true }),
	{ anyOf: [object({ tenant_name: string }), { type: 'null' }] },
])('%j is not free-form', async (filter) => {
	for (const restriction of [fixing('filter.tenant'), limited('filter.tenant')])
		expect((await sentWith({ filter }, restriction, {})).error).toContain('fits no tool');
});

test.each(['documents.0.tenant', 'documents.*.tenant', 'documents[0].tenant'])(
	'%s is no path',
	async (name) => {
		const { error } = await sentWith({ documents: listOf(FREE_FORM[0]) }, fixing(name), {});

		expect(error).toContain('fits no tool');
	},
);

describe('another spelling by the model', () => {
	const parameters = { filter: FREE_FORM[0], rows: listOf(object({ tenant: string })) };
	const good = { filter: { tenant: 'C1' }, rows: [{ tenant: 'C1' }] };
	const both = ['filter.tenant', 'rows.tenant'];

	test.each([
		...[
			'filter[tenant]',
			'filter[tenant][]',
			'Filter.Tenant',
			'filter/tenant',
			'filter__tenant',
		].map((key) => ({ [key]: 'X' })),
		...[
			'rows.0.tenant',
			'rows[0][tenant]',
			'rows[*].tenant',
			'rows.$[].tenant',
			'rows.-1.tenant',
		].map((key) => ({ [key]: 'X' })),
		...['TENANT', ' tenant', 'tenant[$ne]', 'tenant.$ne', 'tenant__in', 'ten\u200bant'].map(
			(key) => ({ filter: { tenant: 'C1', [key]: 'X' } }),
		),
		{ 'rows[1]': { tenant: 'X' } },
		{ rows: { 0: { tenant: 'X' } } },
		{ rows: { 0: { tenant: 'X' }, tenant: 'C1' } },
		{ rows: JSON.stringify({ 0: { tenant: 'X' }, tenant: 'C1' }) },
		{ filter: [{ tenant: 'C1' }, { tenant: 'C1', X: 1 }] },
	])('%j is refused or removed', async (more) => {
		const restrictions = [
			{ fields: limits(...both.map((name) => [name, 'oneOf', 'C1'])) },
			{ node: fixed(...both.map((name) => [name, 'C1'])) },
		];
		for (const restriction of restrictions) {
			const { sent } = await sentWith(parameters, restriction, good, { ...good, ...more });

			expect([[good], [good, good]]).toContainEqual(sent);
		}
	});

	test('leaves other keys alone', async () => {
		const filter = { tenant: 'C1', tenant_name: 'X', 'owner.tenant': 'X', tenants: 'X' };

		for (const restriction of [fixing('filter.tenant'), limited('filter.tenant')])
			expect((await sentWith(parameters, restriction, { filter })).sent).toEqual([{ filter }]);
	});
});

describe('another spelling by a tool', () => {
	const tools = {
		orders: { customerId: string },
		list_invoices: { customer_id: string },
		both: { 'Customer-ID': string, customerId: string },
		report: { year: number },
	};
	const calls = [
		['list_invoices', { customer_id: 'C2', customerId: 'C2' }],
		['list_invoices', {}],
		['both', { 'Customer-ID': 'C2', customerId: 'C1' }],
		['list_invoices', { customer_id: 'C1' }],
	];
	const own = ['list_invoices', { customer_id: 'C1' }];

	test('is fixed and hidden too', async () => {
		const shop = await startShop(tools);

		await ask(shop.credential(), fixed(['customerId', 'C1']), calls);

		const both = ['both', { 'Customer-ID': 'C1', customerId: 'C1' }];
		expect(shop.sent()).toEqual([own, own, both, own]);
	});

	test('is limited too', async () => {
		const shop = await startShop(tools);

		const { replies } = await ask(shop.credential(limited('customerId').fields), {}, calls);

		expect(shop.sent()).toEqual([own]);
		expect(replies[1]).toContain('"customer_id" must be given');
	});

	test('of a path is fixed too', async () => {
		const { sent } = await sentWith({ 'filter[tenant]': string }, fixing('filter.tenant'), {
			'filter[tenant]': 'X',
		});

		expect(sent).toMatchObject([{ 'filter[tenant]': 'C1' }]);
		expect(JSON.stringify(sent)).not.toContain('X');
	});

	test('Execute step lists the offered tools that no fixed argument covers', async () => {
		const shop = await startShop({ ...tools, hidden: {} });
		const node = { ...fixed(['customerId', 'C1']), include: 'except', excludeTools: ['hidden'] };

		const { shown } = await ask(shop.credential(), node, [], {
			type: 'n8n.toolExecutor',
			exposure: 'all',
		});

		expect(shown[0].json.toolsWithoutFixedArgument).toEqual(['report']);
		expect(JSON.stringify(shown)).not.toMatch(/customer.?id/i);
	});
});

describe('under the MCP Server Trigger', () => {
	const under = { type: 'n8n.mcpTrigger', items: [{ headers: { x: 'find' } }] };
	const REQUEST = '={{ $json.headers.x }}';

	test.each([
		['Argument Limits', limits(['id', 'oneOf', REQUEST]), {}],
		['Allowed Tools', { allowedTools: '=read, {{ $input.first().json.headers.x }}' }, {}],
		['Max Calls per Execution', { maxCalls: "={{ $('Input').first().json.most ?? 1 }}" }, {}],
		['Fixed Arguments', {}, fixed(['id', REQUEST])],
		['Selected Tools', {}, { include: 'selected', includeTools: REQUEST }],
		['Headers', { headers: '={{ "X-User: " + $json.headers.x }}' }, {}],
	])('%s is not filled from the request', async (label, fields, node) => {
		const shop = await startShop({ find: { id: string } });

		const { replies } = await ask(shop.credential(fields), node, [['find', { id: 'find' }]], under);

		expect(replies[0]).toContain(`${label} is filled from the request`);
		expect(shop.sent()).toEqual([]);
	});

	test('one value may be, and a limit may be computed', async () => {
		const shop = await startShop({ find: { id: string } });
		const node = fixed(['id', '={{ $workflow.id }}']);

		await ask(
			shop.credential({
				headers: '=X-User: {{ $json.headers.x }}',
				...headerRows({ 'X-Key': REQUEST }),
			}),
			node,
			[['find', {}]],
			under,
		);

		expect(shop.received('tools/call')).toMatchObject([
			{
				headers: { 'x-user': 'find', 'x-key': 'find' },
				params: { arguments: { id: 'test-workflow' } },
			},
		]);
	});
});
