const { offerSchema } = require('../../../nodes/agent/schema/offerSchema');
const { offeredSize } = require('../../../nodes/agent/schema/size');
const { isCheapToOffer, isSmallCatalogue } = require('../../../nodes/agent/toolListing');
const { sent, toJsonSchema } = require('./providers');

const object = (properties, more) => ({ type: 'object', properties, ...more });
const lengthOf = (value) => JSON.stringify(value).length;

/** Twenty tools whose every level refers `width` times to the next. */
function sharing(width, depth) {
	const level = (at) =>
		object(
			Object.fromEntries(
				Array.from({ length: width }, (_, n) => [`p${n}`, { $ref: `#/$defs/${at + 1}` }]),
			),
		);
	const $defs = [...Array.from({ length: depth }, (_, at) => level(at)), { type: 'string' }];
	return Array.from({ length: 20 }, (_, n) => ({
		name: `tool_${n}`,
		inputSchema: structuredClone(object({ root: { $ref: '#/$defs/0' } }, { $defs })),
	}));
}

test('tools that are small as listed and large as offered are not offered each by itself', () => {
	const [small, large] = [sharing(3, 2), sharing(5, 4)];

	expect([small, large].map((tools) => isSmallCatalogue(tools))).toEqual([true, true]);
	expect([small, large].map((tools) => isCheapToOffer(tools))).toEqual([true, false]);
});

test('the size that is counted is about the size that is sent', () => {
	for (const [{ inputSchema }] of [sharing(3, 2), sharing(5, 4), sharing(9, 9)]) {
		expect(offeredSize(inputSchema) / lengthOf(sent(inputSchema))).toBeCloseTo(1, 0);
	}
});

test('what is offered grows no faster than what is listed', () => {
	const [{ inputSchema }] = sharing(6, 9);

	expect(lengthOf(sent(inputSchema))).toBeLessThan(100 * lengthOf(inputSchema));
});

describe('a cell that takes text, a number or a boolean', () => {
	const cell = { anyOf: ['string', 'number', 'boolean', 'null'].map((type) => ({ type })) };
	const schema = object({ rows: { type: 'array', items: cell }, note: { type: 'string' } });

	test('is offered as all three where the provider takes that, and arrives as it is given', () => {
		const offer = offerSchema(schema, true);

		expect(toJsonSchema(offer.schema).properties.rows.items.type).toEqual([
			'string',
			'number',
			'boolean',
			'null',
		]);
		expect(offer.restore({ rows: [12, '12'] })).toEqual({ rows: [12, '12'] });
	});

	test('elsewhere is text, in which the model is told how to spell the others', () => {
		const given = ['12', '-0.5', 'true', '"12"', 7, '007', '1.50', '7310582946120573441', '"a"'];
		const meant = [12, -0.5, true, '12', 7, '007', '1.50', '7310582946120573441', '"a"'];

		expect(sent(schema).properties.rows.items.description).toContain('put double quotes');
		expect(offerSchema(schema).restore({ rows: given, note: '12' })).toEqual({
			rows: meant,
			note: '12',
		});
	});
});
