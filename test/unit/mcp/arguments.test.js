const fc = require('fast-check');

const { readArguments } = require('../../../nodes/mcp/call/readArguments');
const { repairArguments } = require('../../../nodes/mcp/schema/arguments');

const nested = (levels) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;
const fault = (text) =>
	expect.objectContaining({ code: 'invalid-arguments', message: expect.stringContaining(text) });

describe('readArguments', () => {
	test.each([
		{ a: 1 },
		'{"a": 1}',
		'\ufeff {"a": 1}\r\n',
		JSON.stringify('{"a": 1}'),
		'```json\n{"a": 1}\n```',
		'```JSON\r\n{"a": 1}\r\n```\n',
		'```{"a": 1}```',
		'````\n{"a": 1}\n````',
		JSON.stringify('```json\n{"a": 1}\n```'),
	])('reads %j', (input) => {
		expect(readArguments(input)).toEqual({ a: 1 });
	});

	test.each([undefined, null, '', ' \n', 'null', '""', '{}', '```json\n```'])(
		'%j is no arguments',
		(input) => {
			expect(readArguments(input)).toEqual({});
		},
	);

	test.each(
		[
			[[1], 'a list'],
			['5', 'a number'],
			['Oslo', 'plain text'],
			['```Oslo```', 'plain text'],
			['[object Object]', 'JSON.stringify'],
			["{'a': 1}", 'straight double quote'],
			['{“a”: 1}', 'straight double quote'],
			['{a: 1}', 'lacks its double quotes at line 1, column 2'],
			['{"a": 1,\n}', 'comma is left over or a name is missing at line 2'],
			['{"a": "C:\\data"}', 'backslash'],
			['{"a": 1', 'end before'],
			['{"a": 1} thanks', 'more text follows'],
			[nested(101), '100 levels'],
			[nested(100_000), '100 levels'],
			['['.repeat(100_000), '100 levels'],
		].map(([input, cause]) => ({ input, cause })),
	)('names the cause: $cause', ({ input, cause }) => {
		expect(() => readArguments(input)).toThrow(fault(cause));
	});

	test('accepts the deepest nesting allowed, and refuses a cycle', () => {
		expect(JSON.stringify(readArguments(nested(100)))).toBe(nested(100));
		const cycle = {};
		cycle.self = cycle;
		expect(() => readArguments(cycle)).toThrow(fault('100 levels'));
	});

	test('does not quote broken text', () => {
		expect(() => readArguments('{"key": hunter2}')).toThrow(
			expect.objectContaining({ message: expect.not.stringContaining('hunter2') }),
		);
	});

	test('keeps the digits of a number that JavaScript would round', () => {
		const text =
			'{"id": 1234567890123456789, "safe": 9007199254740991, "s": "x 1234567890123456789"}';
		expect(readArguments(text)).toEqual({
			id: '1234567890123456789',
			safe: 9007199254740991,
			s: 'x 1234567890123456789',
		});
	});

	test('printed arguments read back the same, and any text gives arguments or a fault', () => {
		fc.assert(
			fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.nat(), (args, cut) => {
				const text = JSON.stringify(args);
				for (const form of [text, JSON.stringify(text), `\`\`\`json\n${text}\n\`\`\``]) {
					expect(JSON.stringify(readArguments(form))).toBe(text);
				}
				expect(() => readArguments(text.slice(0, 1 + (cut % (text.length - 1))))).toThrow(
					fault('not valid JSON'),
				);
			}),
			{ seed: 1 },
		);
	});
});

