const fc = require('fast-check');

const { offerSchema } = require('../../../nodes/agent/schema/offerSchema');
const { sent, toJsonSchema, z } = require('./providers');

const [string, number, integer] = ['string', 'number', 'integer'].map((type) => ({ type }));
const object = (properties, more) => ({ type: 'object', properties, ...more });
const offered = (v, more) => sent(object({ v }, more)).properties.v;

test('an ordinary schema arrives as it is', () => {
	const schema = object(
		{
			city: { type: 'string', description: 'Where', minLength: 1 },
			days: { type: 'array', items: { type: 'integer', minimum: 0, maximum: 6 }, maxItems: 7 },
			unit: { type: 'string', enum: ['C', 'F'] },
		},
		{ required: ['city'], additionalProperties: false },
	);
	expect(sent(schema)).toEqual(schema);
});

test.each([
	[{ type: ['integer', 'null'] }, 'integer', '(May be null)'],
	[{ type: 'string', nullable: true }, 'string', '(The text null is sent as null; May be null)'],
	[
		{ anyOf: [string, { type: 'null' }], default: null, description: 'Tag.' },
		'string',
		'Tag. (The text null is sent as null; May be null; Default: null)',
	],
	[{ oneOf: [string, { type: 'array', items: string }] }, 'array', '(Also accepts: string)'],
	[{ anyOf: [{ const: 'auto' }, number] }, 'number', '(Also accepts: "auto")'],
	[
		{ anyOf: [{ const: 'a', title: 'First' }, { const: 'b' }] },
		'string',
		'(One of: "a" (First) or "b")',
	],
	[{ enum: [1, 2] }, 'integer', '(Allowed values: 1, 2)'],
	[{ enum: ['', 'a'] }, 'string', '(Allowed values: "", "a")'],
	[{ type: 'string', pattern: '(?P<x>\\d)++' }, 'string', '(Must match the pattern: (?P<x>\\d)++)'],
	[{ type: 'number', exclusiveMinimum: 0 }, 'number', '(Greater than: 0)'],
	[{ type: 'number', minimum: 0, exclusiveMinimum: true }, 'number', '(Not the minimum itself)'],
	[{ type: 'number', minimum: '3' }, 'number', '(minimum: "3")'],
	[{ type: 'string', not: { const: 'x' } }, 'string', '(Must not match: {"const":"x"})'],
	[{ allOf: [{ type: 'number', minimum: 1 }, { minimum: 2 }] }, 'number', '(minimum: 2)'],
	[{ type: 'int' }, 'integer', undefined],
	[
		{ type: 'money' },
		'string',
		'(Takes any JSON value; Text that spells another accepted value in JSON is sent as that value. To keep it text, put double quotes around it; The server calls its type "money")',
	],
	[
		{ $ref: 'other.json' },
		'string',
		'(Takes any JSON value; Text that spells another accepted value in JSON is sent as that value. To keep it text, put double quotes around it; Its definition is missing (other.json))',
	],
	[
		true,
		'string',
		'(Takes any JSON value; Text that spells another accepted value in JSON is sent as that value. To keep it text, put double quotes around it)',
	],
	[{ type: 'array' }, 'array', undefined],
	[{ type: 'array', prefixItems: [string, number] }, 'array', '(Items in order: string, number)'],
	[
		{ additionalProperties: number },
		'string',
		'(Write the object as JSON text; Any keys, each holding: number)',
	],
])('%j is offered as %s', (schema, type, description) => {
	const result = offered(schema);
	expect([result.type, result.description]).toEqual([type, description]);
});

test('references and allOf are written out at each use', () => {
	const point = object({ x: number }, { required: ['x'], description: 'A point' });
	const $ref = '#/$defs/point';
	const { from, to } = sent(
		object(
			{ from: { $ref, description: 'Start' }, to: { allOf: [{ $ref }, object({ y: number })] } },
			{ $defs: { point } },
		),
	).properties;
	expect(from).toMatchObject({ ...point, description: 'Start' });
	expect(to).toMatchObject({ ...point, properties: { x: number, y: number } });
});

test('a union of objects, at the root too, keeps every property and says which go together', () => {
	const form = (kind, name) =>
		object({ kind: { const: kind }, [name]: number }, { required: ['kind', name] });
	expect(sent({ oneOf: [form('circle', 'radius'), form('square', 'side')] })).toMatchObject({
		properties: { kind: { enum: ['circle', 'square'] }, radius: number, side: number },
		required: ['kind'],
		description: expect.stringContaining('{kind: "circle", radius} or {kind: "square", side}'),
	});
	const either = sent(
		object({ id: integer, url: string }, { anyOf: [{ required: ['id'] }, { required: ['url'] }] }),
	);
	expect(either.properties).toEqual({ id: integer, url: string });
	expect(either.description).toContain('{id, url?} or {id?, url}');
});

test('a property that only one branch describes keeps its type', () => {
	const schema = { anyOf: [object({ id: integer }), object({ url: string })], required: ['id'] };
	expect(sent(schema).properties.id.type).toBe('integer');
});

test('recursion is cut and named, and a shared base is not taken for it', () => {
	const node = object({
		name: string,
		children: { type: 'array', items: { $ref: '#/$defs/node' } },
	});
	expect(
		offered({ $ref: '#/$defs/node' }, { $defs: { node } }).properties.children.items,
	).toMatchObject({
		type: 'string',
		description: '(Write the object as JSON text; Recursive: has the same structure as "v")',
	});
	const base = { $ref: '#/$defs/base' };
	const derived = offered(
		{ allOf: [base, object({ inner: base })] },
		{ $defs: { base: object({ id: integer }) } },
	);
	expect(derived.properties.inner.properties).toEqual({ id: integer });
});

