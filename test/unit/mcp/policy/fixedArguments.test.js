const fc = require('fast-check');
const { Fault } = require('../../../../nodes/util/fault');
const { repairArguments } = require('../../../../nodes/mcp/schema/arguments');
const { readRules } = require('../../../../nodes/mcp/policy/argumentRule');
const { parsePolicy } = require('../../../../nodes/mcp/policy/policy');
const { checkFit } = require('../../../../nodes/mcp/policy/restrictions');
const { fixArguments, withoutFixed } = require('../../../../nodes/mcp/policy/fixedArguments');

const string = { type: 'string' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const toolWith = (schema, own = 'orders') => ({ names: { own, offered: own }, schema });
const rule = (name, value, tools = '') => readRules({ values: [{ tools, name, value }] }, []);

const filter = object({ customer: string, word: string }, { required: ['customer'] });

test('whatever the model gives, the server reads the fixed value', () => {
	const schema = object({ filter: { anyOf: [filter, { type: 'array', items: filter }] } });
	const keys = fc.constantFrom(
		'filter',
		'Filter',
		'customer',
		'CUSTOMER',
		'filter.customer',
		'word',
	);
	const { given } = fc.letrec((tie) => ({
		given: fc.dictionary(keys, tie('value'), { maxKeys: 3, noNullPrototype: true }),
		value: fc.oneof(
			{ maxDepth: 3 },
			fc.constantFrom('C2', null, 2),
			tie('given'),
			fc.array(tie('value'), { maxLength: 2 }),
			tie('given').map((inner) => JSON.stringify(inner)),
		),
	}));
	let sentCount = 0;
	const isFixed = (args) => {
		let sent;
		try {
			sent = fixArguments(args, [toolWith(schema)], rule('filter.customer', 'C1'));
		} catch (error) {
			if (error instanceof Fault) return;
			throw error;
		}
		sent = repairArguments(sent, schema);
		sentCount++;
		const filters = [sent.filter].flat(Infinity);
		expect(filters.map((one) => [one.customer, one.CUSTOMER])).toEqual(
			filters.map(() => ['C1', undefined]),
		);
		expect(filters).not.toEqual([]);
		expect(Object.keys(sent).filter((key) => /^filter/i.test(key))).toEqual(['filter']);
	};
	fc.assert(fc.property(given, isFixed), { seed: 10, numRuns: 500 });
	expect(sentCount).toBeGreaterThan(300);
});

test.each([undefined, null, '', ' ', [], {}, '[]', NaN, ['C1', '']])(
	'%j refuses the call',
	(value) => {
		expect(() => fixArguments({}, [toolWith(filter)], rule('customer', value))).toThrow(/is empty/);
	},
);

test.each([0, false])('%j is a value', (value) => {
	expect(fixArguments({}, [toolWith(filter)], rule('customer', value))).toEqual({
		customer: value,
	});
});

test.each([
	['at the top', 'customer', filter],
	[
		'behind a reference',
		'filter.customer',
		object({ filter: { $ref: '#/$defs/F' } }, { $defs: { F: filter } }),
	],
	['in each branch', 'customer', { anyOf: [filter, { allOf: [filter] }] }],
	['in a list', 'rows.customer', object({ rows: { type: 'array', items: filter } })],
])('the parameter leaves the schema %s', (_, name, schema) => {
	const before = JSON.stringify(schema);

	const offered = JSON.stringify(withoutFixed(toolWith(schema), rule(name, 'C1')));

	expect(offered).toContain('word');
	expect(offered).not.toContain('customer');
	expect(JSON.stringify(schema)).toBe(before);
});

test.each([
	[['custmer', 'C1'], 'The nearest names are: customer'],
	[['customer', 'C1', 'order'], 'there is none named "order"'],
	[['customer', 'C1', 'orders, ping'], 'the tool "ping" has no parameter "customer"'],
	[['', 'C1'], 'names no parameter'],
])('the entry %j does not fit', (entry, reason) => {
	const tools = [toolWith(filter), toolWith(object({}), 'ping')];

	const client = {
		servers: [{}],
		policy: parsePolicy('', '', ''),
		limits: [],
		fixed: rule(...entry),
	};

	expect(() => checkFit(client, tools, [''])).toThrow(reason);
});