describe('repairArguments', () => {
	const [number, integer, boolean, string] = ['number', 'integer', 'boolean', 'string'].map(
		(type) => ({ type }),
	);
	const object = (properties, more) => ({ type: 'object', properties, ...more });
	const $defs = { n: number, 'a/b c': boolean, loop: { $ref: '#/$defs/loop' } };
	const repaired = (schema, v) => repairArguments({ v }, object({ v: schema }, { $defs })).v;
	const tagged = {
		oneOf: [
			object({ kind: { const: 'n' }, x: number }),
			object({ kind: { const: 's' }, x: string }),
		],
	};

	test.each([
		[number, '5', 5],
		[number, ' -1.50 ', -1.5],
		[integer, '1e3', 1000],
		[boolean, 'true', true],
		[boolean, 'False', false],
		[string, 2026, '2026'],
		[{ type: 'array', items: { type: ['string', 'null'] } }, [1.5, true], ['1.5', 'true']],
		[{ enum: ['1', '2'] }, 2, '2'],
		[{ type: 'int' }, '5', 5],
		[{ type: 'Boolean' }, 'true', true],
		[{ type: 'List', items: { type: 'STR' } }, '[1]', ['1']],
		[{ type: 'array', items: number }, '["1", 2]', [1, 2]],
		[object({ n: number }), '{"n": "1"}', { n: 1 }],
		[{ type: ['integer', 'null'] }, '5', 5],
		[{ enum: [1, 2] }, '2', 2],
		[{ $ref: '#/$defs/n' }, '5', 5],
		[{ $ref: '#/$defs/a~1b%20c' }, 'true', true],
		[{ $ref: '#' }, { v: '{}' }, { v: {} }],
		[{ anyOf: [number, { type: 'null' }] }, '5', 5],
		[{ allOf: [{ type: ['string', 'number'] }, number] }, '5', 5],
		[
			{ type: 'array', prefixItems: [string, number], items: boolean },
			['1', '1', 'true'],
			['1', 1, true],
		],
		[{ type: 'array', items: [number] }, ['1', '1'], [1, '1']],
		[{ additionalProperties: number }, { a: '1' }, { a: 1 }],
		[tagged, { kind: 'n', x: '1' }, { kind: 'n', x: 1 }],
		[object({ a: string, b: string }, { required: ['b'] }), { a: null, b: null }, { b: null }],
	])('under %j, %j becomes %j', (schema, given, expected) => {
		expect(repaired(schema, given)).toEqual(expected);
	});

	test.each([
		[string, '007'],
		[string, 2 ** 60],
		[{ type: ['string', 'integer'] }, 1.5],
		[{ type: ['string', 'integer'] }, '9007199254740993'],
		[{ type: ['string', 'number'] }, '5'],
		[{ anyOf: [number, {}] }, '5'],
		[{}, '[1]'],
		[{ type: 'money' }, '5'],
		[{ $ref: '#/missing' }, '5'],
		[{ $ref: '#/$defs/loop' }, '5'],
		[number, ''],
		[number, '007'],
		[number, '1,5'],
		[number, '1e999'],
		[number, '1e-999'],
		[number, '0.12345678901234567890123'],
		[integer, '1.5'],
		[boolean, '1'],
		[{ type: 'array' }, 'a, b'],
		[{ type: 'array' }, '"[1]"'],
		[{ type: 'array', items: string }, [null]],
		[{ type: ['string', 'null'] }, null],
		[{ type: 'string', nullable: true }, null],
		[{}, null],
		[tagged, { kind: 's', x: '1' }],
		[tagged, { x: '1' }],
		[{ patternProperties: { '(': string }, additionalProperties: number }, { a: '1' }],
	])('under %j, %j stays', (schema, given) => {
		expect(repaired(schema, given)).toBe(given);
	});

	test('treats __proto__ as a name', () => {
		const schema = JSON.parse('{"properties": {"__proto__": {"type": "number"}}}');
		const args = repairArguments(JSON.parse('{"__proto__": "1", "constructor": "2"}'), schema);
		expect(JSON.stringify(args)).toBe('{"__proto__":1,"constructor":"2"}');
	});

	test('leaves a value alone under references that multiply', () => {
		const levels = Array.from({ length: 60 }, (_, at) => {
			const next = { $ref: `#/levels/${at + 1}` };
			return { allOf: [next, { ...next }], anyOf: [next, { ...next }] };
		});
		const schema = object({ v: { $ref: '#/levels/0' }, n: number }, { levels });
		expect(repairArguments({ v: '1', n: '1' }, schema)).toEqual({ v: '1', n: 1 });
	});

	test('never changes its input, and a second repair changes nothing', () => {
		const schema = object({ a: number, b: { type: 'array', items: { $ref: '#' } }, c: tagged });
		const value = fc.oneof(fc.jsonValue(), fc.json(), fc.constant([{ a: '1', b: null }]));
		fc.assert(
			fc.property(fc.dictionary(fc.constantFrom('a', 'b', 'c'), value), (args) => {
				const before = JSON.stringify(args);
				const once = repairArguments(args, schema);
				expect(JSON.stringify(args)).toBe(before);
				expect(repairArguments(once, schema)).toBe(once);
			}),
			{ seed: 1 },
		);
	});
});