test.each([
	['properties', (next) => object({ a: next(), b: next(), c: next(), d: next(), e: next() })],
	['anyOf', (next) => ({ anyOf: Array.from({ length: 9 }, next) })],
	['allOf', (next) => ({ allOf: [next(), next()] })],
	['prefixItems', (next) => ({ prefixItems: Array.from({ length: 9 }, next) })],
])('references that multiply through %s are cut, and the next parameter stays', (_, level) => {
	const $defs = Array.from({ length: 99 }, (_unused, at) =>
		level(() => ({ $ref: `#/$defs/${at + 1}` })),
	);
	const schema = sent(object({ bomb: { $ref: '#/$defs/0' }, after: integer }, { $defs }));
	expect(JSON.stringify(schema)).toContain('too large or too deep');
	expect(JSON.stringify(schema).length).toBeLessThan(500_000);
	expect(schema.properties.after).toEqual(integer);
});

test('a text or a list of the same is not offered as lists without end', () => {
	const $ref = '#/properties/v';
	const nullable = { anyOf: [{ type: 'null' }, { type: 'array', items: { $ref } }] };
	expect(offered(nullable).items.type).toBe('array');
	expect(offered({ anyOf: [string, { type: 'array', items: { $ref } }] }).items.type).toBe(
		'string',
	);
});

test('a dynamic reference is not dropped silently', () => {
	expect(offered({ $dynamicRef: '#node' }).description).toContain('#node');
});

test('a huge enum is cut, and the next parameter stays', () => {
	const code = { enum: Array.from({ length: 50_000 }, (_, at) => `code${at}`) };
	const { properties } = sent(object({ code, after: object({ id: integer }) }));
	expect(properties.code.description).toContain('50000 values, too many to list: ["code0",');
	expect(JSON.stringify(properties).length).toBeLessThan(3000);
	expect(properties.after.properties).toEqual({ id: integer });
});

test('very deep schemas, defaults and enums are cut', () => {
	let deep = string;
	let list = [];
	for (let level = 0; level < 50_000; level++) [deep, list] = [object({ deep }), [list]];
	expect(JSON.stringify(offered({ ...deep, default: list }))).toContain('too large or too deep');
	expect(offered({ enum: [list] }).description).toContain('[…]');
});

test('parsing neither strips, fills in nor refuses, also inside human review', async () => {
	const { schema } = offerSchema(
		object(
			{ n: integer, unit: { type: 'string', default: 'C' }, id: string },
			{ required: ['id'], additionalProperties: false },
		),
	);
	expect(schema).toBeInstanceOf(z.ZodObject);
	const args = { n: '5', extra: null };
	expect(schema.parse(args)).toBe(args);
	const review = z.object({ toolParameters: schema.describe('Input') });
	expect((await review.parseAsync({ toolParameters: args })).toolParameters).toBe(args);
	expect(toJsonSchema(review)).toMatchObject({
		required: ['toolParameters'],
		properties: { toolParameters: { required: ['id'] } },
	});
});

test('names that n8n or a provider cannot carry are replaced and restored', () => {
	const names = [
		'tool',
		'tool_',
		'toolCallId',
		'$filter',
		'a.b',
		'a-b',
		'城市',
		'',
		'__proto__',
		'x'.repeat(80),
	];
	const rows = { type: 'array', items: object({ strict: string, tool: string }) };
	const schema = object(
		{ ...Object.fromEntries(names.map((name) => [name, string])), rows },
		{ required: ['tool'] },
	);
	const { properties, required } = sent(schema);
	const aliases = Object.keys(properties).slice(0, -1);
	expect(aliases.filter((alias) => names.includes(alias))).toEqual(['tool_']);
	expect(properties[required[0]].description).toBe('(The server calls this "tool")');
	expect(Object.keys(properties.rows.items.properties)).toEqual(['strict_', 'tool']);

	const { restore } = offerSchema(schema);
	const args = Object.fromEntries(aliases.map((alias, at) => [alias, at]));
	expect(Object.entries(restore({ ...args, tool: 'set by the agent' }))).toEqual(
		names.map((name, at) => [name, at]),
	);
	expect(restore({ rows: [{ strict_: 'a', tool: 'b' }], more: 1 })).toEqual({
		rows: [{ strict: 'a', tool: 'b' }],
		more: 1,
	});
});

test('any JSON in any keyword gives a schema that the providers accept', () => {
	const { schema } = fc.letrec((tie) => {
		const inner = fc.oneof(
			{ maxDepth: 3 },
			fc.jsonValue({ maxDepth: 1 }),
			tie('schema'),
			tie('schema'),
		);
		const list = fc.array(inner, { maxLength: 3 });
		const type = fc.constantFrom('string', 'integer', 'number', 'array', 'object', 'null', 'odd');
		const junk = fc.jsonValue({ maxDepth: 1 });
		const keywords = {
			type: fc.oneof(type, fc.array(type), junk),
			properties: fc.dictionary(fc.constantFrom('a', 'tool', '$ x', '__proto__'), inner, {
				maxKeys: 3,
			}),
			$ref: fc.constantFrom('#', '#/properties/a', '#/anyOf/0', '#/%', 5),
			...{ anyOf: list, allOf: list, items: fc.oneof(inner, list), additionalProperties: inner },
			...{
				required: fc.oneof(fc.constant(['a', 'b']), junk),
				enum: junk,
				const: junk,
				minimum: junk,
				minItems: junk,
				description: junk,
			},
		};
		const entry = fc.oneof(
			...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), value)),
		);
		return { schema: fc.array(entry, { maxLength: 5 }).map(Object.fromEntries) };
	});
	fc.assert(
		fc.property(schema, (each) => void [sent(each), offered(each)]),
		{ seed: 1, numRuns: 500 },
	);
});
